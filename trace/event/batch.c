#include "trace/event/batch.h"

#include <string.h>

enum {
    TYPE_MASK = 0x3f,
    NEW_THREAD = 0x40,
    NEW_DEVICE = 0x80,
    /* Type, thread, device, mask, first field, other words, tail size, time. */
    MAX_EVENT_SIZE = 1 + 5 + 5 + 5 + 10 + (sizeof(union trace_fields) / 4 - 2) * 6 + 2 + 10,
};

_Static_assert(sizeof(struct trace_batch_header) + MAX_EVENT_SIZE + TRACE_MAX_TAIL <=
                   TRACE_BATCH_MIN,
               "any one event fits an empty batch");

static uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static uint64_t unzigzag(uint64_t coded)
{
    return coded >> 1 ^ -(coded & 1);
}

/* Sizes and offsets are mostly round, so up to seven low hexadecimal zeros are counted instead. */
static uint64_t pack_zeros(uint32_t word)
{
    const unsigned zeros = (unsigned)__builtin_ctz(word | 1u << 28) / 4;
    return (uint64_t)(word >> 4 * zeros) << 3 | zeros;
}

static uint32_t unpack_zeros(uint64_t coded)
{
    return (uint32_t)(coded >> 3 << 4 * (coded & 7));
}

/* An event about an object is most often about the object before it, whatever happened to that. */
static void *first_field_prediction(struct trace_batch_context *context, unsigned type)
{
    return type <= TRACE_EVENT_TRIM ? (void *)&context->handle : context->words[type];
}

