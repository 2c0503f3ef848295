/* Works out what each proposal would gain. */
#pragma once

#include "analysis/savings/proposals.h"

/* The peak of used bytes as it was, and with every certain saving made. */
struct use_peaks {
    uint64_t actual, lowest;
};

/* Adds to `savings`, whose examples belong to `lifetimes`. The other arguments are those of
 * proposals_find(). A certain saving is how much further the peak falls after the ones that were
 * weighed before it, so that they add up; a possible one is weighed by itself. */
struct use_peaks savings_by_use(struct savings *savings, const struct lifetimes *lifetimes,
                                const struct trace_totals *totals, uint64_t peak,
                                const struct suppressions *suppressions);
