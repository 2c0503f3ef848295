/* One of our own .rmv files as a capture. Its RMT stream is not looked at. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trace/event/batch.h"
#include "trace/rmv/foreign.h"
#include "trace/rmv/snapshot_log.h"

struct rmv_capture {
    struct trace_capture capture;
    struct file *file;
    _Atomic(struct rmt_reader *) spare; /* For the next cursor, as opening one takes many reads. */
    size_t chunk_count;
    atomic_uint chunk_events[]; /* Of each chunk that a cursor has been through; else 0. */
};

struct chunk_cursor {
    struct rmv_capture *own;
    struct rmt_reader *reader;
    const char *name; /* Of the section's chunks. */
    size_t next_chunk;
    uint64_t offset; /* Of the chunk in `data`. */
    size_t at, size;
    uint32_t events; /* Before `at`. */
    uint8_t data[TRACE_RMV_CHUNK_BYTES];
};

static int refuse(struct error *error, int code, const struct rmt_chunk *chunk, const char *problem)
{
    struct rmt_error detail = {chunk->offset};

    snprintf(detail.message, sizeof detail.message, "chunk %s %s", chunk->name, problem);
    return trace_rmv_fail_read(error, -code, &detail);
}

/* A chunk is read whole, so that none of it is used before its checksum has passed. */
static int read_chunk(struct rmt_reader *reader, const struct rmt_chunk *chunk, void *data,
                      size_t capacity, struct error *error)
{
    const size_t index = chunk - rmt_reader_file(reader)->chunks;
    struct rmt_error detail;

    if (chunk->size > capacity)
        return refuse(error, EFBIG, chunk, "is too large");

    int64_t result = rmt_reader_open_chunk(reader, index, &detail);
    if (!result)
        result = rmt_reader_read_chunk(reader, data, capacity, &detail);
    return result < 0 ? trace_rmv_fail_read(error, (int)result, &detail) : 0;
}

static void close_cursor(void *handle)
{
    struct chunk_cursor *cursor = handle;
    struct rmt_reader *older = atomic_exchange(&cursor->own->spare, cursor->reader);

    rmt_reader_close(&older);
    free(cursor);
}

static void *open_cursor(struct trace_capture *capture, enum trace_section section,
                         struct error *error)
{
    struct chunk_cursor *cursor = malloc(sizeof *cursor);

    if (!cursor) {
        error_set_memory(error);
        return NULL;
    }
    memset(cursor, 0, offsetof(struct chunk_cursor, data));
    cursor->name = trace_rmv_section_name(section);
    cursor->own = (struct rmv_capture *)capture;
    cursor->reader = atomic_exchange(&cursor->own->spare, NULL);
    if (cursor->reader || !trace_rmv_open_reader(&cursor->reader, cursor->own->file, error))
        return cursor;
    free(cursor);
    return NULL;
}

static int next_batch(void *handle, struct trace_batch_view *batch, struct error *error)
{
    struct chunk_cursor *cursor = handle;
    const struct rmt_file *file = rmt_reader_file(cursor->reader);
    struct trace_batch_header header = {0};

    for (; cursor->at == cursor->size; cursor->next_chunk++) {
        if (cursor->next_chunk == file->chunk_count)
            return 0;

        const struct rmt_chunk *chunk = &file->chunks[cursor->next_chunk];
        if (strcmp(chunk->name, cursor->name) != 0)
            continue;
        if (read_chunk(cursor->reader, chunk, cursor->data, sizeof cursor->data, error))
            return -1;
        cursor->at = cursor->events = 0;
        cursor->size = chunk->size;
        cursor->offset = chunk->offset;
    }

    size_t left = cursor->size - cursor->at;
    if (left >= sizeof header)
        memcpy(&header, cursor->data + cursor->at, sizeof header);
    if (header.size < sizeof header || header.size > TRACE_BATCH_MAX || header.size > left)
        return refuse(error, EBADMSG, &file->chunks[cursor->next_chunk - 1],
                      "holds a batch of the wrong size");
    *batch = (struct trace_batch_view){cursor->data + cursor->at, header.size, cursor->offset};
    cursor->at += header.size;
    cursor->events += header.events;
    if (cursor->at == cursor->size && cursor->next_chunk <= cursor->own->chunk_count)
        cursor->own->chunk_events[cursor->next_chunk - 1] = cursor->events;
    return 1;
}

