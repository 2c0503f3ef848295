#include "cli/input/variables.h"

#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/text/slice.h"

void variable_set(const char *variable, const char *value)
{
    if (setenv(variable, value, 1))
        must(NULL);
}

void variable_add(enum list_end where, const char *variable, const char *item,
                  const char *separator)
{
    const char *old = getenv(variable);
    char *list = new_array(strlen(item) + (old ? strlen(old) : 0) + 3, 1), *end = list;

    if (where == LIST_FRONT)
        end = stpcpy(stpcpy(end, item), separator);
    for (struct slice rest = slice_of(old ? old : ""); rest.at < rest.end;) {
        struct slice other = slice_split(&rest, separator);
        size_t length = slice_length(other);

        if (length && (length != strlen(item) || memcmp(other.at, item, length) != 0))
            end = stpcpy(mempcpy(end, other.at, length), separator);
    }
    if (where == LIST_BACK)
        stpcpy(end, item);
    else
        end[-1] = '\0';
    variable_set(variable, list);
    free(list);
}
