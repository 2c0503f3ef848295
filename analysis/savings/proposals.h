/* The patterns that need `use`: for which stretches of the run could each resource have been
 * absent? Resources of one origin with one pattern make one proposal. */
#pragma once

#include "analysis/model/analysis.h"
#include "analysis/model/tree.h"
#include "analysis/savings/saving.h"
#include "analysis/savings/sweep.h"

struct proposal {
    enum pattern pattern;
    const struct group *group;
    uint64_t lowest, highest;       /* Of the frame, submit or length in its evidence. */
    uint64_t first_bound;           /* The position of the earliest bind among its resources. */
    const struct lifetime *partner; /* For PATTERN_SHAREABLE: the target to share memory with. */
};

/* Their edits are indices of proposals. */
struct absences {
    struct absence *at; /* For the owner to free. */
    size_t count;
};

/* It must not move once it has a proposal. */
struct proposals {
    struct proposal *at;
    size_t count;

    /* Private. */
    struct analysis *analysis;
    const struct suppressions *suppressions;
    bool by_frames;
    uint64_t steps;
    struct tree origins[PATTERN_COUNT];
    struct map indices; /* From a group to 1 + the index of its proposal. */
};

/* `suppressions` may be NULL. */
void proposals_open(struct proposals *proposals, struct analysis *analysis,
                    const struct suppressions *suppressions);

/* Counts the stays in their proposals, and returns their absences. */
struct absences proposals_add(struct proposals *proposals, const struct stays *stays);

/* Only returns the absences, of stays that have been added before. */
struct absences proposals_recall(struct proposals *proposals, const struct stays *stays);

/* "last used in frame 2 of 600" */
struct phrase proposal_evidence(const struct proposals *proposals, const struct proposal *proposal);

/* Accepts zeroed proposals. */
void proposals_free(struct proposals *proposals);
