#include "base/program/csv.h"

#include <string.h>

void csv_put_text(struct bytes *out, const char *text)
{
    if (!text[0])
        return;
    put_char(out, '"');
    /* Spreadsheets evaluate such a cell even in quotes, but not after an apostrophe. */
    if (strchr("\t\r\n", text[0]) || strspn(text + strspn(text, " \t\r\n"), "=+-@") > 0)
        put_char(out, '\'');
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        put_bytes(out, text, quote + 1 - text);
        put_char(out, '"');
    }
    put_chars(out, text);
    put_char(out, '"');
}
