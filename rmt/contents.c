#include "rmt/contents.h"

#include <errno.h>
#include <inttypes.h>

#include "rmt/bytes.h"

#define DAMAGED(load, offset, ...) rmt_input_fail((load)->input, -EBADMSG, offset, __VA_ARGS__)
#define TOO_BIG(load, offset, ...) rmt_input_fail((load)->input, -EFBIG, offset, __VA_ARGS__)

struct load {
    struct rmt_contents *contents;
    struct rmt_input *input;
    struct rmt_cursor cursor;
    size_t segment_count;
    bool has_adapter;
    struct rmt_entries snapshots; /* RDF only, like the next. */
    struct rmt_entry snapshot_index;
};

/* ---- What both containers hold -------------------------------------------------------------- */

static int add_entry(struct load *load, struct rmt_entries *entries, const struct rmt_entry *entry)
{
    struct rmt_entry *items = rmt_grow(entries->items, entries->count, sizeof *items);

    if (!items)
        return rmt_input_no_memory(load->input);
    entries->items = items;
    items[entries->count++] = *entry;
    return 0;
}

/* Checks an entry, found at `offset`, whose chunk must lie from `start` to `end`. */
static int check_entry(struct load *load, const struct rmt_entry *entry, uint64_t offset,
                       uint64_t start, uint64_t end)
{
    if (entry->header_offset < start || entry->header_offset > end ||
        entry->header_size > end - entry->header_offset || entry->offset < start ||
        entry->offset > end || entry->stored_size > end - entry->offset)
        return DAMAGED(load, offset, "chunk %s lies outside the file", entry->name);
    if (entry->compression > 1)
        return DAMAGED(load, offset, "chunk %s has unknown compression %u", entry->name,
                       entry->compression);
    return 0;
}

static int add_private(struct load *load, const struct rmt_entry *entry)
{
    struct rmt_contents *contents = load->contents;

    /* Not one that this library wrote, so it is skipped as RMV would. */
    if (entry->header_size > RMT_MAX_CHUNK_HEADER_BYTES)
        return 0;

    struct rmt_chunk *chunk = rmt_grow(contents->chunks, contents->file.chunk_count, sizeof *chunk);
    if (!chunk)
        return rmt_input_no_memory(load->input);
    contents->file.chunks = contents->chunks = chunk;
    chunk += contents->file.chunk_count++;
    *chunk = (struct rmt_chunk){"", entry->version, entry->header_size, entry->size, entry->offset};
    memcpy(chunk->name, entry->name, sizeof entry->name);
    return add_entry(load, &contents->private_entries, entry);
}

static int add_tokens(struct load *load, uint32_t number, struct rmt_stream stream,
                      const struct rmt_entry *entry)
{
    struct rmt_contents *contents = load->contents;

    if (number >= RMT_MAX_STREAMS)
        return TOO_BIG(load, entry->header_offset, "more than %u streams", RMT_MAX_STREAMS);
    if (entry->size > RMT_MAX_TOKEN_BYTES - contents->token_bytes)
        return TOO_BIG(load, entry->header_offset, "more than %" PRIu64 " bytes of tokens",
                       RMT_MAX_TOKEN_BYTES);

    if (!contents->parts[number].count)
        contents->streams[number] = stream;
    contents->streams[number].size += entry->size;
    contents->token_bytes += entry->size;
    contents->file.stream_count = rmt_max(contents->file.stream_count, number + 1);
    return add_entry(load, &contents->parts[number], entry);
}

/* RMV takes segments by position, whatever heap they claim to be. */
static void add_segment(struct load *load, const uint8_t *base_and_size)
{
    struct rmt_system *system = &load->contents->file.system;

    if (load->segment_count < RMT_COUNT_OF(system->segments))
        system->segments[load->segment_count] =
            (struct rmt_segment){rmt_load64(base_and_size), rmt_load64(base_and_size + 8)};
    load->segment_count++;
}

