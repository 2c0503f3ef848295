/* Two runs, or two moments of one, side by side: the model that views of `diff` render. */
#pragma once

#include <string.h>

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

/* Both analyses must have their `at`. `tolerance` may be NULL. */
void comparison_make(struct comparison *comparison, const struct analysis *old,
                     const struct analysis *new, const struct amount *tolerance);

static inline bool comparison_is_of_one_run(const struct comparison *comparison)
{
    return memcmp(&comparison->old->capture->info, &comparison->new->capture->info,
                  sizeof(struct trace_info)) == 0;
}

void comparison_free(struct comparison *comparison);