static uint64_t load64(const void *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static uint8_t *put_number(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static void put(struct trace_encoder *encoder, enum trace_column column, uint64_t number)
{
    encoder->ends[column] = put_number(encoder->ends[column], number);
}

void trace_encoder_start(struct trace_encoder *encoder, uint32_t capacity)
{
    memset(&encoder->context, 0, sizeof encoder->context);
    encoder->capacity = capacity;
    encoder->events = 0;
    for (int column = 0; column < TRACE_COLUMN_COUNT; column++)
        encoder->ends[column] = encoder->columns[column];
}

static size_t size_so_far(const struct trace_encoder *encoder)
{
    size_t size = sizeof(struct trace_batch_header);
#pragma GCC unroll 4
    for (int column = 0; column < TRACE_COLUMN_COUNT; column++)
        size += encoder->ends[column] - encoder->columns[column];
    return size;
}

static void put_fields(struct trace_encoder *encoder, const struct trace_event *event)
{
    const unsigned count = trace_event_layouts[event->type].size / 8;
    const char *fields = (const char *)&event->as;
    uint32_t *words = encoder->context.words[event->type];
    void *prediction = first_field_prediction(&encoder->context, event->type);

    const uint64_t first = load64(fields), difference = first - load64(prediction);
    memcpy(prediction, &first, 8);

    uint32_t mask = difference != 0;
    for (unsigned i = 1; i < count; i++) {
        const uint64_t pair = load64(fields + 8 * i), changed = pair ^ load64(words + 2 * i);
        if (changed) {
            mask |= (((uint32_t)changed != 0) | (changed >> 32 != 0) << 1) << (2 * i - 1);
            memcpy(words + 2 * i, &pair, 8);
        }
    }

    put(encoder, TRACE_COLUMN_SHAPES, mask);
    if (difference)
        put(encoder, TRACE_COLUMN_HANDLES, zigzag(difference));
    for (mask &= ~1u; mask; mask &= mask - 1)
        put(encoder, TRACE_COLUMN_VALUES, pack_zeros(words[__builtin_ctz(mask) + 1]));
}

bool trace_encoder_add(struct trace_encoder *encoder, const struct trace_event *event)
{
    struct trace_batch_context *context = &encoder->context;
    const bool has_tail = trace_event_layouts[event->type].tail != TRACE_TAIL_NOTHING;
    const uint32_t tail_size = has_tail ? event->tail_size : 0;
    if (size_so_far(encoder) + MAX_EVENT_SIZE + tail_size > encoder->capacity)
        return false;

    const bool new_thread = event->thread != context->thread;
    const bool new_device = event->device != context->device;
    *encoder->ends[TRACE_COLUMN_SHAPES]++ =
        (uint8_t)(event->type | (new_thread ? NEW_THREAD : 0) | (new_device ? NEW_DEVICE : 0));
    if (new_thread)
        put(encoder, TRACE_COLUMN_SHAPES, context->thread = event->thread);
    if (new_device)
        put(encoder, TRACE_COLUMN_SHAPES, context->device = event->device);
    put_fields(encoder, event);
    if (has_tail)
        put(encoder, TRACE_COLUMN_VALUES, tail_size);
    if (tail_size) {
        memcpy(encoder->ends[TRACE_COLUMN_VALUES], event->tail, tail_size);
        encoder->ends[TRACE_COLUMN_VALUES] += tail_size;
    }
    put(encoder, TRACE_COLUMN_TIMES, zigzag(event->time - context->time));
    context->time = event->time;
    encoder->events++;
    return true;
}

uint32_t trace_encoder_finish(struct trace_encoder *encoder)
{
    struct trace_batch_header header = {.size = sizeof header, .events = encoder->events};
    for (int column = 0; column < TRACE_COLUMN_COUNT; column++) {
        const size_t size = encoder->ends[column] - encoder->columns[column];
        memcpy(encoder->batch + header.size, encoder->columns[column], size);
        header.column_sizes[column] = (uint16_t)size;
        header.size += size;
    }
    memcpy(encoder->batch, &header, sizeof header);
    return header.size;
}

bool trace_decoder_start(struct trace_decoder *decoder, const void *batch, size_t size)
{
    struct trace_batch_header header;
    memset(decoder, 0, sizeof *decoder);
    if (size < sizeof header)
        return false;
    memcpy(&header, batch, sizeof header);

    size_t used = sizeof header;
    for (int column = 0; column < TRACE_COLUMN_COUNT; column++) {
        if (header.column_sizes[column] > size - used)
            return false;
        decoder->at[column] = (const uint8_t *)batch + used;
        used += header.column_sizes[column];
        decoder->ends[column] = (const uint8_t *)batch + used;
    }
    decoder->events = header.events;
    return header.size == size && used == size;
}

/* Sets *bad if the column has no whole number left. */
static inline uint64_t get(struct trace_decoder *decoder, enum trace_column column, bool *bad)
{
    const uint8_t *at = decoder->at[column], *const end = decoder->ends[column];
    if (__builtin_expect(at < end && *at < 0x80, 1)) {
        decoder->at[column] = at + 1;
        return *at;
    }

    uint64_t number = 0;
    for (unsigned shift = 0; at < end && shift < 64; shift += 7) {
        const uint8_t byte = *at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            decoder->at[column] = at;
            return number;
        }
    }
    *bad = true;
    return 0;
}

static inline void get_fields(struct trace_decoder *decoder, struct trace_event *event, bool *bad)
{
    uint32_t *words = decoder->context.words[event->type];
    void *prediction = first_field_prediction(&decoder->context, event->type);
    uint64_t mask = get(decoder, TRACE_COLUMN_SHAPES, bad), first = load64(prediction);
    if (mask >> (trace_event_layouts[event->type].size / 4 - 1)) {
        *bad = true;
        return;
    }

    /* Copied first and patched after: a wide load of words just stored would stall. */
    memcpy(&event->as, words, sizeof event->as);
    if (mask & 1) {
        first += unzigzag(get(decoder, TRACE_COLUMN_HANDLES, bad));
        memcpy(prediction, &first, 8);
    }
    memcpy(&event->as, &first, 8);
    for (mask &= ~UINT64_C(1); mask; mask &= mask - 1) {
        const unsigned index = __builtin_ctzll(mask) + 1;
        const uint32_t word = words[index] = unpack_zeros(get(decoder, TRACE_COLUMN_VALUES, bad));
        memcpy((char *)&event->as + 4 * index, &word, 4);
    }
}

static size_t left_in(const struct trace_decoder *decoder, enum trace_column column)
{
    return decoder->ends[column] - decoder->at[column];
}

int trace_decoder_next(struct trace_decoder *decoder, struct trace_event *event)
{
    struct trace_batch_context *context = &decoder->context;
    if (!decoder->events)
        return memcmp(decoder->at, decoder->ends, sizeof decoder->at) ? -1 : 0;
    if (!left_in(decoder, TRACE_COLUMN_SHAPES))
        return -1;
    const unsigned lead = *decoder->at[TRACE_COLUMN_SHAPES]++;
    if ((lead & TYPE_MASK) >= TRACE_EVENT_COUNT)
        return -1;

    bool bad = false;
    if (lead & NEW_THREAD)
        context->thread = (uint32_t)get(decoder, TRACE_COLUMN_SHAPES, &bad);
    if (lead & NEW_DEVICE)
        context->device = (uint32_t)get(decoder, TRACE_COLUMN_SHAPES, &bad);
    event->type = lead & TYPE_MASK;
    event->thread = context->thread;
    event->device = context->device;
    event->time = context->time += unzigzag(get(decoder, TRACE_COLUMN_TIMES, &bad));
    get_fields(decoder, event, &bad);

    uint64_t tail_size = 0;
    if (trace_event_layouts[event->type].tail != TRACE_TAIL_NOTHING)
        tail_size = get(decoder, TRACE_COLUMN_VALUES, &bad);
    if (bad || tail_size > TRACE_MAX_TAIL || tail_size > left_in(decoder, TRACE_COLUMN_VALUES))
        return -1;
    event->tail = decoder->at[TRACE_COLUMN_VALUES];
    event->tail_size = (uint32_t)tail_size;
    decoder->at[TRACE_COLUMN_VALUES] += tail_size;
    decoder->events--;
    return 1;
}