static int add_snapshot(struct load *load, uint64_t offset, const void *name, size_t size,
                        uint64_t time)
{
    struct rmt_contents *contents = load->contents;

    if (contents->file.snapshot_count == RMT_MAX_SNAPSHOTS)
        return TOO_BIG(load, offset, "more than %u snapshots", RMT_MAX_SNAPSHOTS);

    size_t capacity = rmt_min(3 * size, RMT_MAX_NAME_BYTES) + 1;
    char *copy = malloc(capacity);
    if (!copy)
        return rmt_input_no_memory(load->input);
    rmt_copy_text(copy, capacity, name, size);
    contents->snapshots[contents->file.snapshot_count++] = (struct rmt_snapshot){copy, time};
    return 0;
}

/* ---- RDF ------------------------------------------------------------------------------------ */

/* Reads a whole chunk of `least` to `most` bytes. */
static int read_whole(struct load *load, const struct rmt_entry *entry, void *data, size_t least,
                      size_t most)
{
    if (entry->size < least || entry->size > most)
        return DAMAGED(load, entry->offset, "chunk %s has the wrong size, %" PRIu64 " bytes",
                       entry->name, entry->size);

    int error = rmt_cursor_open(&load->cursor, load->input, entry);
    return error ? error : rmt_cursor_read(&load->cursor, load->input, data, entry->size);
}

static int load_rdf_system_info(struct load *load, const struct rmt_entry *entry)
{
    if (entry->size > RMT_MAX_SYSTEM_INFO_BYTES)
        return TOO_BIG(load, entry->offset, "more than %u bytes of " RDF_SYSTEM_INFO,
                       RMT_MAX_SYSTEM_INFO_BYTES);

    char *text = malloc(entry->size + 1);
    if (!text)
        return rmt_input_no_memory(load->input);

    int error = read_whole(load, entry, text, 0, entry->size);
    const char *bad =
        error ? NULL : rmt_system_info_load(&load->contents->file.system, text, entry->size);
    if (bad)
        error = DAMAGED(load, entry->offset + (entry->compression ? 0 : bad - text),
                        "chunk " RDF_SYSTEM_INFO " is not valid JSON");
    free(text);
    load->has_adapter = true;
    return error;
}

static int load_rdf_segments(struct load *load, const struct rmt_entry *entry)
{
    uint8_t data[RDF_MAX_SEGMENTS * RDF_SEGMENT_BYTES] = {0};

    if (load->segment_count)
        return DAMAGED(load, entry->offset, "a second " RDF_SEGMENTS " chunk");

    int error = read_whole(load, entry, data, RDF_SEGMENT_BYTES, sizeof data);
    for (size_t at = 0; !error && at + RDF_SEGMENT_BYTES <= entry->size; at += RDF_SEGMENT_BYTES)
        add_segment(load, data + at + RDF_SEGMENT_BASE);
    return error;
}

static int load_rdf_tokens(struct load *load, const struct rmt_entry *entry)
{
    uint8_t header[RDF_TOKENS_HEADER_BYTES];

    if (entry->header_size < sizeof header)
        return DAMAGED(load, entry->header_offset, "chunk " RDF_TOKENS " has too short a header");

    int error = rmt_input_read(load->input, header, sizeof header, entry->header_offset, "a chunk");
    if (error || !rmt_load64(header + RDF_TOKENS_SIZE))
        return error;

    struct rmt_stream stream = {rmt_load32(header), rmt_load16(header + RDF_TOKENS_MAJOR),
                                rmt_load16(header + RDF_TOKENS_MINOR)};
    return add_tokens(load, rmt_load32(header + RDF_TOKENS_STREAM), stream, entry);
}

