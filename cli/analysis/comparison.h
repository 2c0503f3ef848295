/* Two runs, or two moments of one, side by side: the model that views of `diff` render. */
#pragma once

#include "cli/analysis/amount.h"
#include "cli/analysis/analysis.h"

struct comparison {
    const struct analysis *old, *new; /* Borrowed. The states compared are their `at`. */
    struct changes changes;
    uint64_t old_bytes, new_bytes; /* In live allocations. */

    bool judged;      /* Whether a tolerance was given... */
    uint64_t allowed; /* ...and how many bytes of growth it comes to. */
    enum status status;

    char **notes; /* Sentences: the GPUs or drivers differ, one side has no stacks, and so on. */
    size_t note_count;
};

/* Both analyses must have been explained. `tolerance` may be NULL. */
void comparison_make(struct comparison *comparison, const struct analysis *old,
                     const struct analysis *new, const struct amount *tolerance);

void comparison_free(struct comparison *comparison);
