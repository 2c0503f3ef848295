#include "base/program/csv.h"

#include <string.h>

void csv_put_text(FILE *stream, const char *text)
{
    if (!text[0])
        return;
    putc_unlocked('"', stream);
    /* Spreadsheets evaluate such a cell even in quotes, but not after an apostrophe. */
    if (strchr("\t\r\n", text[0]) || strspn(text + strspn(text, " \t\r\n"), "=+-@") > 0)
        putc_unlocked('\'', stream);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', stream);
        putc_unlocked(*text, stream);
    }
    putc_unlocked('"', stream);
}
