/* Compares the page tables with the totals of DRM fdinfo. The kernel rewrites the tables of memory
 * that it has moved only at the next submit, and they lack whatever the process has not mapped. */
#pragma once

#include "trace/ledger/consumer.h"

enum pool {
    POOL_VRAM,
    POOL_GTT,
    POOL_COUNT,
};

struct disagreement {
    struct trace_place place;
    uint64_t sampled[POOL_COUNT], mapped[POOL_COUNT];
    uint64_t bytes; /* How far the worse pool's sample lies outside what was mapped around then. */
};

/* Zero it, and set `consumer` with fdinfo_check_open(). */
struct fdinfo_check {
    struct trace_consumer consumer;
    uint64_t samples;          /* How many samples had the totals. */
    struct disagreement worst; /* Zeros if there was none. */

    /* Private. */
    struct extremes {
        uint64_t low[POOL_COUNT], high[POOL_COUNT];
    } earlier, recent, around_pending;
    uint64_t recent_since;
    struct disagreement pending; /* A sample that updates soon after it may still explain. */
};

void fdinfo_check_open(struct fdinfo_check *check);