static int load_rdf_snapshot(struct load *load, const struct rmt_entry *entry)
{
    uint8_t data[RDF_SNAPSHOT_BYTES] = {0};
    int error = read_whole(load, entry, data, sizeof data, sizeof data);

    return error ? error
                 : add_snapshot(load, entry->offset, data, RDF_SNAPSHOT_TIME,
                                rmt_load64(data + RDF_SNAPSHOT_TIME));
}

/* Loads the snapshots that RMV's last index lists, or all if it has never written one. */
static int load_rdf_snapshots(struct load *load)
{
    const struct rmt_entry *index = &load->snapshot_index;
    uint8_t positions[2 * RMT_MAX_SNAPSHOTS] = {0};
    bool listed = index->name[0];
    size_t count = listed ? index->size / 2 : load->snapshots.count;
    int error = listed ? read_whole(load, index, positions, 0, sizeof positions) : 0;

    for (size_t i = 0; !error && i < count; i++) {
        size_t position = listed ? rmt_load16(positions + 2 * i) : i;

        if (position < load->snapshots.count)
            error = load_rdf_snapshot(load, &load->snapshots.items[position]);
    }
    return error;
}

static int load_rdf_entry(struct load *load, const uint8_t *bytes, uint64_t offset)
{
    struct rmt_entry entry;
    int error;

    rmt_entry_load(&entry, bytes);
    if ((error = check_entry(load, &entry, offset, 0, load->input->size)))
        return error;

    if (!strcmp(entry.name, RDF_TOKENS))
        return load_rdf_tokens(load, &entry);
    if (!strcmp(entry.name, RDF_SYSTEM_INFO) && !load->has_adapter)
        return load_rdf_system_info(load, &entry);
    if (!strcmp(entry.name, RDF_SEGMENTS))
        return load_rdf_segments(load, &entry);
    if (!strcmp(entry.name, RDF_SNAPSHOT))
        return add_entry(load, &load->snapshots, &entry);
    if (!strcmp(entry.name, RDF_SNAPSHOT_INDEX))
        load->snapshot_index = entry;
    return rmt_is_standard_chunk(entry.name) ? 0 : add_private(load, &entry);
}

static int load_rdf_index(struct load *load, uint64_t index, uint64_t size)
{
    uint8_t part[64 * RDF_ENTRY_BYTES];
    int error = 0;

    for (uint64_t at = 0; !error && at < size; at += RDF_ENTRY_BYTES) {
        if (at % sizeof part == 0)
            error = rmt_input_read(load->input, part, rmt_min(size - at, sizeof part), index + at,
                                   "the index");
        if (!error)
            error = load_rdf_entry(load, part + at % sizeof part, index + at);
    }
    return error;
}

static int load_rdf(struct load *load)
{
    uint8_t header[RDF_HEADER_BYTES];
    int error = rmt_input_read(load->input, header, sizeof header, 0, "its header");

    if (error)
        return error;

    uint32_t version = rmt_load32(header + RDF_HEADER_VERSION);
    uint64_t index = rmt_load64(header + RDF_HEADER_INDEX);
    uint64_t size = rmt_load64(header + RDF_HEADER_INDEX_SIZE);
    if (version != RDF_VERSION)
        return DAMAGED(load, RDF_HEADER_VERSION, "unknown RDF version %" PRIu32, version);
    if (size % RDF_ENTRY_BYTES)
        return DAMAGED(load, RDF_HEADER_INDEX_SIZE, "the index is not a whole number of entries");
    if (!rmt_input_holds(load->input, index, size))
        return DAMAGED(load, load->input->size,
                       "the file is cut short: its index should be %" PRIu64 " bytes at %" PRIu64,
                       size, index);
    if (size / RDF_ENTRY_BYTES > RMT_MAX_CHUNKS)
        return TOO_BIG(load, index, "more than %u chunks", RMT_MAX_CHUNKS);

    if ((error = load_rdf_index(load, index, size)))
        return error;
    if (!load->has_adapter || !load->segment_count)
        return DAMAGED(load, index, "no %s chunk, so this RDF file is not a memory capture",
                       load->has_adapter ? RDF_SEGMENTS : RDF_SYSTEM_INFO);
    return load_rdf_snapshots(load);
}

