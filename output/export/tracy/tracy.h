/* A .tracy file of version 0.12.0, which later releases also read. tracy.c gathers each section
 * from the replay, already encoded, and file.c puts them in the file's order. Times count from the
 * capture's start; in a list, each is stored as the difference from the one before. */
#pragma once

#include "base/program/texts.h"
#include "output/export/export.h"
#include "output/export/tracy/spool.h"
#include "trace/tracy.h"

#define SIZE_CLASSES (48 * 8)

struct tracy_pool {
    struct spool records;
    uint64_t last_time, freed, live_bytes;
    /* Handles are not addresses, so each object gets a range of its size class, reused after it. */
    uint64_t extent;
    struct bytes free_lists[SIZE_CLASSES]; /* Each is a stack of struct free_range. */
};

#define POOL_BASE(index) (((uint64_t)(index) + 1) << 52)

struct tracy_plot {
    struct spool points;
    uint64_t last_time, last_value;
    double least, most, sum;
};

struct tracy_thread {
    uint32_t id, index;    /* In the table of threads, where 0 is none. */
    struct bytes messages; /* Their ids, 32 bits each. */
};

struct tracy {
    struct trace_consumer consumer;
    struct export_job *job;
    struct texts strings; /* Of stack frames. Those of messages follow them in the file. */
    struct spool frames, messages, message_strings, stacks, stack_frames;
    uint64_t frame_time, message_time, first_frame;
    struct tracy_pool pools[POOL_COUNT];
    struct tracy_plot plots[PLOT_COUNT];
    struct tracy_thread **threads;
    size_t thread_count;

    /* Only while gathering. */
    struct map threads_by_id;
    const struct trace_place *now;
    uint32_t thread; /* Of the current event. */
    uint64_t oversized;
    size_t next_failure; /* In job->end->failures. */

    /* Only while writing. */
    struct bytes out; /* Not yet in a block. */
    int error;        /* The first errno value from a spool. */
};

/* An entry of the table of strings, whose key is its position plus 1. */
void tracy_put_string(struct bytes *out, uint64_t position, const char *text);

/* Writes the file, and frees every spool. Returns 0 or an errno value. */
int tracy_write_file(struct tracy *tracy);
