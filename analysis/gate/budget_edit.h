/* Changes values in a budget file, and leaves all else as the user wrote it. */
#pragma once

#include "analysis/gate/budget.h"

struct budget_edit {
    unsigned line;
    char *value;
    bool is_pattern;
};

/* The file's text, in UTF-8 if it was UTF-16, with the value on each such line replaced. The edits
 * are in the order of their lines. For the caller to free. */
char *budget_edited(const struct budget *budget, const struct budget_edit *edits, size_t count);
