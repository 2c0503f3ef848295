#include "trace/rmv/packer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "base/system/relay.h"
#include "trace/event/batch.h"

#define COMPRESSION_LEVEL 1
/* With fewer, a thread and a compressor cost more than they save. */
#define MANY_EVENTS 100000
/* Blocks no smaller than this keep a frame within the usual bound. */
#define MIN_BLOCK_BYTES 2048

struct trace_packer {
    struct trace_capture *capture;
    const struct trace_rmv_options *options;
    struct rmt_writer *writer;

    struct relay relay; /* The rest is its one slot. */

    ZSTD_CCtx *compressor;
    enum trace_section section;
    void *cursor;
    struct trace_rmv_info info;

    int status; /* Of the last step: 1 with a chunk, 0 at the end, or -1 with `error`. */
    struct error error;
    struct rmt_chunk chunk;
    size_t packed_size;
    uint8_t plain[TRACE_RMV_CHUNK_BYTES];
    uint8_t packed[ZSTD_COMPRESSBOUND(TRACE_RMV_CHUNK_BYTES)];
};

int trace_rmv_check_cancel(const struct trace_rmv_options *options, struct error *error)
{
    if (options->cancel && atomic_load_explicit(options->cancel, memory_order_relaxed))
        return error_set(error, ECANCELED, "writing the capture was cancelled");
    return 0;
}

static struct rmt_chunk chunk_named(const char *name)
{
    struct rmt_chunk chunk = {.version = TRACE_RMV_VERSION};

    memcpy(chunk.name, name, strlen(name) + 1);
    return chunk;
}

/* Fills `plain` from the current section, and moves to the next one at its end. */
static int gather(struct trace_packer *packer)
{
    const struct trace_source *source = packer->capture->source;
    struct trace_batch_view batch;
    int result = 1;

    packer->chunk = chunk_named(trace_rmv_section_name(packer->section));
    if (!packer->cursor &&
        !(packer->cursor = source->open(packer->capture, packer->section, &packer->error)))
        return -1;
    while (packer->chunk.size + TRACE_BATCH_MAX <= sizeof packer->plain &&
           (result = source->next_batch(packer->cursor, &batch, &packer->error)) > 0) {
        memcpy(packer->plain + packer->chunk.size, batch.data, batch.size);
        packer->chunk.size += batch.size;
    }

    packer->info.section_bytes[packer->section] += packer->chunk.size;
    if (packer->info.section_bytes[packer->section] > TRACE_RMV_EVENT_BYTES)
        return error_set(&packer->error, EFBIG, "a capture holds at most 64 GiB of events");
    if (!result) {
        source->close(packer->cursor);
        packer->cursor = NULL;
        packer->section++;
    }
    return result < 0 ? -1 : 0;
}

/* Compresses up to `end` as blocks of their own. */
static bool compress_part(struct trace_packer *packer, ZSTD_inBuffer *in, size_t end,
                          ZSTD_outBuffer *out)
{
    bool last = end >= packer->chunk.size;

    in->size = last ? packer->chunk.size : end;
    return !ZSTD_compressStream2(packer->compressor, out, in, last ? ZSTD_e_end : ZSTD_e_flush);
}

/* Each column of a batch gets its own entropy tables, which saves 10 to 20%. Sizes come from the
 * batches, but a wrong one only costs space. Fails only when out of memory. */
static bool compress_columns(struct trace_packer *packer)
{
    ZSTD_inBuffer in = {packer->plain};
    ZSTD_outBuffer out = {packer->packed, sizeof packer->packed};
    bool done = !ZSTD_isError(ZSTD_CCtx_setPledgedSrcSize(packer->compressor, packer->chunk.size));

    for (size_t at = 0; done && in.size < packer->chunk.size;) {
        struct trace_batch_header header = {0};

        if (at + sizeof header <= packer->chunk.size)
            memcpy(&header, packer->plain + at, sizeof header);
        size_t end = at + sizeof header;
        for (int column = 0; done && column < TRACE_COLUMN_COUNT; column++) {
            end += header.column_sizes[column];
            if (in.size < packer->chunk.size &&
                (end - in.size >= MIN_BLOCK_BYTES || end >= packer->chunk.size))
                done = compress_part(packer, &in, end, &out);
        }
        at = end;
    }
    packer->packed_size = out.pos;
    return done;
}

static int produce(struct trace_packer *packer)
{
    do {
        if (packer->section == TRACE_SECTION_COUNT)
            return 0;
        if (gather(packer))
            return -1;
    } while (!packer->chunk.size);
    return !packer->compressor || compress_columns(packer) ? 1 : error_set_memory(&packer->error);
}

static bool produce_ahead(void *data, unsigned slot)
{
    struct trace_packer *packer = data;

    return (packer->status = produce(packer)) > 0;
}

