#include "trace/replay/reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/system/relay.h"
#include "trace/event/batch.h"

#define OWN_EVENTS 64 /* A block that the caller fills itself stays in its cache. */
#define AHEAD_BLOCKS 6

#define CACHE_LINE 64
#define PREFETCH_DISTANCE 3072 /* Bytes. */

/* Room in a block for each of its events. With more of either, it ends early. */
#define USUAL_SETS 8
#define USUAL_TAIL 32 /* Bytes. */

struct block {
    size_t count, capacity;
    struct trace_timed_set *sets;
    char *tails;
    struct trace_read_event events[];
};

struct reader {
    struct trace_reader shown;
    struct relay relay;
    uint64_t blocks_taken; /* From the thread. */
    struct block *own, *ahead[AHEAD_BLOCKS];

    /* For whichever thread fills the blocks. */
    const struct trace_source *source;
    void *cursor;
    uint64_t offset;
    uint64_t to_skip; /* Events. */
    bool failed;      /* After the events so far. */
    struct error error;
    struct trace_decoder decoder;
};

static struct block *new_block(size_t capacity)
{
    const size_t each =
        sizeof(struct trace_read_event) + USUAL_SETS * sizeof(struct trace_timed_set) + USUAL_TAIL;
    struct block *block = malloc(sizeof *block + capacity * each + TRACE_MAX_TAIL);
    if (!block)
        return NULL;
    block->capacity = capacity;
    block->sets = (struct trace_timed_set *)(block->events + capacity);
    block->tails = (char *)(block->sets + capacity * USUAL_SETS);
    return block;
}

static int fail_to_decode(struct reader *reader)
{
    return error_set_damage(&reader->error, reader->offset, "an event cannot be decoded");
}

/* Both return 1, 0 at the end, or -1. */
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
    return result > 0 ? 1 : fail_to_decode(reader);
}

/* Whole batches need not be decoded. Returns as the above. */
static int skip(struct reader *reader)
{
    struct trace_event event;
    int result = 1;
    while (result > 0 && reader->to_skip) {
        if (reader->source->next_batch && reader->decoder.events <= reader->to_skip) {
            reader->to_skip -= reader->decoder.events;
            reader->decoder = (struct trace_decoder){0};
            result = start_batch(reader);
        } else {
            reader->to_skip--;
            result = read_event(reader, &event);
        }
    }
    return result;
}

/* A block that the replay has read is in another processor's cache, and taking it back can double
 * the time of decoding. So this claims the memory that lies some way past what was written. */
static inline void prefetch_to_write(const void *written, size_t size)
{
    for (size_t done = 0; done < size; done += CACHE_LINE) {
        const uintptr_t address = (uintptr_t)written + done + PREFETCH_DISTANCE;
#ifdef __x86_64__ /* There the builtin only reads, unless the build is for a chosen processor. */
        __asm__("prefetchw (%0)" : : "r"(address));
#else
        __builtin_prefetch((const void *)address, 1);
#endif
    }
}

/* Returns false with an empty block, which means the end or a failure. */
static bool fill(struct reader *reader, struct block *block)
{
    const size_t set_room = block->capacity * USUAL_SETS, tail_room = block->capacity * USUAL_TAIL;
    size_t count = 0, sets = 0, tail_bytes = 0;
    int result = reader->failed ? -1 : skip(reader);
    while (result > 0 && count < block->capacity && sets < set_room && tail_bytes <= tail_room) {
        struct trace_read_event *at = &block->events[count];
        if ((result = read_event(reader, &at->event)) <= 0)
            break;
        count++;
        at->offset = reader->offset;
        if (at->event.tail_size)
            memcpy(block->tails + tail_bytes, at->event.tail, at->event.tail_size);
        at->event.tail = block->tails + tail_bytes;
        tail_bytes += at->event.tail_size;

        at->sets_behind = 0;
        if (trace_decoder_is_at_sets(&reader->decoder) &&
            !trace_decoder_next_sets(&reader->decoder, block->sets + sets, set_room - sets,
                                     &at->sets_behind))
            result = fail_to_decode(reader);
        prefetch_to_write(at, sizeof *at);
        prefetch_to_write(block->sets + sets, at->sets_behind * sizeof *block->sets);
        sets += at->sets_behind;
    }
    reader->failed = result < 0;
    block->count = count;
    return count;
}

static bool fill_ahead(void *data, unsigned slot)
{
    struct reader *reader = data;
    return fill(reader, reader->ahead[slot]);
}

void trace_reader_run_ahead(struct trace_reader *shown, size_t events)
{
    struct reader *reader = (struct reader *)shown;
    for (size_t i = 0; i < AHEAD_BLOCKS; i++) {
        if (!(reader->ahead[i] = new_block(events / AHEAD_BLOCKS + 1)))
            return;
    }
    reader->relay = (struct relay){fill_ahead, reader, AHEAD_BLOCKS};
    relay_start(&reader->relay);
}

static const struct block *next_block(struct reader *reader)
{
    if (!reader->relay.running) {
        fill(reader, reader->own);
        return reader->own;
    }
    if (reader->blocks_taken)
        relay_give_back(&reader->relay);
    relay_take(&reader->relay, true);
    return reader->ahead[reader->blocks_taken++ % AHEAD_BLOCKS];
}

static const struct trace_event *first_set(struct trace_reader *reader)
{
    reader->set.type = TRACE_EVENT_ALLOCATE_SET;
    reader->set.thread = reader->sets.thread;
    reader->set.device = reader->sets.device;
    reader->set.time = reader->sets.at->time;
    reader->set.as.allocate_set = reader->sets.at->set;
    return &reader->set;
}

int trace_reader_peek_slow(struct trace_reader *shown, const struct trace_event **event,
                           struct error *error)
{
    struct reader *reader = (struct reader *)shown;
    if (shown->sets.count) {
        *event = first_set(shown);
        return 1;
    }

    const struct block *block = next_block(reader);
    shown->next = block->events;
    shown->end = block->events + block->count;
    shown->sets.at = block->sets;
    *event = block->count ? &block->events[0].event : NULL;
    if (block->count)
        return 1;

    relay_stop(&reader->relay);
    if (reader->failed)
        *error = reader->error;
    return reader->failed ? -1 : 0;
}

void trace_reader_skip(struct trace_reader *shown, uint64_t count)
{
    struct reader *reader = (struct reader *)shown;
    reader->to_skip =
        count - (reader->source->skip ? reader->source->skip(reader->cursor, count) : 0);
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
