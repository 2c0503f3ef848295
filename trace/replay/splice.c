#include "trace/replay/splice.h"

#include <stdlib.h>

#include "trace/event/batch.h"

struct splice {
    struct trace_capture capture;
    struct trace_capture *base;
    struct trace_additions additions;
};

struct splice_cursor {
    const struct splice *splice;
    void *base;
    enum trace_section section;
    size_t added;
    bool has_next; /* The base's next event has been decoded, and waits for its turn. */
    struct trace_event next;
    uint64_t offset;
    struct trace_decoder decoder;
    struct trace_encoder encoder;
};

static void *open_cursor(struct trace_capture *capture, enum trace_section section,
                         struct error *error)
{
    const struct splice *splice = (struct splice *)capture;
    struct splice_cursor *cursor = calloc(1, sizeof *cursor);

    if (!cursor) {
        error_set_memory(error);
        return NULL;
    }
    cursor->splice = splice;
    cursor->section = section;
    if ((cursor->base = splice->base->source->open(splice->base, section, error)))
        return cursor;
    free(cursor);
    return NULL;
}

static int next_base_batch(struct splice_cursor *cursor, struct trace_batch_view *batch,
                           struct error *error)
{
    return cursor->splice->base->source->next_batch(cursor->base, batch, error);
}

/* Sets `has_next`, unless the base has ended. Returns 0 or -1. */
static int peek(struct splice_cursor *cursor, struct error *error)
{
    while (!cursor->has_next) {
        struct trace_batch_view batch;
        int result = trace_decoder_next(&cursor->decoder, &cursor->next);

        if (result < 0)
            return error_set_damage(error, cursor->offset, "an event cannot be decoded");
        if ((cursor->has_next = result))
            break;
        cursor->decoder = (struct trace_decoder){0};
        if ((result = next_base_batch(cursor, &batch, error)) <= 0)
            return result;
        cursor->offset = batch.offset;
        if (!trace_decoder_start(&cursor->decoder, batch.data, batch.size))
            return error_set_damage(error, cursor->offset, "a batch of events has a wrong size");
    }
    return 0;
}

/* Moves one event into the batch. Returns 1, 0 if the batch is full or there is none, or -1. */
static int encode_next(struct splice_cursor *cursor, struct error *error)
{
    const struct trace_additions *additions = &cursor->splice->additions;

    if (peek(cursor, error))
        return -1;
    if (cursor->added < additions->count) {
        struct trace_event addition = {0};

        additions->get(additions->data, cursor->added, &addition);
        if (!cursor->has_next || addition.time < cursor->next.time) {
            const bool fits = trace_encoder_add(&cursor->encoder, &addition);
            cursor->added += fits;
            return fits;
        }
    }
    if (!cursor->has_next || !trace_encoder_add(&cursor->encoder, &cursor->next))
        return 0;
    cursor->has_next = false;
    return 1;
}

static int next_batch(void *handle, struct trace_batch_view *batch, struct error *error)
{
    struct splice_cursor *cursor = handle;
    int result;

    if (cursor->section != TRACE_SECTION_HISTORY)
        return next_base_batch(cursor, batch, error);
    trace_encoder_start(&cursor->encoder, TRACE_BATCH_MAX);
    while ((result = encode_next(cursor, error)) > 0)
        continue;
    if (result || !cursor->encoder.events)
        return result;
    *batch = (struct trace_batch_view){cursor->encoder.batch,
                                       trace_encoder_finish(&cursor->encoder), cursor->offset};
    return 1;
}

static void close_cursor(void *handle)
{
    struct splice_cursor *cursor = handle;

    cursor->splice->base->source->close(cursor->base);
    free(cursor);
}

static void destroy(struct trace_capture *capture)
{
    free(capture);
}

struct trace_capture *trace_splice(struct trace_capture *base, struct trace_additions additions)
{
    static const struct trace_source source = {open_cursor, next_batch, close_cursor, destroy};
    struct splice *splice = malloc(sizeof *splice);

    if (!splice)
        return NULL;
    *splice = (struct splice){{&source, base->origin, base->info, base->extent}, base, additions};
    splice->capture.extent.end_position += additions.count;
    return &splice->capture;
}
