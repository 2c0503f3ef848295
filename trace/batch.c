#include "trace/batch.h"

#include <string.h>

enum {
    TYPE_MASK = 0x3f,
    NEW_THREAD = 0x40,
    NEW_DEVICE = 0x80,
    /* Type, thread, device, mask, first field, other words, tail size, time. */
    MAX_EVENT_SIZE = 1 + 5 + 5 + 5 + 10 + (sizeof(union trace_fields) / 4 - 2) * 5 + 2 + 10,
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

void trace_encoder_start(struct trace_encoder *encoder, uint32_t capacity)
{
    memset(&encoder->context, 0, sizeof encoder->context);
    encoder->capacity = capacity;
    encoder->events = encoder->times_size = 0;
    encoder->body_size = sizeof(struct trace_batch_header);
}

static uint8_t *put_fields(uint8_t *at, struct trace_batch_context *context,
                           const struct trace_event *event)
{
    const unsigned count = trace_event_layouts[event->type].size / 8;
    const char *fields = (const char *)&event->as;
    uint32_t *words = context->words[event->type];
    void *prediction = first_field_prediction(context, event->type);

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

    at = put_number(at, mask);
    if (difference)
        at = put_number(at, zigzag(difference));
    for (mask &= ~1u; mask; mask &= mask - 1)
        at = put_number(at, words[__builtin_ctz(mask) + 1]);
    return at;
}

bool trace_encoder_add(struct trace_encoder *encoder, const struct trace_event *event)
{
    struct trace_batch_context *context = &encoder->context;
    const bool has_tail = trace_event_layouts[event->type].tail != TRACE_TAIL_NOTHING;
    if (encoder->body_size + encoder->times_size + MAX_EVENT_SIZE +
            (has_tail ? event->tail_size : 0) >
        encoder->capacity)
        return false;

    uint8_t *const start = encoder->batch + encoder->body_size, *at = start + 1;
    unsigned lead = event->type;
    if (event->thread != context->thread) {
        lead |= NEW_THREAD;
        at = put_number(at, context->thread = event->thread);
    }
    if (event->device != context->device) {
        lead |= NEW_DEVICE;
        at = put_number(at, context->device = event->device);
    }
    *start = (uint8_t)lead;
    at = put_fields(at, context, event);
    if (has_tail) {
        at = put_number(at, event->tail_size);
        if (event->tail_size)
            memcpy(at, event->tail, event->tail_size);
        at += event->tail_size;
    }
    encoder->body_size = (uint32_t)(at - encoder->batch);

    /* Times are noise, and kept apart so that they do not spoil the compression of the rest. */
    at = put_number(encoder->times + encoder->times_size, zigzag(event->time - context->time));
    context->time = event->time;
    encoder->times_size = (uint32_t)(at - encoder->times);
    encoder->events++;
    return true;
}

uint32_t trace_encoder_finish(struct trace_encoder *encoder)
{
    const struct trace_batch_header header = {
        .size = encoder->body_size + encoder->times_size,
        .events = encoder->events,
        .times_size = encoder->times_size,
    };
    memcpy(encoder->batch, &header, sizeof header);
    memcpy(encoder->batch + encoder->body_size, encoder->times, encoder->times_size);
    return header.size;
}

bool trace_decoder_start(struct trace_decoder *decoder, const void *batch, size_t size)
{
    struct trace_batch_header header;
    if (size < sizeof header)
        return false;
    memcpy(&header, batch, sizeof header);
    if (header.size != size || header.times_size > size - sizeof header)
        return false;

    memset(&decoder->context, 0, sizeof decoder->context);
    decoder->body = (const uint8_t *)batch + sizeof header;
    decoder->times_end = (const uint8_t *)batch + size;
    decoder->times = decoder->body_end = decoder->times_end - header.times_size;
    decoder->events = header.events;
    return true;
}

struct bytes {
    const uint8_t *at, *end;
    bool bad;
};

static inline uint64_t get_number(struct bytes *bytes)
{
    uint64_t number = 0;
    for (unsigned shift = 0; bytes->at < bytes->end && shift < 64; shift += 7) {
        const uint8_t byte = *bytes->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    bytes->bad = true;
    return 0;
}

static inline bool get_fields(struct bytes *body, struct trace_batch_context *context,
                              struct trace_event *event)
{
    uint32_t *words = context->words[event->type];
    void *prediction = first_field_prediction(context, event->type);
    uint64_t mask = get_number(body), first = load64(prediction);
    if (mask >> (trace_event_layouts[event->type].size / 4 - 1))
        return false;

    /* Copied first and patched after: a wide load of words just stored would stall. */
    memcpy(&event->as, words, sizeof event->as);
    if (mask & 1) {
        first += unzigzag(get_number(body));
        memcpy(prediction, &first, 8);
    }
    memcpy(&event->as, &first, 8);
    for (mask &= ~UINT64_C(1); mask; mask &= mask - 1) {
        const unsigned index = __builtin_ctzll(mask) + 1;
        const uint32_t word = words[index] = (uint32_t)get_number(body);
        memcpy((char *)&event->as + 4 * index, &word, 4);
    }
    return true;
}

int trace_decoder_next(struct trace_decoder *decoder, struct trace_event *event)
{
    struct trace_batch_context *context = &decoder->context;
    struct bytes body = {decoder->body, decoder->body_end};
    struct bytes times = {decoder->times, decoder->times_end};
    if (!decoder->events)
        return body.at == body.end && times.at == times.end ? 0 : -1;
    if (body.at == body.end || (*body.at & TYPE_MASK) >= TRACE_EVENT_COUNT)
        return -1;

    const unsigned lead = *body.at++;
    if (lead & NEW_THREAD)
        context->thread = (uint32_t)get_number(&body);
    if (lead & NEW_DEVICE)
        context->device = (uint32_t)get_number(&body);
    event->type = lead & TYPE_MASK;
    event->thread = context->thread;
    event->device = context->device;
    event->time = context->time += unzigzag(get_number(&times));
    if (!get_fields(&body, context, event))
        return -1;

    uint64_t tail_size = 0;
    if (trace_event_layouts[event->type].tail != TRACE_TAIL_NOTHING)
        tail_size = get_number(&body);
    if (body.bad || times.bad || tail_size > TRACE_MAX_TAIL ||
        tail_size > (size_t)(body.end - body.at))
        return -1;
    event->tail = body.at;
    event->tail_size = (uint32_t)tail_size;

    decoder->body = body.at + tail_size;
    decoder->times = times.at;
    decoder->events--;
    return 1;
}
