/* An ordered set of address ranges that do not overlap: the writer's live allocations. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rmt_range {
    uint64_t start, end;
};

/* Sorted blocks of sorted ranges. Zeros make an empty set. */
struct rmt_ranges {
    struct rmt_range_slot *slots;
    size_t count;
};

/* The range that holds `address`, valid until the set changes, or NULL. */
const struct rmt_range *rmt_ranges_find(const struct rmt_ranges *set, uint64_t address);

/* Returns 0, -EEXIST if the range overlaps another, or -ENOMEM. */
int rmt_ranges_add(struct rmt_ranges *set, struct rmt_range range);

/* False if no range starts there. */
bool rmt_ranges_remove(struct rmt_ranges *set, uint64_t start);

void rmt_ranges_free(struct rmt_ranges *set);
