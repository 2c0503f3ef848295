#include "trace/event/batch.h"

#include <string.h>

#include "base/containers/arithmetic.h"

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
static uint64_t *first_field_prediction(struct trace_batch_context *context, unsigned type)
{
    return type <= TRACE_EVENT_TRIM ? &context->handle : context->fields[type];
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
    uint64_t *last = encoder->context.fields[event->type];
    uint64_t *prediction = first_field_prediction(&encoder->context, event->type);
    const uint64_t first = load64(fields), difference = first - *prediction;
    *prediction = first;

    uint32_t mask = difference != 0;
    uint8_t *values = encoder->ends[TRACE_COLUMN_VALUES];
    for (unsigned i = 1; i < count; i++) {
        const uint64_t field = load64(fields + 8 * i), changed = field ^ last[i];
        if (!changed)
            continue;
        last[i] = field;
        if ((uint32_t)changed) {
            mask |= 1u << (2 * i - 1);
            values = put_number(values, pack_zeros((uint32_t)field));
        }
        if (changed >> 32) {
            mask |= 1u << 2 * i;
            values = put_number(values, pack_zeros((uint32_t)(field >> 32)));
        }
    }
    encoder->ends[TRACE_COLUMN_VALUES] = values;

    put(encoder, TRACE_COLUMN_SHAPES, mask);
    if (difference)
        put(encoder, TRACE_COLUMN_HANDLES, zigzag(difference));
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
        decoder->columns[column].at = (const uint8_t *)batch + used;
        used += header.column_sizes[column];
        decoder->columns[column].end = (const uint8_t *)batch + used;
    }
    decoder->events = header.events;
    return header.size == size && used == size;
}

static size_t left_in(const struct trace_column_rest *column)
{
    return column->end - column->at;
}

/* Sets *bad if the column has no whole number left. */
static inline uint64_t get(struct trace_column_rest *column, bool *bad)
{
    const uint8_t *at = column->at;
    if (__builtin_expect(at < column->end && *at < 0x80, 1)) {
        column->at = at + 1;
        return *at;
    }

    uint64_t number = 0;
    for (unsigned shift = 0; at < column->end && shift < 64; shift += 7) {
        const uint8_t byte = *at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            column->at = at;
            return number;
        }
    }
    *bad = true;
    return 0;
}

/* The same for a number whose length is hard to predict. Up to four bytes take no branch. */
static inline uint64_t get_varied(struct trace_column_rest *column, bool *bad)
{
    uint32_t bytes = UINT32_MAX;
    if (left_in(column) >= sizeof bytes)
        memcpy(&bytes, column->at, sizeof bytes);
    const uint32_t last_bytes = ~bytes & 0x80808080;
    if (__builtin_expect(!last_bytes, 0))
        return get(column, bad);

    column->at += (unsigned)__builtin_ctz(last_bytes) / 8 + 1;
    bytes &= last_bytes ^ (last_bytes - 1);
    const uint32_t pairs = (bytes & 0x007f007f) | (bytes & 0x7f007f00) >> 1;
    return (pairs & 0x3fff) | pairs >> 16 << 14;
}

/* Replaces the halves of a 64-bit field that the two lowest bits of `changed` name. */
static inline uint64_t get_field(struct trace_column_rest *values, uint64_t changed, uint64_t field,
                                 bool *bad)
{
    if (changed & 1)
        field = field >> 32 << 32 | unpack_zeros(get(values, bad));
    if (changed & 2)
        field = (uint32_t)field | (uint64_t)unpack_zeros(get(values, bad)) << 32;
    return field;
}

static bool mask_fits(uint64_t mask, size_t fields_size)
{
    return !(mask >> (fields_size / 4 - 1));
}

static inline void get_fields(struct trace_decoder *decoder, struct trace_event *event, bool *bad)
{
    struct trace_column_rest *columns = decoder->columns;
    const size_t size = trace_event_layouts[event->type].size;
    uint64_t *fields = decoder->context.fields[event->type];
    uint64_t *first = first_field_prediction(&decoder->context, event->type);
    const uint64_t mask = get(&columns[TRACE_COLUMN_SHAPES], bad);
    if (!mask_fits(mask, size)) {
        *bad = true;
        return;
    }

    /* Copied first and patched after: a wide load of words just stored would stall. */
    memcpy(&event->as, fields, sizeof event->as);
    if (mask & 1)
        *first += unzigzag(get_varied(&columns[TRACE_COLUMN_HANDLES], bad));
    memcpy(&event->as, first, 8);
    struct trace_column_rest values = columns[TRACE_COLUMN_VALUES];
    for (uint64_t changed = mask >> 1; changed; changed &= changed - 1) {
        const size_t offset = 8 + 4 * (size_t)__builtin_ctzll(changed);
        const uint32_t word = unpack_zeros(get_varied(&values, bad));
        memcpy((char *)fields + offset, &word, sizeof word);
        memcpy((char *)&event->as + offset, &word, sizeof word);
    }
    columns[TRACE_COLUMN_VALUES].at = values.at;
}

