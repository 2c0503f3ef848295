/* Two runs, or two moments of one, side by side: the model that views of `diff` render. */
#pragma once

#include "analysis/findings/report.h"
#include "analysis/model/changes.h"

struct judgement {
    const char *what; /* "allocated" or "used" */
    uint64_t old, new;
    bool judged;      /* Whether a tolerance was given... */
    uint64_t allowed; /* ...and how many bytes of growth it comes to. */
};

enum {
    JUDGE_ALLOCATED,
    JUDGE_USED,
};

struct comparison {
    const struct analysis *old, *new; /* Borrowed. The states compared are their `at`. */
    struct totals totals;
    struct changes changes;
    struct changes merged;          /* The same for people, with numbered names as one. */
    struct judgement judgements[2]; /* Of allocated bytes, and of used ones. */
    bool judged;                    /* Whether either has a tolerance. */
    enum status status;

    char **notes; /* Sentences: the GPUs or drivers differ, one side has no stacks, and so on. */
    size_t note_count;
};

/* Both analyses must have their `at`. Either tolerance may be NULL. */
void comparison_make(struct comparison *comparison, const struct report *old,
                     const struct report *new, const struct amount *const tolerances[2]);

/* Whether anything changed, or there is no verdict. */
bool comparison_is_notable(const struct comparison *comparison);

/* Whether that figure grew past its tolerance. */
bool judgement_exceeds(const struct judgement *judgement);

/* Whether a view for people shows the total. */
bool comparison_shows(const struct comparison *comparison, const struct total *total);

/* The figure on one side, and "+1.5 MiB", "-3" or "same". With an unknown side the change is "?".
 */
struct figure total_side(const struct total *total, bool is_new);
struct phrase total_change(const struct total *total);

/* The sentence for a comparison that is judged. */
struct phrase comparison_verdict(const struct comparison *comparison);

void comparison_free(struct comparison *comparison);
