/* Notes which bytes each resource covered, for how long, and when submitted work used it. Whether
 * they were needed can be told only at the end of the run. It sees only the history that is not
 * folded, and its memory grows with that. */
#pragma once

#include "analysis/model/state.h"
#include "trace/ledger/consumer.h"

#define LONG_MIN_STEPS 10 /* No shorter stretch of frames or submits counts as long. */

/* A position, with the number of frames and of submits before it. */
struct instant {
    uint64_t position, frame, submit;
};

/* Of a buffer or image whose use is known. */
struct known_use {
    struct item item;
    struct instant born, first, last, ended; /* The middle two only if it was used. */
    bool host_can_read;
};

/* One resource, or one range of it, in one allocation. */
struct lifetime {
    uint64_t start, end; /* Bytes. */
    uint64_t from, to;   /* Positions: the first with it, and the first without. */
    uint32_t block;
    bool touched;            /* By the GPU, for all that is known. */
    struct known_use *known; /* NULL if nothing could be said against it. */
};

/* A stretch between two uses. */
struct idle_stretch {
    size_t lifetime;
    struct instant from, to;
};

struct block_use {
    bool mapped;          /* Ever. */
    bool passes_contents; /* From one resource to another, so each one's uses are not the story. */
};

/* It must not move once its consumer is attached. */
struct lifetimes {
    struct trace_consumer consumer;
    struct lifetime *at;
    struct idle_stretch *stretches;
    struct block_use *blocks;
    size_t count, stretch_count, block_count;

    /* Private. */
    struct symbols *symbols;
    struct interner names;
    bool started;
};

struct lifetimes lifetimes_make(struct symbols *symbols);

/* Accepts a zeroed one. */
void lifetimes_free(struct lifetimes *lifetimes);