/* ---- Legacy --------------------------------------------------------------------------------- */

/* The start of a chunk: as much as any type needs, or as the chunk has. */
struct legacy_chunk {
    uint64_t offset, size; /* Of the body. */
    uint8_t header[LEGACY_CHUNK_BYTES];
    uint8_t body[LEGACY_SNAPSHOT_BYTES + RMT_MAX_NAME_BYTES];
};

static int load_legacy_tokens(struct load *load, const struct legacy_chunk *chunk)
{
    struct rmt_stream stream = {rmt_load32(chunk->body),
                                rmt_load16(chunk->header + LEGACY_CHUNK_MAJOR),
                                rmt_load16(chunk->header + LEGACY_CHUNK_MINOR)};
    struct rmt_entry entry = {
        .name = RDF_TOKENS,
        .header_offset = chunk->offset,
        .offset = chunk->offset + LEGACY_TOKENS_BYTES,
        .stored_size = chunk->size - LEGACY_TOKENS_BYTES,
        .size = chunk->size - LEGACY_TOKENS_BYTES,
    };

    return entry.size ? add_tokens(load, load->contents->file.stream_count, stream, &entry) : 0;
}

static int load_legacy_snapshot(struct load *load, const struct legacy_chunk *chunk)
{
    uint32_t length = rmt_load32(chunk->body + 8);

    if (length > chunk->size - LEGACY_SNAPSHOT_BYTES)
        return DAMAGED(load, chunk->offset + 8, "a snapshot's name is longer than its chunk");
    return !length ? 0
                   : add_snapshot(load, chunk->offset, chunk->body + LEGACY_SNAPSHOT_BYTES,
                                  rmt_min(length, RMT_MAX_NAME_BYTES), rmt_load64(chunk->body));
}

static int load_legacy_private(struct load *load, const struct legacy_chunk *chunk)
{
    struct rmt_entry entry;

    /* Another producer may have picked the same type. */
    if (chunk->size < LEGACY_PRIVATE_BYTES ||
        memcmp(chunk->body, LEGACY_PRIVATE_MAGIC, LEGACY_PRIVATE_ENTRY) != 0)
        return 0;
    rmt_entry_load(&entry, chunk->body + LEGACY_PRIVATE_ENTRY);

    int error =
        check_entry(load, &entry, chunk->offset, chunk->offset, chunk->offset + chunk->size);
    return error ? error : add_private(load, &entry);
}

static int load_legacy_chunk(struct load *load, struct legacy_chunk *chunk)
{
    static const uint8_t least[] = {
        [LEGACY_TOKENS] = LEGACY_TOKENS_BYTES,
        [LEGACY_SEGMENT] = LEGACY_SEGMENT_BYTES,
        [LEGACY_SNAPSHOT] = LEGACY_SNAPSHOT_BYTES,
        [LEGACY_ADAPTER] = RMT_ADAPTER_BYTES,
    };
    unsigned type = chunk->header[0];

    if (type < sizeof least && chunk->size < least[type])
        return DAMAGED(load, chunk->offset - LEGACY_CHUNK_BYTES, "a chunk of type %u is too short",
                       type);

    int error = rmt_input_read(load->input, chunk->body, rmt_min(chunk->size, sizeof chunk->body),
                               chunk->offset, "a chunk");
    if (error)
        return error;

    switch (type) {
    case LEGACY_TOKENS:
        return load_legacy_tokens(load, chunk);
    case LEGACY_SNAPSHOT:
        return load_legacy_snapshot(load, chunk);
    case LEGACY_PRIVATE:
        return load_legacy_private(load, chunk);
    case LEGACY_SEGMENT:
        add_segment(load, chunk->body);
        return 0;
    case LEGACY_ADAPTER:
        rmt_adapter_load(&load->contents->file.system.adapter, chunk->body);
        load->has_adapter = true;
        return 0;
    default:
        return 0;
    }
}

