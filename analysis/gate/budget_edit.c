#include "analysis/gate/budget_edit.h"

#include <stdio.h>
#include <string.h>

#include "base/text/lines.h"

/* A comment stays in its column, if it has been put in one and there is room. */
static void write_edited(FILE *stream, struct slice line, const char *value, bool is_pattern)
{
    const struct slice old = budget_value_in(line, is_pattern);
    const char *rest = old.end;
    while (rest < line.end && *rest == ' ')
        rest++;
    int spaces = (int)(rest - old.end);
    if (spaces > 1 && rest < line.end)
        spaces += (int)slice_length(old) - (int)strlen(value);
    fprintf(stream, "%.*s%s%*s%.*s", (int)(old.at - line.at), line.at, value,
            spaces < 1 && rest > old.end ? 1 : spaces, "", (int)(line.end - rest), rest);
}

char *budget_edited(const struct budget *budget, const struct budget_edit *edits, size_t count)
{
    char *text;
    size_t size;
    FILE *stream = must(open_memstream(&text, &size));
    struct slice rest = slice_of(budget->text);
    for (unsigned number = 1; slice_length(rest); number++) {
        const struct slice line = lines_next(&rest);
        if (count && edits->line == number) {
            write_edited(stream, line, edits->value, edits->is_pattern);
            edits++;
            count--;
        } else {
            fwrite(line.at, 1, slice_length(line), stream);
        }
        fwrite(line.end, 1, (size_t)(rest.at - line.end), stream);
    }
    fclose(stream);
    return text;
}
