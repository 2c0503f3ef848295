#include "trace/replay/reader.h"

#include <stdlib.h>

/* Both return 1, 0 at the end, or -1. */
static int start_batch(struct trace_reader *reader)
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

static int read_event(struct trace_reader *reader)
{
    if (reader->source->next_event)
        return reader->source->next_event(reader->cursor, &reader->event, &reader->error);
    int result;
    while (!(result = trace_decoder_next(&reader->decoder, &reader->event))) {
        if ((result = start_batch(reader)) <= 0)
            return result;
    }
    return result > 0
               ? 1
               : error_set_damage(&reader->error, reader->offset, "an event cannot be decoded");
}

int trace_reader_peek(struct trace_reader *reader, struct error *error)
{
    if (!reader->has_event && !reader->failed) {
        const int result = read_event(reader);
        reader->has_event = result > 0;
        reader->failed = result < 0;
    }
    if (!reader->failed)
        return reader->has_event;
    *error = reader->error;
    return -1;
}

struct trace_reader *trace_reader_open(struct trace_capture *capture, enum trace_section section,
                                       struct error *error)
{
    struct trace_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        error_set_memory(error);
        return NULL;
    }
    reader->source = capture->source;
    reader->cursor = reader->source->open(capture, section, error);
    if (reader->cursor)
        return reader;
    free(reader);
    return NULL;
}

void trace_reader_close(struct trace_reader **reader)
{
    if (!*reader)
        return;
    (*reader)->source->close((*reader)->cursor);
    free(*reader);
    *reader = NULL;
}
