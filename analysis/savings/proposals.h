/* A proposal is the spares that make one entry of advice: those with one pattern and one caveat,
 * whose resources come from one folder of assets, or else from one site. */
#pragma once

#include "analysis/model/tree.h"
#include "analysis/savings/patterns.h"
#include "analysis/savings/sweep.h"

struct proposal {
    enum pattern pattern;
    enum caveat caveat;
    const struct group *group;
    struct evidence evidence;
    uint64_t own_bytes; /* Of its resources that have an allocation to themselves. */
    uint64_t misplaced; /* With PATTERN_MOVES: the sum of its numbers at the steady state. */
    bool lasts;         /* One of its gaps is not brief. */
    bool is_dropped;    /* Its brief gaps have been found too small to count. */
};

/* Their edits are indices of proposals. */
struct absences {
    struct absence *at; /* For the owner to free. */
    size_t count;
};

/* It must not move once it is open. */
struct proposals {
    struct proposal *at;
    size_t count;
    struct run run;

    /* Private. */
    const struct suppressions *suppressions;
    struct tree groups;
    struct proposal sought; /* The data of the tree's key. */
    struct map indices;     /* From a group to 1 + the index of its proposal. */
    struct absences found;
    bool is_late;
};

/* `suppressions` may be NULL. */
void proposals_open(struct proposals *proposals, struct run run,
                    const struct suppressions *suppressions);

/* Counts the stays in their proposals, and returns their absences. After the first call, a brief
 * gap only joins a proposal that there is already. */
struct absences proposals_add(struct proposals *proposals, const struct stays *stays);

/* Accepts zeroed proposals. */
void proposals_free(struct proposals *proposals);
