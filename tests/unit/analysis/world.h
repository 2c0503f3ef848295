/* A small program that allocates, binds, names and destroys at random, into the current script. */
#pragma once

#include "tests/unit/analysis/support.h"

#define WORLD_SLOTS 6

/* A zeroed one is empty. */
struct world {
    bool may_span; /* Buffers may be as large as their memory, or reach past its end. */

    /* Allocations, then as many buffers. */
    struct world_slot {
        uint64_t size;   /* 0 if the slot is empty. */
        uint64_t number; /* The older object has the smaller. */
        bool matches;    /* Its name starts with "texture". */
        bool was_bound;
        int host; /* The slot of its memory while that lives; otherwise -1. */
        uint64_t offset;
    } slots[2 * WORLD_SLOTS];
    uint64_t created;
};

/* Plays at most one event. */
void world_change(struct world *world, uint64_t *seed);

/* Whether the buffer in one slot covers this byte of the allocation in another. */
bool world_covers(const struct world *world, int buffer, int memory, uint64_t byte);
