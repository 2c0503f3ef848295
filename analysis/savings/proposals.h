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
    uint64_t own_bytes;     /* Of its resources that have an allocation to themselves. */
    uint64_t misplaced;     /* With PATTERN_MOVES: the sum of its numbers at the steady state. */
    bool lasts;             /* One of its gaps is not brief. */
    uint64_t brief_at_peak; /* The bytes of those that are, at the peak. */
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
    struct tree groups;     /* A group's value is 1 + the index of its proposal. */
    struct proposal sought; /* The data of the tree's key. */
    struct absences found;
    enum {
        TAKE_LASTING, /* And the brief gaps that hold at the peak. */
        TAKE_OTHER_BRIEF,
    } pass;
    bool has_brief_ones; /* Some proposal takes all brief gaps. */
};

/* `suppressions` may be NULL. */
void proposals_open(struct proposals *proposals, struct run run,
                    const struct suppressions *suppressions);

/* Counts the stays in their proposals, and returns their absences. The first call must have all
 * stays that hold at the peak. */
struct absences proposals_add(struct proposals *proposals, const struct stays *stays);

/* Every engine keeps what it has retired for a few frames. By itself, that is worth a word only
 * where it makes a tenth of the peak. Other proposals of brief gaps have no absences. */
bool proposal_counts(const struct proposals *proposals, const struct proposal *proposal);

/* Accepts zeroed proposals. */
void proposals_free(struct proposals *proposals);