static int load_legacy(struct load *load)
{
    struct rmt_input *input = load->input;
    struct legacy_chunk chunk;
    int error = rmt_input_read(input, chunk.body, LEGACY_HEADER_BYTES, 0, "its header");

    if (error)
        return error;

    uint64_t offset = rmt_load32(chunk.body + LEGACY_HEADER_FIRST_CHUNK);
    if (offset < LEGACY_HEADER_BYTES || offset > input->size)
        return DAMAGED(load, LEGACY_HEADER_FIRST_CHUNK, "the first chunk lies outside the file");

    for (size_t count = 0; offset < input->size; count++) {
        if (count == RMT_MAX_CHUNKS)
            return TOO_BIG(load, offset, "more than %u chunks", RMT_MAX_CHUNKS);
        if ((error = rmt_input_read(input, chunk.header, sizeof chunk.header, offset, "a chunk")))
            return error;

        uint32_t size = rmt_load32(chunk.header + LEGACY_CHUNK_SIZE);
        if (size < LEGACY_CHUNK_BYTES || size > input->size - offset)
            return DAMAGED(load, offset, "a chunk claims %" PRIu32 " bytes, and %" PRIu64 " remain",
                           size, input->size - offset);
        chunk.offset = offset + LEGACY_CHUNK_BYTES;
        chunk.size = size - LEGACY_CHUNK_BYTES;
        if ((error = load_legacy_chunk(load, &chunk)))
            return error;
        offset += size;
    }
    return load->has_adapter ? 0 : DAMAGED(load, input->size, "no adapter chunk");
}

/* ---- Either --------------------------------------------------------------------------------- */

bool rmt_recognize(const void *start, size_t size)
{
    return (size >= strlen(RDF_MAGIC) && !memcmp(start, RDF_MAGIC, strlen(RDF_MAGIC))) ||
           (size >= strlen(LEGACY_MAGIC) && !memcmp(start, LEGACY_MAGIC, strlen(LEGACY_MAGIC)));
}

static int load_either(struct load *load)
{
    struct rmt_file *file = &load->contents->file;
    char magic[sizeof RDF_MAGIC - 1] = "";
    size_t size = rmt_min(sizeof magic, load->input->size);
    int error = rmt_input_read(load->input, magic, size, 0, "its header");

    if (error)
        return error;
    if (!rmt_recognize(magic, size))
        return DAMAGED(load, 0, size ? "not an .rmv file" : "the file is empty");

    file->container = magic[0] == RDF_MAGIC[0] ? RMT_CONTAINER_RDF : RMT_CONTAINER_LEGACY;
    if ((error = file->container == RMT_CONTAINER_RDF ? load_rdf(load) : load_legacy(load)))
        return error;
    for (size_t i = 0; i < rmt_max(file->stream_count, 1); i++) {
        if (!load->contents->streams[i].size)
            return DAMAGED(load, load->input->size, "the tokens of stream %zu are missing", i);
    }
    file->streams = load->contents->streams;
    file->snapshots = load->contents->snapshots;
    return 0;
}

int rmt_contents_load(struct rmt_contents *contents, struct rmt_input *input)
{
    struct load load = {contents, input};
    int error = load_either(&load);

    rmt_cursor_free(&load.cursor);
    free(load.snapshots.items);
    return error;
}

void rmt_contents_free(struct rmt_contents *contents)
{
    for (size_t i = 0; i < contents->file.stream_count; i++)
        free(contents->parts[i].items);
    for (size_t i = 0; i < contents->file.snapshot_count; i++)
        free((char *)contents->snapshots[i].name);
    free(contents->private_entries.items);
    free(contents->chunks);
}
