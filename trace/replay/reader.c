#include "trace/replay/reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/system/relay.h"
#include "trace/event/batch.h"

/* A block that the caller fills itself stays in its cache. One from the thread is large enough to
 * be worth a wake-up. */
#define OWN_EVENTS 128
#define AHEAD_EVENTS 4096
#define AHEAD_BLOCKS 4
#define AHEAD_AFTER 32768 /* Events. A thread is not worth starting for fewer. */
#define USUAL_TAIL 16     /* Bytes. Longer tails make shorter blocks. */

struct block {
    size_t count, capacity;
    struct trace_read_event at[]; /* Then the room for their tails. */
};

struct reader {
    struct trace_reader shown;
    struct relay relay;
    uint64_t taken; /* Blocks of the caller's own, or since the thread started, of that. */
    struct block *own, *ahead[AHEAD_BLOCKS];

    /* For whichever thread fills the blocks. */
    const struct trace_source *source;
    void *cursor;
    uint64_t offset;
    bool failed; /* After the events so far. */
    struct error error;
    struct trace_decoder decoder;
};

static struct block *new_block(size_t capacity)
{
    struct block *block =
        malloc(sizeof *block + capacity * (sizeof *block->at + USUAL_TAIL) + TRACE_MAX_TAIL);
    if (block)
        block->capacity = capacity;
    return block;
}

/* Each returns 1, 0 at the end, or -1. */
static int start_batch(struct reader *reader)
{
    struct trace_batch_view batch;
    const int result = reader->source->next_batch(reader->cursor, &batch, &reader->error);
    if (result <= 0)
        return result;
    reader->offset = batch.offset;
    return trace_decoder_start(&reader->decoder, batch.data, batch.size)
               ? 1
               : error_set_damage(&reader->error, batch.offset,
                                  "a batch of events has a wrong size");
}

static int read_event(struct reader *reader, struct trace_event *event)
{
    if (reader->source->next_event)
        return reader->source->next_event(reader->cursor, event, &reader->error);
    int result;
    while (!(result = trace_decoder_next(&reader->decoder, event))) {
        if ((result = start_batch(reader)) <= 0)
            return result;
    }
    return result > 0
               ? 1
               : error_set_damage(&reader->error, reader->offset, "an event cannot be decoded");
}

/* An empty block means the end, or a failure. */
static bool fill(struct reader *reader, struct block *block)
{
    struct trace_read_event *at = block->at, *const end = at + block->capacity;
    char *tails = (char *)end, *const full = tails + block->capacity * USUAL_TAIL;
    int result = reader->failed ? -1 : 1;
    for (; result > 0 && at < end && tails <= full && (result = read_event(reader, &at->event)) > 0;
         at++) {
        at->offset = reader->offset;
        if (at->event.tail_size)
            memcpy(tails, at->event.tail, at->event.tail_size);
        at->event.tail = tails;
        tails += at->event.tail_size;
    }
    reader->failed = result < 0;
    return (block->count = at - block->at);
}

static bool fill_ahead(void *data, unsigned slot)
{
    struct reader *reader = data;
    return fill(reader, reader->ahead[slot]);
}

/* Without memory or a thread, the caller goes on reading for itself. */
static void start_thread(struct reader *reader)
{
    reader->shown.ahead = false;
    reader->taken = 0;
    for (size_t i = 0; i < AHEAD_BLOCKS; i++) {
        if (!(reader->ahead[i] = new_block(AHEAD_EVENTS)))
            return;
    }
    reader->relay = (struct relay){fill_ahead, reader, AHEAD_BLOCKS};
    relay_start(&reader->relay);
}

int trace_reader_peek_slow(struct trace_reader *shown, struct error *error)
{
    struct reader *reader = (struct reader *)shown;
    struct block *block = reader->own;
    if (reader->relay.running)
        relay_give_back(&reader->relay);
    else if (shown->ahead && reader->taken >= AHEAD_AFTER / OWN_EVENTS)
        start_thread(reader);

    if (reader->relay.running && relay_take(&reader->relay, true))
        block = reader->ahead[reader->taken % AHEAD_BLOCKS];
    else
        fill(reader, block);
    reader->taken++;
    shown->next = block->at;
    shown->end = block->at + block->count;
    if (block->count)
        return 1;

    relay_stop(&reader->relay);
    if (reader->failed)
        *error = reader->error;
    return reader->failed ? -1 : 0;
}

struct trace_reader *trace_reader_open(struct trace_capture *capture, enum trace_section section,
                                       struct error *error)
{
    struct reader *reader = calloc(1, sizeof *reader);
    struct trace_reader *shown = (struct trace_reader *)reader;
    if (!reader || !(reader->own = new_block(OWN_EVENTS))) {
        error_set_memory(error);
    } else {
        reader->source = capture->source;
        if ((reader->cursor = reader->source->open(capture, section, error)))
            return shown;
    }
    trace_reader_close(&shown);
    return NULL;
}

void trace_reader_close(struct trace_reader **handle)
{
    struct reader *reader = (struct reader *)*handle;
    if (!reader)
        return;
    relay_stop(&reader->relay);
    if (reader->cursor)
        reader->source->close(reader->cursor);
    for (size_t i = 0; i < AHEAD_BLOCKS; i++)
        free(reader->ahead[i]);
    free(reader->own);
    free(reader);
    *handle = NULL;
}
