/* A capture opened for reading: an .rmv file from any producer, or a journal. replay.h reads its
 * events. Several replays may read one capture at once, from different threads too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/system/error.h"
#include "trace/event/info.h"

/* X(constant, name). Stored on disk. */
#define TRACE_ENDINGS(X)                                                          \
    X(UNKNOWN, "unknown") /* Another producer's file. */                          \
    X(EXIT, "exit")                                                               \
    X(TRIGGER, "trigger")                                                         \
    X(KILLED, "killed") /* The process went without running its exit handlers. */ \
    X(RUNNING, "running")

/* X(constant, explanation): why the events stop before the program did. Stored on disk. */
#define TRACE_LOSSES(X)                                           \
    X(NONE, "nothing was lost")                                   \
    X(WRITE, "the journal could not be written")                  \
    X(STALL, "the queue stayed full")                             \
    X(NO_THREAD, "no thread could be started to empty the queue") \
    X(NO_MEMORY, "the layer ran out of memory")                   \
    X(QUEUE_MISSING, "the journal's queue file is gone")          \
    X(DAMAGE, "the journal is damaged")                           \
    X(LIMIT, "the program passed one of the layer's limits")      \
    X(FORK, "a forked child used a device of this process")       \
    X(BLOCKED, "a suspended or interrupted thread held one of the layer's locks")

enum trace_ending {
#define X(constant, name) TRACE_ENDED_##constant,
    TRACE_ENDINGS(X)
#undef X
    TRACE_ENDED_COUNT
};

enum trace_loss {
#define X(constant, explanation) TRACE_LOSS_##constant,
    TRACE_LOSSES(X)
#undef X
    TRACE_LOSS_COUNT
};

/* How much of a run a capture holds. Stored on disk. A position is a count of events since the
 * start of the run, and names the moment after that many. */
struct trace_extent {
    uint64_t first_position; /* Events before it are folded into a checkpoint. */
    uint64_t end_position;   /* 0 for another producer's file, where only a replay can tell. */
    uint64_t end_time;       /* Nanoseconds since the start. */
    uint32_t ended;          /* enum trace_ending */
    uint32_t loss;           /* enum trace_loss. The capture is complete if it is NONE. */
};

enum trace_origin {
    TRACE_FROM_RMV,
    TRACE_FROM_FOREIGN_RMV,
    TRACE_FROM_JOURNAL,
};

/* A snapshot that was made in RMV. It comes after the events that are within both limits. */
struct trace_added_snapshot {
    char *name;
    uint64_t time;
    uint64_t last_time, last_position;
};

/* What has been done in RMV to the snapshots of one of our files. A replay applies it. One that was
 * renamed is both deleted and added. */
struct trace_snapshot_edits {
    struct trace_added_snapshot *added; /* In order. */
    uint64_t *deleted;                  /* The positions of their events, in order. */
    size_t added_count, deleted_count;
};

struct trace_capture {
    const struct trace_source *source;
    enum trace_origin origin;
    struct trace_info info;
    struct trace_extent extent;
    /* How many events of the whole run are those of trace_event_is_plain(). With it, the start of
     * the RMT stream is known before the replay. No figure may rest on it. */
    uint64_t plain_hint;
    /* Of a file whose RMT stream the layer has cut short: the number of events in that stream.
     * Otherwise 0. Writing the file again makes the stream longer. */
    uint64_t short_timeline;
    /* Of a journal that opened although it is cut or corrupt: what is wrong, and at which offset.
     * The events before that place are there, and extent.loss is DAMAGE. Otherwise empty. */
    struct error damage;
    /* What `vkrmv run` stored so that stacks can be read without the binaries, or NULL. Opaque
     * here, and not checked. */
    void *symbols;
    size_t symbols_size;
    struct trace_snapshot_edits edits;
};

/* Accepts NULL. Replays of the capture must be closed first. */
void trace_capture_close(struct trace_capture **capture);

const char *trace_ending_name(uint32_t ended);
const char *trace_loss_explanation(uint32_t loss);
