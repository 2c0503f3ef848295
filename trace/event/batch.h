/* A batch is a run of events in a compact form, decodable on its own. Journals and the lossless
 * chunk of an .rmv file both hold batches.
 *
 * Numbers are LEB128, and a difference is zigzag-coded first. Every prediction starts each batch at
 * zero. For each event, the columns hold:
 *
 *   shapes   A byte: the type, plus 0x40 if the thread changed and 0x80 if the device did. Then the
 *            new thread and device, if any. Then a mask of what changed: bit 0 for the first 8
 *            bytes of the fields, and bit n for 32-bit word n + 1.
 *   handles  If bit 0 is set, the difference of those 8 bytes. For the types up to `trim` it is
 *            from the last event about any object, and otherwise from the last of the same type.
 *   values   Each word whose bit is set, as `word >> 4z << 3 | z`, where z counts its low
 *            hexadecimal zeros, up to 7. Other words are as in the last event of the same type.
 *            Then, if the type has a tail, its size and bytes.
 *   times    The difference from the event before. The layer's times move in steps of 32 ns. */
#pragma once

#include "trace/event/event.h"

#define TRACE_BATCH_MAX 65000 /* Bytes, header included. */
#define TRACE_BATCH_MIN 4608  /* The least capacity that has room for any one event. */

/* Like is kept with like, so that a batch compresses well. */
enum trace_column {
    TRACE_COLUMN_SHAPES, /* Each event's type, and which of its fields have changed. */
    TRACE_COLUMN_HANDLES,
    TRACE_COLUMN_VALUES, /* The other fields, and tails. */
    TRACE_COLUMN_TIMES,
    TRACE_COLUMN_COUNT,
};

/* The columns follow, in order. */
struct trace_batch_header {
    uint32_t size; /* Of the whole batch. */
    uint32_t events;
    uint16_t column_sizes[TRACE_COLUMN_COUNT];
};

/* What each event is predicted from. */
struct trace_batch_context {
    uint64_t time, handle;
    uint32_t thread, device;
    uint64_t fields[TRACE_EVENT_COUNT][sizeof(union trace_fields) / 8];
};

/* About 320 KiB: keep it off the stack. */
struct trace_encoder {
    struct trace_batch_context context;
    uint32_t capacity, events;
    uint8_t *ends[TRACE_COLUMN_COUNT];
    uint8_t columns[TRACE_COLUMN_COUNT][TRACE_BATCH_MAX];
    uint8_t batch[TRACE_BATCH_MAX];
};

/* Begins a batch of at most `capacity` bytes, from TRACE_BATCH_MIN to TRACE_BATCH_MAX. */
void trace_encoder_start(struct trace_encoder *encoder, uint32_t capacity);

/* Returns false, adding nothing, if the batch is full. */
bool trace_encoder_add(struct trace_encoder *encoder, const struct trace_event *event);

/* Completes the batch in encoder->batch and returns its size. */
uint32_t trace_encoder_finish(struct trace_encoder *encoder);

/* What is left to decode of a column. */
struct trace_column_rest {
    const uint8_t *at, *end;
};

/* A zeroed one is at the end of an empty batch. */
struct trace_decoder {
    struct trace_batch_context context;
    struct trace_column_rest columns[TRACE_COLUMN_COUNT];
    uint32_t events; /* Still to come. */
};

/* Borrows the batch. Returns false if its header does not fit `size`. */
bool trace_decoder_start(struct trace_decoder *decoder, const void *batch, size_t size);

/* Returns 1 with an event, 0 at the end, or -1 if the batch is malformed. */
int trace_decoder_next(struct trace_decoder *decoder, struct trace_event *event);

/* Whether the next event allocates a set, on the thread and device of the one before. */
static inline bool trace_decoder_is_at_sets(const struct trace_decoder *decoder)
{
    const struct trace_column_rest *shapes = &decoder->columns[TRACE_COLUMN_SHAPES];
    return shapes->at < shapes->end && *shapes->at == TRACE_EVENT_ALLOCATE_SET;
}

/* Decodes events as long as that holds, but at most so many. Returns false if the batch is
 * malformed after the `count` sets that it gives. */
bool trace_decoder_next_sets(struct trace_decoder *decoder, struct trace_timed_set *sets,
                             size_t most, size_t *count);
