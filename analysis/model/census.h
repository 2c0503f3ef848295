/* How many objects of each kind are alive, and how many have been made, at even steps of the run.
 * When the counts run out of room, every other one goes. */
#pragma once

#include "trace/ledger/ledger.h"

#define CENSUS_COUNTS 128

struct head_count {
    uint64_t step, position;
    uint64_t made[TRACE_KIND_COUNT], alive[TRACE_KIND_COUNT];
};

/* A zeroed one is empty. */
struct census {
    struct head_count *at; /* For the owner to free. */
    size_t count;
    unsigned shift; /* One step in 2^shift is counted. */
};

/* At the end of a step. `step` counts from 0, and step 0 starts afresh. */
void census_take(struct census *census, uint64_t step, const struct trace_totals *totals);

/* The first count at or after a step, or else the last. There must be one. */
const struct head_count *census_from(const struct census *census, uint64_t step);

/* Of those from a step on, the one with the median number of a kind alive. */
const struct head_count *census_median(const struct census *census, uint64_t step,
                                       enum trace_kind kind);
