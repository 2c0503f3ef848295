/* Reads the events of one section of a capture. */
#pragma once

#include "trace/event/batch.h"
#include "trace/replay/source.h"

struct trace_reader {
    /* From the last trace_reader_peek() that returned 1: */
    struct trace_event event;
    uint64_t offset; /* Of its batch in the file, for messages. */

    /* Private: */
    const struct trace_source *source;
    void *cursor;
    bool has_event; /* `event` has not been taken yet. */
    bool failed;
    struct error error;
    struct trace_decoder decoder;
};

/* Returns NULL with `error` set. */
struct trace_reader *trace_reader_open(struct trace_capture *capture, enum trace_section section,
                                       struct error *error);

/* Returns 1 if `event` is the next event, 0 at the end, or -1 with `error` set. A capture that
 * grows may have more after an end. */
int trace_reader_peek(struct trace_reader *reader, struct error *error);

/* Moves past the event that was peeked at. It and its tail stay valid until the next peek. */
static inline const struct trace_event *trace_reader_take(struct trace_reader *reader)
{
    reader->has_event = false;
    return &reader->event;
}

/* Accepts NULL. */
void trace_reader_close(struct trace_reader **reader);
