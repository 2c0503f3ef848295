#include "trace/replay/splice.h"

#include <stdlib.h>

#include "trace/event/batch.h"
#include "trace/replay/reader.h"

struct splice {
    struct trace_capture capture;
    struct trace_capture *base;
    struct trace_additions additions;
};

struct splice_cursor {
    const struct splice *splice;
    enum trace_section section;
    struct trace_reader *base;
    size_t added;
    uint64_t offset;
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
    if ((cursor->base = trace_reader_open(splice->base, section, error)))
        return cursor;
    free(cursor);
    return NULL;
}

/* Moves one event into the batch. Returns 1, 0 if the batch is full or there is none, or -1. */
static int encode_next(struct splice_cursor *cursor, struct error *error)
{
    const struct trace_additions *additions = &cursor->splice->additions;
    const struct trace_event *next;
    const int more = trace_reader_peek(cursor->base, &next, error);

    if (more < 0)
        return -1;
    if (cursor->section == TRACE_SECTION_HISTORY && cursor->added < additions->count) {
        struct trace_event addition = {0};

        additions->get(additions->data, cursor->added, &addition);
        if (!more || addition.time < next->time) {
            const bool fits = trace_encoder_add(&cursor->encoder, &addition);
            cursor->added += fits;
            return fits;
        }
    }
    if (!more || !trace_encoder_add(&cursor->encoder, next))
        return 0;
    trace_reader_take(cursor->base);
    cursor->offset = cursor->base->offset;
    return 1;
}

static int next_batch(void *handle, struct trace_batch_view *batch, struct error *error)
{
    struct splice_cursor *cursor = handle;
    int result;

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

    trace_reader_close(&cursor->base);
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
    splice->capture.plain_hint = base->plain_hint;
    splice->capture.extent.end_position += additions.count;
    return &splice->capture;
}
