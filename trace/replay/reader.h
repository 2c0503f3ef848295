/* Reads the events of one section of a capture, a block at a time. */
#pragma once

#include "trace/replay/source.h"

struct trace_read_event {
    struct trace_event event;
    uint64_t offset; /* Of its batch in the file, for messages. */
};

struct trace_reader {
    /* What is left of the block. The caller advances `next`. */
    const struct trace_read_event *next, *end;
    /* Set this to have a long section decoded on another thread. The capture must not change. */
    bool ahead;
};

/* Returns NULL with `error` set. */
struct trace_reader *trace_reader_open(struct trace_capture *capture, enum trace_section section,
                                       struct error *error);

int trace_reader_peek_slow(struct trace_reader *reader, struct error *error);

/* Returns 1 if `next` is an event, 0 at the end, or -1 with `error` set. Earlier events, and their
 * tails, are no longer valid. A capture that grows may have more after an end. */
static inline int trace_reader_peek(struct trace_reader *reader, struct error *error)
{
    return reader->next < reader->end ? 1 : trace_reader_peek_slow(reader, error);
}

/* Accepts NULL. */
void trace_reader_close(struct trace_reader **reader);
