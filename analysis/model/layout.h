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
\1    bool is_shared; /* Another live allocation is the same memory. */\n