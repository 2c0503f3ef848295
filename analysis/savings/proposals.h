/* The patterns that need `use`: for which stretches of the run could each resource have been
 * absent? Resources of one origin with one pattern make one proposal. */
#pragma once

#include "analysis/model/groups.h"
#include "analysis/model/scope.h"
#include "analysis/savings/saving.h"
#include "analysis/savings/sweep.h"

struct proposal {
    enum pattern pattern;
    const struct group *group;
    uint64_t lowest, highest; /* Of the number in its evidence. */
};

struct proposals {
    struct proposal *at;
    struct absence *absences; /* Their edits are indices of proposals. */
    size_t count, absence_count;

    /* Private. */
    const struct lifetimes *lifetimes;
    bool by_frames;
    uint64_t steps, long_steps;
    struct grouper groupers[PATTERN_COUNT];
    struct map indices;
};

/* `peak` is the position of the most used bytes. `suppressions` may be NULL. */
void proposals_find(struct proposals *proposals, const struct lifetimes *lifetimes,
                    const struct trace_totals *totals, uint64_t peak,
                    const struct suppressions *suppressions);

/* "last used in frame 2 of 600" */
struct phrase proposal_evidence(const struct proposals *proposals, const struct proposal *proposal);

void proposals_free(struct proposals *proposals);
