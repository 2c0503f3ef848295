#include "rmt/output.h"

#include <errno.h>
#include <time.h>

#include "rmt/bytes.h"
#include "rmt/layout.h"

static bool is_legacy(const struct rmt_output *output)
{
    return output->options.container == RMT_CONTAINER_LEGACY;
}

static void write_at(struct rmt_output *output, const void *data, size_t size, uint64_t offset)
{
    if (size && !output->error) {
        int error = output->io.write(output->io.context, data, size, offset);
        output->error = error > 0 ? -EIO : error;
    }
}

static void append(struct rmt_output *output, const void *data, size_t size)
{
    write_at(output, data, size, output->end);
    output->end += size;
}

static bool start_frame(struct rmt_output *output, const void *data, size_t size, bool background)
{
    if (!output->error && !output->compressor && !(output->compressor = rmt_compressor_create()))
        output->error = -ENOMEM;
    if (!output->error)
        rmt_compressor_start(output->compressor, data, size, background);
    return !output->error;
}

static const void *take_frame(struct rmt_output *output, size_t *size)
{
    const void *frame = rmt_compressor_result(output->compressor, size);

    if (!frame)
        rmt_output_fail(output, -ENOMEM);
    return frame;
}

/* Writes one frame for each batch's worth of data. */
static void append_compressed(struct rmt_output *output, const uint8_t *data, size_t size)
{
    for (size_t at = 0;
         at < size && start_frame(output, data + at, rmt_min(size - at, RMT_BATCH_BYTES), false);
         at += RMT_BATCH_BYTES) {
        size_t frame_size;
        const void *frame = take_frame(output, &frame_size);

        append(output, frame, frame_size);
    }
}

static struct rmt_entry append_chunk(struct rmt_output *output, const struct rmt_chunk *chunk,
                                     const void *header, const void *data, size_t size,
                                     enum rmt_packing packing)
{
    struct rmt_entry entry = {
        .compression = packing != RMT_PACK_STORE && size,
        .version = chunk->version,
        .header_offset = output->end,
        .header_size = chunk->header_size,
        .offset = output->end + chunk->header_size,
        .size = packing == RMT_PACK_COMPRESSED ? chunk->size : size,
    };

    memcpy(entry.name, chunk->name, sizeof entry.name);
    append(output, header, chunk->header_size);
    if (packing == RMT_PACK_COMPRESS)
        append_compressed(output, data, size);
    else
        append(output, data, size);
    entry.stored_size = output->end - entry.offset;
    return entry;
}

/* ---- RDF ------------------------------------------------------------------------------------ */

static void add_rdf_chunk(struct rmt_output *output, const struct rmt_chunk *chunk,
                          const void *header, const void *data, size_t size,
                          enum rmt_packing packing)
{
    struct rmt_entry entry = append_chunk(output, chunk, header, data, size, packing);
    uint8_t *index = rmt_grow(output->index, output->entry_count, RDF_ENTRY_BYTES);

    if (!index) {
        rmt_output_fail(output, -ENOMEM);
        return;
    }
    output->index = index;
    rmt_entry_store(index + output->entry_count++ * RDF_ENTRY_BYTES, &entry);
}

#define ADD_PLAIN_RDF_CHUNK(output, name, data, size) \
    add_rdf_chunk(output, &(const struct rmt_chunk){name, 1}, NULL, data, size, RMT_PACK_STORE)

static void begin_rdf(struct rmt_output *output, const uint8_t *adapter)
{
    const struct rmt_system *system = &output->options.system;
    uint8_t segments[RMT_COUNT_OF(system->segments)][RDF_SEGMENT_BYTES] = {0};
    char *json = rmt_system_info_store(system);

    if (!json) {
        output->error = -ENOMEM;
        return;
    }
    for (uint32_t heap = 0; heap < RMT_COUNT_OF(segments); heap++) {
        rmt_store32(segments[heap], heap);
        rmt_store64(segments[heap] + RDF_SEGMENT_BASE, system->segments[heap].base);
        rmt_store64(segments[heap] + RDF_SEGMENT_SIZE, system->segments[heap].size);
    }
    output->end = RDF_HEADER_BYTES;
    ADD_PLAIN_RDF_CHUNK(output, RDF_SEGMENTS, segments, sizeof segments);
    ADD_PLAIN_RDF_CHUNK(output, RDF_ADAPTER, adapter, RMT_ADAPTER_BYTES);
    ADD_PLAIN_RDF_CHUNK(output, RDF_SYSTEM_INFO, json, strlen(json));
    free(json);
}

