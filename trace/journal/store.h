/* The inside of a journal being written, and the segments that its chains are kept in. For the
 * files of this folder. Functions that return int give 0 or -errno. */
#pragma once

#include <pthread.h>

#include "trace/journal/format.h"
#include "trace/journal/packing.h"
#include "trace/journal/writer.h"

/* The file past the queue is cut into segments, which folding frees for reuse. */
struct segment {
    uint64_t chain;              /* The id of the chain that it belongs to; 0 if it is free. */
    uint64_t ordinal;            /* Its place in that chain. */
    uint64_t sequence, position; /* Of its first record and event. */
};

/* A chain being written. */
struct appender {
    uint64_t id, segments, events;
    struct journal_chain chain;
    uint64_t offset, room; /* For the next record. */
    uint32_t sets;         /* How many events of the batch allocate one. */
    ZSTD_CCtx *compressor; /* Or NULL. Only the history has batches that need one. */
    struct trace_encoder encoder;
    struct journal_record_buffer buffer;
};

struct trace_journal {
    struct file *file;
    struct journal_preamble preamble;
    uint64_t max_history, first_segment_offset;

    struct trace_queue *queue;
    void *pin, *mapping;
    size_t mapping_size;
    bool queue_survives;

    /* The draining thread's. */
    struct appender history;
    struct tick_clock clock;
    uint64_t queue_position, last_time, plain_events;
    uint64_t drained_time; /* Every call that had returned by then is in the history. */
    uint32_t request_taken;
    atomic_bool has_content;
    struct error failure;

    pthread_mutex_t lock; /* For the rest. */
    struct journal_root root;
    uint64_t chain_ids[TRACE_SECTION_COUNT], last_chain_id;
    struct segment *segments;
    size_t segment_count, free_segments, history_segments;
};

int journal_write_root_locked(struct trace_journal *journal, const struct journal_root *root);

/* Frees the segments of a chain that come before `ordinal`. */
void journal_free_segments_locked(struct trace_journal *journal, uint64_t chain, uint64_t ordinal);

int appender_start(struct trace_journal *journal, struct appender *appender);

/* Writes the encoder's events as a record, if it has any. No root refers to it yet. */
int appender_flush(struct trace_journal *journal, struct appender *appender);
