/* Lays out either container as the writer hands over its parts. */
#pragma once

#include "rmt/compressor.h"
#include "rmt/container.h"

struct rmt_output {
    struct rmt_io io;
    struct rmt_writer_options options;
    int error;    /* The first failure. Nothing is written after it. */
    uint64_t end; /* Of the file so far. */

    struct rmt_compressor *compressor; /* Made on first use. */
    size_t pending_tokens; /* Bytes that it has been given, and that are not yet written. */

    uint8_t *index; /* RDF entries. */
    size_t entry_count;
    uint64_t stream_offset; /* Of the legacy chunk that tokens are being added to, or 0. */
};

/* Failures are left in `error`. The calls come in this order, but tokens and chunks may alternate
 * in RDF. The caller has filled in `io` and `options`, and zeroed the rest. */
void rmt_output_begin(struct rmt_output *output);
void rmt_output_tokens(struct rmt_output *output, const uint8_t *tokens, size_t size);
void rmt_output_chunk(struct rmt_output *output, const struct rmt_chunk *chunk, const void *header,
                      const void *data, size_t size, enum rmt_packing packing);
/* `name` is valid UTF-8 of a length that the container holds. */
void rmt_output_snapshot(struct rmt_output *output, const char *name, uint64_t time);
void rmt_output_end(struct rmt_output *output);

void rmt_output_free(struct rmt_output *output);

/* Notes a failure, unless there has been one. */
static inline void rmt_output_fail(struct rmt_output *output, int error)
{
    output->error = output->error ? output->error : error;
}
