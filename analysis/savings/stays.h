/* The stays of resources in allocations, taken from the last rows of lives. */
#pragma once

#include "analysis/model/lifetime.h"
#include "base/containers/map.h"

/* One resource, or one range of it, in one allocation, from row->bound up to row->to. */
struct stay {
    struct lifetime *row;
    const struct lifetime *allocation;
    uint32_t block; /* The allocation's number among those of these stays, from 0. */
};

static inline bool stay_holds_at(const struct stay *stay, uint64_t position)
{
    return stay->row->bound <= position && position < stay->row->to;
}

struct stays {
    struct stay *at;
    size_t count;
    size_t block_count;
    struct map blocks; /* Private. By the id of an allocation, a stay without a row. */
};

/* From the rows of the table of lifetimes; or, with the table's stays as `known`, from some short
 * lives. Their blocks are then numbered after the known ones. */
struct stays stays_find(struct lifetime *rows, size_t count, const struct stays *known);

void stays_free(struct stays *stays);
