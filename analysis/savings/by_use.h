/* Works out what each proposal would gain. */
#pragma once

#include "analysis/savings/proposals.h"

/* A certain saving is how much further the peak falls after the ones that were weighed before it,
 * so that they add up. A possible one is weighed by itself. It must not move. */
struct use_savings {
    struct savings savings;     /* Ranked. */
    uint64_t actual, lowest;    /* The peak of used bytes, and that with every certain saving. */
    struct proposals proposals; /* They own the examples. */
};

/* For a capture with use. `suppressions` may be NULL. In a long run it takes two more replays.
 * Returns 0, or -1 with the reason in the analysis. */
int use_savings_find(struct use_savings *found, struct analysis *analysis,
                     const struct suppressions *suppressions);

/* Accepts a zeroed one. */
void use_savings_free(struct use_savings *found);