static bool is_used_up(const struct trace_decoder *decoder)
{
    size_t left = 0;
    for (int column = 0; column < TRACE_COLUMN_COUNT; column++)
        left += left_in(&decoder->columns[column]);
    return !left;
}

int trace_decoder_next(struct trace_decoder *decoder, struct trace_event *event)
{
    struct trace_batch_context *context = &decoder->context;
    struct trace_column_rest *shapes = &decoder->columns[TRACE_COLUMN_SHAPES];
    struct trace_column_rest *values = &decoder->columns[TRACE_COLUMN_VALUES];
    if (!decoder->events)
        return is_used_up(decoder) ? 0 : -1;
    if (!left_in(shapes))
        return -1;
    const unsigned lead = *shapes->at++;
    if ((lead & TYPE_MASK) >= TRACE_EVENT_COUNT)
        return -1;

    bool bad = false;
    if (lead & NEW_THREAD)
        context->thread = (uint32_t)get(shapes, &bad);
    if (lead & NEW_DEVICE)
        context->device = (uint32_t)get(shapes, &bad);
    event->type = lead & TYPE_MASK;
    event->thread = context->thread;
    event->device = context->device;
    event->time = context->time +=
        unzigzag(get_varied(&decoder->columns[TRACE_COLUMN_TIMES], &bad));
    get_fields(decoder, event, &bad);

    uint64_t tail_size = 0;
    if (trace_event_layouts[event->type].tail != TRACE_TAIL_NOTHING)
        tail_size = get(values, &bad);
    if (bad || tail_size > TRACE_MAX_TAIL || tail_size > left_in(values))
        return -1;
    event->tail = values->at;
    event->tail_size = (uint32_t)tail_size;
    values->at += tail_size;
    decoder->events--;
    return 1;
}

bool trace_decoder_next_sets(struct trace_decoder *decoder, struct trace_timed_set *sets,
                             size_t most, size_t *count)
{
    /* Local copies stay in registers. */
    struct trace_column_rest shapes = decoder->columns[TRACE_COLUMN_SHAPES],
                             handles = decoder->columns[TRACE_COLUMN_HANDLES],
                             values = decoder->columns[TRACE_COLUMN_VALUES],
                             times = decoder->columns[TRACE_COLUMN_TIMES];
    uint64_t *fields = decoder->context.fields[TRACE_EVENT_ALLOCATE_SET];
    uint64_t handle = fields[0], pool = fields[1], stack = fields[2], time = decoder->context.time;
    struct trace_timed_set *at = sets;
    const struct trace_timed_set *end = sets + smaller(most, decoder->events);
    bool bad = false;

    while (at < end && left_in(&shapes) && *shapes.at == TRACE_EVENT_ALLOCATE_SET) {
        shapes.at++;
        const uint64_t mask = get(&shapes, &bad);
        if (mask & 1)
            handle += unzigzag(get(&handles, &bad));
        pool = get_field(&values, mask >> 1, pool, &bad);
        stack = get_field(&values, mask >> 3, stack, &bad);
        time += unzigzag(get(&times, &bad));
        if ((bad |= !mask_fits(mask, sizeof at->set)))
            break;
        *at++ = (struct trace_timed_set){{handle, pool, stack}, time};
    }

    decoder->columns[TRACE_COLUMN_SHAPES] = shapes;
    decoder->columns[TRACE_COLUMN_HANDLES] = handles;
    decoder->columns[TRACE_COLUMN_VALUES] = values;
    decoder->columns[TRACE_COLUMN_TIMES] = times;
    fields[0] = handle;
    fields[1] = pool;
    fields[2] = stack;
    decoder->context.time = time;
    *count = at - sets;
    decoder->events -= *count;
    return !bad;
}