static uint64_t skip(void *handle, uint64_t events)
{
    struct chunk_cursor *cursor = handle;
    const struct rmt_file *file = rmt_reader_file(cursor->reader);
    uint64_t skipped = 0;

    for (; cursor->next_chunk < file->chunk_count && cursor->next_chunk < cursor->own->chunk_count;
         cursor->next_chunk++) {
        const uint32_t in_chunk = cursor->own->chunk_events[cursor->next_chunk];
        if (strcmp(file->chunks[cursor->next_chunk].name, cursor->name) != 0)
            continue;
        if (!in_chunk || in_chunk > events - skipped)
            break;
        skipped += in_chunk;
    }
    return skipped;
}

static void destroy(struct trace_capture *capture)
{
    struct rmv_capture *own = (struct rmv_capture *)capture;
    struct rmt_reader *spare = own->spare;

    rmt_reader_close(&spare);
    file_close(&own->file);
    free(capture);
}

static const struct trace_source source = {open_cursor, next_batch, close_cursor, destroy,
                                           .skip = skip};

/* The last chunk whose name starts with `prefix`, or NULL. */
static const struct rmt_chunk *find_chunk(const struct rmt_file *file, const char *prefix)
{
    for (size_t i = file->chunk_count; i-- > 0;) {
        if (!strncmp(file->chunks[i].name, prefix, strlen(prefix)))
            return &file->chunks[i];
    }
    return NULL;
}

static uint64_t total_size(const struct rmt_file *file, const char *name)
{
    uint64_t total = 0;

    for (size_t i = 0; i < file->chunk_count; i++) {
        if (!strcmp(file->chunks[i].name, name) &&
            __builtin_add_overflow(total, file->chunks[i].size, &total))
            return UINT64_MAX;
    }
    return total;
}

static int check_info(const struct rmt_file *file, const struct rmt_chunk *chunk,
                      const struct trace_rmv_info *info, struct error *error)
{
    const struct trace_extent *extent = &info->extent;
    bool whole = total_size(file, TRACE_RMV_SYMBOLS) == info->symbols_bytes;

    for (enum trace_section section = 0; section < TRACE_SECTION_COUNT; section++) {
        uint64_t size = total_size(file, trace_rmv_section_name(section));

        if (size > TRACE_RMV_EVENT_BYTES)
            return refuse(error, EFBIG, chunk, "goes with more than 64 GiB of events");
        whole &= size == info->section_bytes[section];
    }
    if (!whole)
        return refuse(error, EBADMSG, chunk, "lists other chunks than the file has");
    if (info->symbols_bytes > TRACE_RMV_SYMBOLS_BYTES)
        return refuse(error, EFBIG, chunk, "goes with more than 256 MiB of symbols");
    if (extent->first_position > extent->end_position)
        return refuse(error, EBADMSG, chunk, "has the capture end before it starts");
    return 0;
}

static int load_symbols(struct trace_capture *capture, struct rmt_reader *reader, size_t size,
                        struct error *error)
{
    if (!size)
        return 0;
    if (!(capture->symbols = calloc(1, size)))
        return error_set_memory(error);
    capture->symbols_size = size;
    return read_chunk(reader, find_chunk(rmt_reader_file(reader), TRACE_RMV_SYMBOLS),
                      capture->symbols, size, error);
}

