#include "base/text/units.h"

#include <inttypes.h>
#include <stdio.h>

struct numeral show_bytes(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct numeral figure;
    if (bytes < 1024) {
        snprintf(figure.text, sizeof figure.text, "%" PRIu64 " B", bytes);
        return figure;
    }
    double value = (double)bytes / 1024;
    size_t unit = 0;
    for (; value >= 1023.95; unit++)
        value /= 1024;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", value < 9.995 ? 2 : 1, value, units[unit]);
    return figure;
}

struct numeral show_count(uint64_t count)
{
    struct numeral figure = {{0}};
    char digits[24], *out = figure.text;
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

struct numeral show_duration(uint64_t ns)
{
    struct numeral figure;
    const uint64_t seconds = ns / 1000000000;
    if (ns < 999950000)
        snprintf(figure.text, sizeof figure.text, "%.*f ms", ns < 9995000 ? 2 : 1,
                 (double)ns / 1e6);
    else if (seconds < 60)
        snprintf(figure.text, sizeof figure.text, "%.2f s", (double)ns / 1e9);
    else if (seconds < 3600)
        snprintf(figure.text, sizeof figure.text, "%u min %02u s", (unsigned)seconds / 60,
                 (unsigned)seconds % 60);
    else
        snprintf(figure.text, sizeof figure.text, "%u h %02u min", (unsigned)(seconds / 3600),
                 (unsigned)(seconds / 60 % 60));
    return figure;
}