static void add_token_chunk(struct rmt_output *output, const void *data, size_t size,
                            size_t token_bytes, enum rmt_packing packing)
{
    const struct rmt_chunk chunk = {RDF_TOKENS, 1, RDF_TOKENS_HEADER_BYTES, token_bytes};
    uint8_t header[RDF_TOKENS_HEADER_BYTES] = {0};

    rmt_store32(header, output->options.process_id);
    rmt_store64(header + RDF_TOKENS_SIZE, token_bytes);
    rmt_store16(header + RDF_TOKENS_MAJOR, RMT_STREAM_MAJOR);
    rmt_store16(header + RDF_TOKENS_MINOR, RMT_STREAM_MINOR);
    add_rdf_chunk(output, &chunk, header, data, size, packing);
}

/* Frees the compressor for other work. */
static void write_pending_tokens(struct rmt_output *output)
{
    size_t size;
    const void *frame = output->pending_tokens ? take_frame(output, &size) : NULL;

    if (frame)
        add_token_chunk(output, frame, size, output->pending_tokens, RMT_PACK_COMPRESSED);
    output->pending_tokens = 0;
}

static void add_rdf_tokens(struct rmt_output *output, const uint8_t *tokens, size_t size)
{
    write_pending_tokens(output);
    if (output->options.uncompressed)
        add_token_chunk(output, tokens, size, size, RMT_PACK_STORE);
    else if (start_frame(output, tokens, size, output->options.parallel))
        output->pending_tokens = size;
}

static void add_rdf_snapshot(struct rmt_output *output, const char *name, uint64_t time)
{
    uint8_t body[RDF_SNAPSHOT_BYTES] = {0};
    size_t size = rmt_copy_text((char *)body, RDF_SNAPSHOT_TIME, name, SIZE_MAX);

    rmt_store64(body + RDF_SNAPSHOT_TIME, time);
    rmt_store32(body + RDF_SNAPSHOT_NAME_SIZE, size);
    rmt_store32(body + RDF_SNAPSHOT_VERSION, 1);
    ADD_PLAIN_RDF_CHUNK(output, RDF_SNAPSHOT, body, sizeof body);
}

static void end_rdf(struct rmt_output *output)
{
    uint8_t header[RDF_HEADER_BYTES] = RDF_MAGIC;

    write_pending_tokens(output);
    rmt_store32(header + RDF_HEADER_VERSION, RDF_VERSION);
    rmt_store64(header + RDF_HEADER_INDEX, output->end);
    rmt_store64(header + RDF_HEADER_INDEX_SIZE, output->entry_count * RDF_ENTRY_BYTES);
    append(output, output->index, output->entry_count * RDF_ENTRY_BYTES);
    write_at(output, header, sizeof header, 0);
}

/* ---- Legacy --------------------------------------------------------------------------------- */

/* Writes the header of the chunk that runs from `offset` to the end of the file. */
static void close_legacy_chunk(struct rmt_output *output, enum legacy_chunk_type type,
                               uint64_t offset)
{
    uint8_t header[LEGACY_CHUNK_BYTES] = {type};

    rmt_store16(header + LEGACY_CHUNK_MINOR, type == LEGACY_TOKENS ? RMT_STREAM_MINOR : 0);
    rmt_store16(header + LEGACY_CHUNK_MAJOR, RMT_STREAM_MAJOR);
    rmt_store32(header + LEGACY_CHUNK_SIZE, output->end - offset);
    write_at(output, header, sizeof header, offset);
}

static void close_legacy_stream(struct rmt_output *output)
{
    if (output->stream_offset)
        close_legacy_chunk(output, LEGACY_TOKENS, output->stream_offset);
    output->stream_offset = 0;
}

/* Leaves room for a chunk's header, and returns where. */
static uint64_t open_legacy_chunk(struct rmt_output *output)
{
    close_legacy_stream(output);
    output->end += LEGACY_CHUNK_BYTES;
    return output->end - LEGACY_CHUNK_BYTES;
}

static void add_legacy_chunk(struct rmt_output *output, enum legacy_chunk_type type,
                             const void *body, size_t size, const char *text)
{
    uint64_t offset = open_legacy_chunk(output);

    append(output, body, size);
    append(output, text, strlen(text));
    close_legacy_chunk(output, type, offset);
}