/* The first release's files have no log, and keep their snapshots as recorded. */
static int load_edits(struct trace_capture *capture, struct rmt_reader *reader, struct error *error)
{
    const struct rmt_file *file = rmt_reader_file(reader);
    const struct rmt_chunk *chunk = find_chunk(file, TRACE_RMV_SNAPSHOTS);
    struct trace_snapshot_log *log;

    if (!chunk)
        return 0;
    if (chunk->size < sizeof log->start_time)
        return refuse(error, EBADMSG, chunk, "is too short");
    if (!(log = malloc(sizeof *log)))
        return error_set_memory(error);

    const size_t count = (chunk->size - sizeof log->start_time) / sizeof *log->rows;
    int result = read_chunk(reader, chunk, log, sizeof *log, error);
    if (!result &&
        !trace_snapshot_log_compare(log, count, file, capture->extent.end_time, &capture->edits))
        result = error_set_memory(error);
    free(log);
    return result;
}

static int load(struct trace_capture *capture, struct rmt_reader *reader, struct error *error)
{
    const struct rmt_file *file = rmt_reader_file(reader);
    const struct rmt_chunk *chunk = find_chunk(file, TRACE_RMV_INFO);

    if (!chunk)
        return refuse(error, EBADMSG, find_chunk(file, TRACE_RMV_PREFIX),
                      "has no " TRACE_RMV_INFO " beside it");
    if (chunk->version != TRACE_RMV_VERSION)
        return error_set(error, ENOTSUP,
                         "the chunk at offset %" PRIu64 " is in version %" PRIu32
                         " of the format, and this vkrmv reads version %d",
                         chunk->offset, chunk->version, TRACE_RMV_VERSION);
    if (chunk->size < offsetof(struct trace_rmv_info, identity))
        return refuse(error, EBADMSG, chunk, "is too short");

    /* An earlier release's chunk is shorter, and a later one's may be longer. */
    const size_t room = sizeof(struct trace_rmv_info) +
                        (chunk->size <= TRACE_RMV_CHUNK_BYTES ? (size_t)chunk->size : 0);
    struct trace_rmv_info *info = calloc(1, room);
    if (!info)
        return error_set_memory(error);

    bool failed = read_chunk(reader, chunk, info, room, error) ||
                  check_info(file, chunk, info, error) ||
                  load_symbols(capture, reader, info->symbols_bytes, error);
    if (!failed) {
        capture->info = (struct trace_info){info->id, info->process, info->gpu, info->identity};
        capture->extent = info->extent;
        capture->plain_hint = info->plain_hint;
        capture->short_timeline = info->short_timeline;
        trace_info_clean(&capture->info);
    }
    free(info);
    return failed ? -1 : load_edits(capture, reader, error);
}

/* On success, takes over the reader too. */
static int open_own(struct trace_capture **out, struct file *file, struct rmt_reader **reader,
                    struct error *error)
{
    const size_t chunks = rmt_reader_file(*reader)->chunk_count;
    struct rmv_capture *own = calloc(1, sizeof *own + chunks * sizeof *own->chunk_events);

    if (!own)
        return error_set_memory(error);
    own->chunk_count = chunks;
    own->capture.source = &source;
    own->capture.origin = TRACE_FROM_RMV;
    *out = &own->capture;
    if (load(&own->capture, *reader, error)) {
        trace_capture_close(out);
        return -1;
    }
    own->file = file;
    own->spare = *reader;
    *reader = NULL;
    return 0;
}

int trace_rmv_open(struct trace_capture **out, struct file *file, struct error *error)
{
    struct rmt_reader *reader = NULL;
    int result = trace_rmv_open_reader(&reader, file, error);

    *out = NULL;
    if (!result && find_chunk(rmt_reader_file(reader), TRACE_RMV_PREFIX))
        result = open_own(out, file, &reader, error);
    else if (!result)
        result = trace_foreign_open(out, file, reader, error);
    rmt_reader_close(&reader);
    if (result)
        file_close(&file);
    return result;
}
