#include "base/text/phrase.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

void phrase_append(struct phrase *list, const char *more)
{
    if (*more)
        *list = phrase("%s%s%s", list->text, list->text[0] ? ", " : "", more);
}

struct phrase counted(uint64_t count, const char *noun)
{
    struct phrase result = phrase("%s %s%s", show_count(count).text, noun, count == 1 ? "" : "s");
    size_t length = strlen(result.text);
    if (count != 1 && (result.text[length - 2] == 's' || strstr(noun, "memory")))
        result.text[length - 1] = '\0';
    for (char *at = result.text; (at = strchr(at, '_'));)
        *at = ' ';
    return result;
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
