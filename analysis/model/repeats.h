/* Work that is done again and again: objects that are costly to make, and that a program goes on
 * making and destroying after warm-up, however long each lives. */
#pragma once

#include "analysis/model/generations.h"
#include "analysis/model/lifetimes.h"

/* Whether making one takes a call into the kernel, or a compiler. */
bool kind_is_costly(uint32_t kind);

/* The objects of one site and kind. */
struct repeat {
    const struct lifetime *example; /* The largest. */
    struct trace_tally tally;
    uint64_t times; /* The steps, or the bursts, in which they were made. */
    uint64_t steps; /* From the first time to the one that would follow the last. */
    bool
        has_own_memory; /* Each of these resources comes with an allocation, which is not listed. */
};

struct repeats {
    struct step_axis axis;
    struct repeat *at; /* The costliest first, for the owner to free. */
    size_t count;
};

/* They borrow from the sums. */
struct repeats repeats_find(const struct lifetimes *table, const struct life_sums *ended,
                            struct symbols *symbols);

/* What it costs in each step, in bytes. Each object counts as some bytes more, for the call. */
double repeat_cost(const struct repeat *repeat);
