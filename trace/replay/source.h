/* What a file format provides in order to be a capture: three sections, each a series of events.
 * A source embeds struct trace_capture as its first member. */
#pragma once

#include "trace/event/event.h"
#include "trace/replay/capture.h"

/* Stored on disk. */
enum trace_section {
    TRACE_SECTION_CHECKPOINT, /* Rebuilds the ledger at first_position. Empty if that is 0. */
    TRACE_SECTION_PEAK,       /* Rebuilds the ledger at the peak, if that has been folded. */
    TRACE_SECTION_HISTORY,    /* The events from first_position on. */
    TRACE_SECTION_COUNT,
};

struct trace_batch_view {
    const void *data; /* Valid until the cursor's next call. */
    size_t size;      /* At most TRACE_BATCH_MAX. */
    uint64_t offset;  /* Where in the file it came from, for messages. */
};

/* Cursors are independent of each other, and may be used from different threads. */
struct trace_source {
    /* Returns NULL with `error` set on failure. */
    void *(*open)(struct trace_capture *capture, enum trace_section section, struct error *error);
    /* Our own files give their events as they store them, in batches (batch.h), whose content is
     * not yet checked. Returns 1, 0 at the end, or -1. */
    int (*next_batch)(void *cursor, struct trace_batch_view *batch, struct error *error);
    void (*close)(void *cursor);
    /* Frees the capture itself. trace_capture_close() has freed `symbols` and `edits`. */
    void (*destroy)(struct trace_capture *capture);
    /* For any other source, in place of next_batch(). The tail is valid until the next call. */
    int (*next_event)(void *cursor, struct trace_event *event, struct error *error);
    /* May be NULL. Moves a new cursor past whole batches with at most so many events, where that
     * takes no reading. Returns how many they have. */
    uint64_t (*skip)(void *cursor, uint64_t events);
};
