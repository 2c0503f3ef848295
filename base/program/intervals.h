/* Sets of intervals that may overlap, and how much each covers. A change takes logarithmic time,
 * and a step more for each hundred or so ends of other intervals that lie inside it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A zeroed one is empty. */
struct intervals {
    uint64_t covered;

    /* Private. Most sets never have a second interval, and need no slot. */
    uint64_t start;
    uint32_t slot; /* In the pool, from 1. */
};

/* The storage of any number of sets. A zeroed one is empty. */
struct interval_pool {
    struct sorted **sets;
    uint32_t *unused;
    size_t count, unused_count;
};

/* From `start` up to, but not, `end`. Only what was added may be removed. */
void intervals_add(struct interval_pool *pool, struct intervals *set, uint64_t start, uint64_t end);
void intervals_remove(struct interval_pool *pool, struct intervals *set, uint64_t start,
                      uint64_t end);

/* Copies a set of one pool into another. */
struct intervals intervals_copy(struct interval_pool *to, const struct interval_pool *from,
                                struct intervals set);

/* Its sets must not be used again. */
void interval_pool_free(struct interval_pool *pool);