static void begin_legacy(struct rmt_output *output, const uint8_t *adapter)
{
    const struct rmt_system *system = &output->options.system;

    output->end = LEGACY_HEADER_BYTES;
    add_legacy_chunk(output, LEGACY_ADAPTER, adapter, RMT_ADAPTER_BYTES, "");
    for (uint32_t heap = 0; heap < RMT_COUNT_OF(system->segments); heap++) {
        uint8_t body[LEGACY_SEGMENT_BYTES];

        rmt_store64(body, system->segments[heap].base);
        rmt_store64(body + 8, system->segments[heap].size);
        rmt_store32(body + 16, heap);
        rmt_store32(body + 20, heap);
        add_legacy_chunk(output, LEGACY_SEGMENT, body, sizeof body, "");
    }
}

static void add_legacy_tokens(struct rmt_output *output, const uint8_t *tokens, size_t size)
{
    if (!output->stream_offset) {
        uint8_t ids[LEGACY_TOKENS_BYTES] = {0};

        output->stream_offset = open_legacy_chunk(output);
        rmt_store32(ids, output->options.process_id);
        append(output, ids, sizeof ids);
    }
    append(output, tokens, size);
}

static void add_legacy_private(struct rmt_output *output, const struct rmt_chunk *chunk,
                               const void *header, const void *data, size_t size,
                               enum rmt_packing packing)
{
    uint8_t start[LEGACY_PRIVATE_BYTES] = LEGACY_PRIVATE_MAGIC;
    uint64_t offset = open_legacy_chunk(output);

    output->end += sizeof start;
    struct rmt_entry entry = append_chunk(output, chunk, header, data, size, packing);
    rmt_entry_store(start + LEGACY_PRIVATE_ENTRY, &entry);
    write_at(output, start, sizeof start, offset + LEGACY_CHUNK_BYTES);
    close_legacy_chunk(output, LEGACY_PRIVATE, offset);
}

static void add_legacy_snapshot(struct rmt_output *output, const char *name, uint64_t time)
{
    uint8_t body[LEGACY_SNAPSHOT_BYTES] = {0};

    rmt_store64(body, time);
    rmt_store32(body + 8, strlen(name));
    add_legacy_chunk(output, LEGACY_SNAPSHOT, body, sizeof body, name);
}

static void end_legacy(struct rmt_output *output)
{
    uint8_t header[LEGACY_HEADER_BYTES] = LEGACY_MAGIC;
    time_t date = (time_t)output->options.date;
    struct tm local;

    close_legacy_stream(output);
    rmt_store32(header + LEGACY_HEADER_MAJOR, 1);
    rmt_store32(header + LEGACY_HEADER_FIRST_CHUNK, LEGACY_HEADER_BYTES);
    if (date && localtime_r(&date, &local)) {
        const int fields[] = {local.tm_sec,  local.tm_min,  local.tm_hour,
                              local.tm_mday, local.tm_mon,  local.tm_year,
                              local.tm_wday, local.tm_yday, local.tm_isdst};

        for (size_t i = 0; i < RMT_COUNT_OF(fields); i++)
            rmt_store32(header + LEGACY_HEADER_DATE + 4 * i, fields[i]);
    }
    write_at(output, header, sizeof header, 0);
}

/* ---- Either --------------------------------------------------------------------------------- */

void rmt_output_begin(struct rmt_output *output)
{
    uint8_t adapter[RMT_ADAPTER_BYTES];

    rmt_adapter_store(adapter, &output->options.system.adapter);
    if (is_legacy(output))
        begin_legacy(output, adapter);
    else
        begin_rdf(output, adapter);
}

void rmt_output_tokens(struct rmt_output *output, const uint8_t *tokens, size_t size)
{
    if (is_legacy(output))
        add_legacy_tokens(output, tokens, size);
    else
        add_rdf_tokens(output, tokens, size);
}

void rmt_output_chunk(struct rmt_output *output, const struct rmt_chunk *chunk, const void *header,
                      const void *data, size_t size, enum rmt_packing packing)
{
    if (packing == RMT_PACK_COMPRESS)
        write_pending_tokens(output);
    if (is_legacy(output))
        add_legacy_private(output, chunk, header, data, size, packing);
    else
        add_rdf_chunk(output, chunk, header, data, size, packing);
}

void rmt_output_snapshot(struct rmt_output *output, const char *name, uint64_t time)
{
    if (is_legacy(output))
        add_legacy_snapshot(output, name, time);
    else
        add_rdf_snapshot(output, name, time);
}

/* The file's header goes last, so that an unfinished file is not taken for a capture. */
void rmt_output_end(struct rmt_output *output)
{
    if (is_legacy(output))
        end_legacy(output);
    else
        end_rdf(output);
}

void rmt_output_free(struct rmt_output *output)
{
    rmt_compressor_destroy(output->compressor);
    free(output->index);
}
