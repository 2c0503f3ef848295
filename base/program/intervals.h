/* Sets of intervals that may overlap, and how much each covers. A change takes logarithmic time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A zeroed one is empty. */
struct intervals {
    uint64_t start, end; /* One interval that is not in the tree, as most sets have no other. */
    uint32_t root;
};

/* The storage of any number of sets. A zeroed one is empty. */
struct interval_pool {
    struct boundary *nodes;
    size_t count;
    uint32_t unused;
};

/* From `start` up to, but not, `end`. Only what was added may be removed. */
void intervals_add(struct interval_pool *pool, struct intervals *set, uint64_t start, uint64_t end);
void intervals_remove(struct interval_pool *pool, struct intervals *set, uint64_t start,
                      uint64_t end);

uint64_t intervals_covered(const struct interval_pool *pool, const struct intervals *set);

/* Its sets must not be used again. */
void interval_pool_free(struct interval_pool *pool);
