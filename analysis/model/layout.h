/* How one block of memory is filled at one moment. */
#pragma once

#include "analysis/model/lifetime.h"

/* A resource, or one range of it, inside memory. */
struct placement {
    const struct lifetime *resource;
    uint64_t offset, size;
    bool aliased; /* It shares bytes with another. */
};

/* The rest of `size` is slack, which includes alignment padding. */
struct occupancy {
    uint64_t size;
    uint64_t used;        /* Covered by at least one resource. */
    uint64_t opaque;      /* Covered only by an opaque buffer, which has no placement. */
    uint64_t external;    /* Of imported memory, and covered by no resource. It is not opaque. */
    uint64_t aliased;     /* Covered by several. */
    uint64_t largest_gap; /* In a sum of occupancies, the sum of each one's largest. */
    uint64_t gaps;
};

struct layout {
    const struct lifetime *memory;
    struct occupancy occupancy;
    struct placement *at; /* By offset, and then the older first. */
    size_t count;
    bool has_opaque_buffer;
    bool is_shared; /* Another live allocation is the same memory. */
};

/* Also true of memory that the program has exported and imported again. */
static inline bool layout_is_imported(const struct layout *layout)
{
    return layout->is_shared || lifetime_has(layout->memory, TRACE_FLAG_IMPORTED);
}

/* Sorts the placements, and works out the occupancy. */
void layout_measure(struct layout *layout);

/* Its two steps. The second looks only at a span of the offsets. */
void layout_sort(struct layout *layout);
struct occupancy layout_measure_span(struct layout *layout, struct span within);

void occupancy_add(struct occupancy *sum, const struct occupancy *more);

static inline uint64_t occupancy_slack(const struct occupancy *occupancy)
{
    return occupancy->size - occupancy->used - occupancy->opaque - occupancy->external;
}

/* The slack that lies outside the largest gap; and its share of all slack, from 0 to 1. */
static inline uint64_t occupancy_fragmented(const struct occupancy *occupancy)
{
    return occupancy_slack(occupancy) - occupancy->largest_gap;
}

double occupancy_fragmentation(const struct occupancy *occupancy);
