#include "base/program/columns.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "base/program/memory.h"
#include "base/text/utf8.h"

#define LONGEST_ESCAPE 4 /* Bytes of output for one of input. */

char *printable_copy(const char *text)
{
    size_t length = strlen(text), capacity = length * LONGEST_ESCAPE + 1;
    char *copy = new_array(capacity, 1);
    text_printable(copy, capacity, text, length);
    return copy;
}

/* Steps over one character. Widths come from a UTF-8 locale, whatever the user's is. */
static size_t take_character(const char **text)
{
    static locale_t utf8;
    const char *start = (*text)++;
    if ((unsigned char)*start < 0x80)
        return 1;
    while (((unsigned char)**text & 0xc0) == 0x80)
        ++*text;
    if (!utf8 && !(utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))
        return 1;

    locale_t previous = uselocale(utf8);
    wchar_t character = L'?';
    mbrtowc(&character, start, *text - start, &(mbstate_t){0});
    int width = wcwidth(character);
    uselocale(previous);
    return width < 0 ? 1 : width;
}

size_t text_columns(const char *text)
{
    size_t columns = 0;
    while (*text)
        columns += take_character(&text);
    return columns;
}

size_t text_prefix(const char *text, size_t columns)
{
    const char *end = text;
    for (const char *next = text; *next; end = next) {
        size_t width = take_character(&next);
        if (width > columns)
            break;
        columns -= width;
    }
    return end - text;
}

void text_fit(char *text, size_t columns)
{
    if (text[text_prefix(text, columns)])
        memcpy(text + text_prefix(text, columns - 3), "...", 4);
}
