#include "base/text/phrase.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/containers/array.h"
#include "base/text/utf8.h"

struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof result.text)
        result.text[utf8_whole_prefix(result.text, sizeof result.text - 2)] = '\0';
    return result;
}

struct phrase shortened(const char *text, size_t most)
{
    return phrase("%.*s", (int)utf8_whole_prefix(text, most), text);
}

void phrase_append(struct phrase *list, const char *more)
{
    if (*more)
        *list = phrase("%s%s%s", list->text, list->text[0] ? ", " : "", more);
}

struct phrase plural(uint64_t count, const char *noun)
{
    static const char *const endings[][2] = {
        {"memory", "memory"}, {"ss", "sses"}, {"s", "s"}, {"ry", "ries"}, {"", "s"}};
    const size_t length = strlen(noun);
    struct phrase result = phrase("%s", noun);
    for (size_t i = 0; count != 1 && i < LENGTH(endings); i++) {
        const size_t stem = length - strlen(endings[i][0]);
        if (stem <= length && strcmp(noun + stem, endings[i][0]) == 0) {
            result = phrase("%.*s%s", (int)stem, noun, endings[i][1]);
            break;
        }
    }
    for (char *at = result.text; (at = strchr(at, '_'));)
        *at = ' ';
    return result;
}

struct phrase counted(uint64_t count, const char *noun)
{
    return phrase("%s %s", show_count(count).text, plural(count, noun).text);
}

struct phrase signed_bytes(uint64_t old, uint64_t new)
{
    if (new < old)
        return phrase("-%s", show_bytes(old - new).text);
    return phrase("%s%s", new > old ? "+" : "", show_bytes(new - old).text);
}

struct phrase percent(uint64_t part, uint64_t whole)
{
    if (!whole)
        return (struct phrase){""};
    double share = 100 * (double)part / (double)whole;
    if (part && share < 1)
        return phrase("<1%%");
    return phrase("%.0f%%", part < whole && share > 99 ? 99 : share);
}
