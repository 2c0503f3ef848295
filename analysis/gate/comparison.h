/* Two runs, or two moments of one, side by side: the model that views of `diff` render. */
#pragma once

#include "analysis/findings/report.h"
#include "analysis/model/changes.h"

struct comparison {
    const struct analysis *old, *new; /* Borrowed. The states compared are their `at`. */
    struct totals totals;
    struct changes changes;
    uint64_t old_bytes, new_bytes; /* In live allocations. */

    bool judged;      /* Whether a tolerance was given... */
    uint64_t allowed; /* ...and how many bytes of growth it comes to. */
    enum status status;

    char **notes; /* Sentences: the GPUs or drivers differ, one side has no stacks, and so on. */
    size_t note_count;
};

/* Both analyses must have their `at`. `tolerance` may be NULL. */
void comparison_make(struct comparison *comparison, const struct report *old,
                     const struct report *new, const struct amount *tolerance);

/* Whether a view for people shows the total. */
bool comparison_shows(const struct comparison *comparison, const struct total *total);

/* The sentence for a comparison that is judged. */
struct phrase comparison_verdict(const struct comparison *comparison);

void comparison_free(struct comparison *comparison);