/* Without a compressor the writer's is used. Without a thread the work is done at the end. */
static void prepare_for_many_events(struct trace_packer *packer)
{
    if (!(packer->compressor = ZSTD_createCCtx()))
        return;
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_checksumFlag, 1);

    /* In a legacy file no chunk can come between tokens. */
    packer->relay = (struct relay){produce_ahead, packer, 1};
    if (packer->options->parallel && !packer->options->legacy)
        relay_start(&packer->relay);
}

int trace_packer_open(struct trace_packer **out, struct trace_capture *capture,
                      const struct trace_rmv_options *options, struct rmt_writer *writer,
                      struct error *error)
{
    struct trace_packer *packer = *out = malloc(sizeof *packer);

    if (!packer)
        return error_set_memory(error);
    /* The buffers stay untouched, so that a small capture pays only for what it uses. */
    memset(packer, 0, offsetof(struct trace_packer, plain));
    packer->capture = capture;
    packer->options = options;
    packer->writer = writer;
    packer->status = 1;

    if (capture->extent.end_position >= MANY_EVENTS)
        prepare_for_many_events(packer);
    return 0;
}

static int write_chunk(struct trace_packer *packer, const struct rmt_chunk *chunk, const void *data,
                       size_t size, enum rmt_packing packing, struct error *error)
{
    return trace_rmv_check_write(
        error, rmt_writer_chunk(packer->writer, chunk, NULL, data, size, packing));
}

/* Acts on the last step. Returns 1 if there will be another. */
static int consume(struct trace_packer *packer, struct error *error)
{
    int status = packer->status;

    if (status < 0)
        *error = packer->error;
    else if (status &&
             (packer->compressor ? write_chunk(packer, &packer->chunk, packer->packed,
                                               packer->packed_size, RMT_PACK_COMPRESSED, error)
                                 : write_chunk(packer, &packer->chunk, packer->plain,
                                               packer->chunk.size, RMT_PACK_COMPRESS, error)))
        status = -1;

    if (packer->relay.running && status > 0)
        relay_give_back(&packer->relay);
    else
        relay_stop(&packer->relay);
    return status;
}

int trace_packer_poll(struct trace_packer *packer, struct error *error)
{
    const bool ready = packer->relay.running && relay_take(&packer->relay, false);
    return ready && consume(packer, error) < 0 ? -1 : 0;
}

static int write_symbols(struct trace_packer *packer, const struct trace_ledger *end,
                         struct error *error)
{
    const struct trace_rmv_options *options = packer->options;
    const struct rmt_chunk chunk = chunk_named(TRACE_RMV_SYMBOLS);
    size_t size = packer->capture->symbols_size;
    void *made = options->make_symbols ? options->make_symbols(options->data, end, &size) : NULL;
    int result = 0;

    /* Symbols are a convenience, and no reason to write a file that cannot be read. */
    packer->info.symbols_bytes = size <= TRACE_RMV_SYMBOLS_BYTES ? size : 0;
    if (packer->info.symbols_bytes)
        result = write_chunk(packer, &chunk, made ? made : packer->capture->symbols, size,
                             RMT_PACK_COMPRESS, error);
    free(made);
    return result;
}

int trace_packer_finish(struct trace_packer *packer, const struct trace_ledger *end,
                        uint64_t short_timeline, struct error *error)
{
    const struct trace_rmv_options *options = packer->options;
    const struct trace_capture *capture = packer->capture;

    for (int status = 1; status;) {
        if (trace_rmv_check_cancel(options, error))
            return -1;
        if (packer->relay.running)
            relay_take(&packer->relay, true);
        else
            packer->status = produce(packer);
        if ((status = consume(packer, error)) < 0)
            return -1;
    }

    if (write_symbols(packer, end, error))
        return -1;

    packer->info.id = capture->info.id;
    packer->info.process = capture->info.process;
    packer->info.gpu = capture->info.gpu;
    packer->info.identity = capture->info.identity;
    packer->info.extent = capture->extent;
    packer->info.plain_hint = end->totals.plain_events;
    packer->info.short_timeline = short_timeline;
    const struct rmt_chunk chunk = chunk_named(TRACE_RMV_INFO);
    return write_chunk(packer, &chunk, &packer->info, sizeof packer->info, RMT_PACK_COMPRESS,
                       error);
}

void trace_packer_close(struct trace_packer **handle)
{
    struct trace_packer *packer = *handle;

    if (!packer)
        return;
    relay_stop(&packer->relay);
    if (packer->cursor)
        packer->capture->source->close(packer->cursor);
    ZSTD_freeCCtx(packer->compressor);
    free(packer);
    *handle = NULL;
}
