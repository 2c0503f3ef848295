/* Reads the events of one section of a capture. They are decoded a block at a time, by the caller
 * or on a thread that runs ahead of it. */
#pragma once

#include "trace/replay/source.h"

struct trace_read_event {
    struct trace_event event;
    uint64_t offset;    /* Of its batch in the file, for messages. */
    size_t sets_behind; /* The length of the run of sets that comes next. */
};

struct trace_reader {
    uint64_t offset; /* That of the event that was taken last. */

    /* Private. What is left of the block: first `sets`, and then the events from `next` on. */
    const struct trace_read_event *next, *end;
    struct trace_set_run sets;
    struct trace_event set; /* The first of those, when they are taken one by one. */
};

/* Returns NULL with `error` set. */
struct trace_reader *trace_reader_open(struct trace_capture *capture, enum trace_section section,
                                       struct error *error);

/* Leaves out the first so many events. Call before the first peek. */
void trace_reader_skip(struct trace_reader *reader, uint64_t count);

/* Has the rest decoded on another thread, if one can be had, up to so many events ahead. Call it
 * once at most. The capture must not change from then on. */
void trace_reader_run_ahead(struct trace_reader *reader, size_t events);

int trace_reader_peek_slow(struct trace_reader *reader, const struct trace_event **event,
                           struct error *error);

/* Returns 1 with the next event, 0 at the end, or -1 with `error` set. Earlier events and their
 * tails are no longer valid. A capture that grows may have more after an end. */
static inline int trace_reader_peek(struct trace_reader *reader, const struct trace_event **event,
                                    struct error *error)
{
    if (reader->sets.count || reader->next == reader->end)
        return trace_reader_peek_slow(reader, event, error);
    *event = &reader->next->event;
    return 1;
}

/* Moves past the sets that come next, if any do, but at most so many. */
static inline struct trace_set_run trace_reader_take_sets(struct trace_reader *reader,
                                                          uint64_t most)
{
    struct trace_set_run run = reader->sets;
    run.count = run.count < most ? run.count : (size_t)most;
    reader->sets.at += run.count;
    reader->sets.count -= run.count;
    return run;
}

/* Moves past the event that was peeked at. */
static inline void trace_reader_take(struct trace_reader *reader)
{
    if (reader->sets.count) {
        trace_reader_take_sets(reader, 1);
        return;
    }
    const struct trace_read_event *taken = reader->next++;
    reader->offset = taken->offset;
    reader->sets.count = taken->sets_behind;
    reader->sets.thread = taken->event.thread;
    reader->sets.device = taken->event.device;
}

/* An event that will come a little later, or NULL if it has not been decoded. */
static inline const struct trace_event *trace_reader_look_ahead(const struct trace_reader *reader)
{
    const ptrdiff_t distance = 8;
    return reader->end - reader->next > distance ? &reader->next[distance].event : NULL;
}

/* Accepts NULL. */
void trace_reader_close(struct trace_reader **reader);
