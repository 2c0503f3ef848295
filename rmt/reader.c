/* The reader's interface, and the merging of streams. */
#include <errno.h>
#include <inttypes.h>

#include "rmt/bytes.h"
#include "rmt/codec.h"
#include "rmt/contents.h"
#include "rmt/file.h"

#define BUFFER_BYTES (64u << 10)
/* The decompression windows of all streams together stay within 256 MiB. */
#define ALL_WINDOWS_LOG 28
#define ONE_WINDOW_LOG 25
#define MAX_TIME (UINT64_C(1) << 62)

/* A stream, stopped at its next token. */
struct track {
    const struct rmt_entries *parts;
    size_t next_part;
    struct rmt_cursor cursor;
    unsigned version;

    uint8_t *buffer; /* `capacity` bytes, and RMT_TOKEN_REACH more. */
    size_t capacity, at, filled;
    uint64_t position; /* Of that token in the stream. */
    size_t size;       /* Of that token. 0 at the end. */
    uint64_t time;     /* Of that token, absolute. */
};

struct rmt_reader {
    struct rmt_input input;
    struct rmt_path *path;
    struct rmt_contents contents;
    struct rmt_cursor chunk;

    struct track *tracks;
    struct track *queue[RMT_MAX_STREAMS]; /* Those with tokens left. The next one is last. */
    size_t queued;
    bool taken; /* The last track's token has been given out, and must stay where it is. */
    uint64_t start;
    int failure;
    struct rmt_error failure_detail;
    struct rmt_pool_sizes pool;
};

static int report(const struct rmt_input *input, int result, struct rmt_error *error)
{
    if (result < 0 && error)
        *error = input->error;
    return result;
}

/* ---- One stream ----------------------------------------------------------------------------- */

static int damaged(struct rmt_reader *reader, const struct track *track, const char *problem)
{
    const struct rmt_entry *part = track->parts->items;
    uint64_t within = track->position;

    while (within >= part->size && part + 1 < track->parts->items + track->parts->count)
        within -= part++->size;
    return rmt_input_fail(&reader->input, -EBADMSG, part->offset + (part->compression ? 0 : within),
                          "%s (byte %" PRIu64 " of stream %td)", problem, track->position,
                          track - reader->tracks);
}

/* Buffers `wanted` bytes from the next token on, or all that the stream has left. */
static int refill(struct rmt_reader *reader, struct track *track, size_t wanted)
{
    if (wanted > track->capacity) {
        size_t capacity = rmt_max(wanted, BUFFER_BYTES);
        uint8_t *buffer = realloc(track->buffer, capacity + RMT_TOKEN_REACH);

        if (!buffer)
            return rmt_input_no_memory(&reader->input);
        track->buffer = buffer;
        track->capacity = capacity;
    }
    track->filled -= track->at;
    memmove(track->buffer, track->buffer + track->at, track->filled);
    track->at = 0;

    while (track->filled < wanted &&
           (track->cursor.left || track->next_part < track->parts->count)) {
        size_t size = rmt_min(track->cursor.left, track->capacity - track->filled);
        int error = size ? rmt_cursor_read(&track->cursor, &reader->input,
                                           track->buffer + track->filled, size)
                         : rmt_cursor_open(&track->cursor, &reader->input,
                                           &track->parts->items[track->next_part++]);
        if (error)
            return error;
        track->filled += size;
    }
    memset(track->buffer + track->filled, 0, RMT_TOKEN_REACH);
    return 0;
}

/* Moves to the following token, and finds its size and time. */
static inline int step(struct rmt_reader *reader, struct track *track)
{
    int error;

    track->at += track->size;
    track->position += track->size;
    track->size = 0;
    if (track->filled - track->at < RMT_TOKEN_REACH &&
        (error = refill(reader, track, RMT_TOKEN_REACH)))
        return error;
    if (track->at == track->filled)
        return 0;

    size_t size = rmt_token_size(track->buffer + track->at, track->version);
    if (!size)
        return damaged(reader, track, "unknown type of token or resource");
    if (size > track->filled - track->at) {
        if ((error = refill(reader, track, size)))
            return error;
        if (size > track->filled)
            return damaged(reader, track, "a token runs past the end of its stream");
    }
    track->size = size;
    track->time = rmt_token_time(track->buffer + track->at, track->time);
    if (track->time < reader->start || track->time > MAX_TIME)
        return damaged(reader, track, "a token's time lies outside the capture");
    return 0;
}

/* ---- All streams ---------------------------------------------------------------------------- */

/* Moves the last track of the queue to its place. Of equal times RMV takes the one it read last. */
static inline void requeue(struct rmt_reader *reader)
{
    struct track **slot = &reader->queue[reader->queued - 1], *track = *slot;

    for (; slot > reader->queue && slot[-1]->time < track->time; slot--)
        slot[0] = slot[-1];
    *slot = track;
}

static int start_tracks(struct rmt_reader *reader)
{
    struct rmt_file *file = &reader->contents.file;

    reader->queued = reader->start = 0;
    reader->taken = false;
    for (struct track *track = reader->tracks; track < reader->tracks + file->stream_count;
         track++) {
        track->next_part = track->at = track->filled = track->size = 0;
        track->cursor.left = track->position = track->time = 0;

        int error = step(reader, track);
        if (error)
            return error;
        if ((track->buffer[0] & 15) != RMT_TOKEN_TIMESTAMP)
            return damaged(reader, track, "a stream does not start with a timestamp");
        reader->queue[reader->queued++] = track;
        requeue(reader);
    }
    file->frequency = rmt_load32(reader->tracks[0].buffer + 8);
    reader->start = reader->queue[reader->queued - 1]->time;
    return 0;
}

static inline int take(struct rmt_reader *reader, struct rmt_token *token)
{
    if (reader->taken) {
        struct track *track = reader->queue[reader->queued - 1];
        int error = step(reader, track);

        if (error)
            return error;
        if (track->size)
            requeue(reader);
        else
            reader->queued--;
    }
    reader->taken = reader->queued > 0;
    if (!reader->taken)
        return 0;

    const struct track *track = reader->queue[reader->queued - 1];
    token->time = track->time - reader->start;
    token->stream = track - reader->tracks;
    if (!rmt_decode(token, track->buffer + track->at, track->version, &reader->pool))
        return damaged(reader, track, "userdata is too short for its kind");
    return 1;
}

/* Keeps a failure of the streams apart from those of private chunks, so that it can repeat. */
static int remember(struct rmt_reader *reader, int result, struct rmt_error *error)
{
    reader->failure = result;
    reader->failure_detail = reader->input.error;
    return report(&reader->input, result, error);
}

int rmt_reader_next(struct rmt_reader *reader, struct rmt_token *token, struct rmt_error *error)
{
    if (reader->failure) {
        reader->input.error = reader->failure_detail;
        return report(&reader->input, reader->failure, error);
    }

    int result = take(reader, token);
    return result < 0 ? remember(reader, result, error) : result;
}

int rmt_reader_rewind(struct rmt_reader *reader, struct rmt_error *error)
{
    return remember(reader, start_tracks(reader), error);
}

/* ---- Private chunks ------------------------------------------------------------------------- */

static const struct rmt_entry *private_entry(struct rmt_reader *reader, size_t index)
{
    if (index < reader->contents.private_entries.count)
        return &reader->contents.private_entries.items[index];
    rmt_input_fail(&reader->input, -EINVAL, 0, "there is no private chunk %zu", index);
    return NULL;
}

int rmt_reader_chunk_header(struct rmt_reader *reader, size_t index, void *header,
                            struct rmt_error *error)
{
    const struct rmt_entry *entry = private_entry(reader, index);
    int result = entry ? rmt_input_read(&reader->input, header, entry->header_size,
                                        entry->header_offset, "a chunk")
                       : -EINVAL;

    return report(&reader->input, result, error);
}

int rmt_reader_open_chunk(struct rmt_reader *reader, size_t index, struct rmt_error *error)
{
    const struct rmt_entry *entry = private_entry(reader, index);
    int result = entry ? rmt_cursor_open(&reader->chunk, &reader->input, entry) : -EINVAL;

    return report(&reader->input, result, error);
}

int64_t rmt_reader_read_chunk(struct rmt_reader *reader, void *data, size_t size,
                              struct rmt_error *error)
{
    size = rmt_min(size, reader->chunk.left);

    int result = size ? rmt_cursor_read(&reader->chunk, &reader->input, data, size) : 0;
    if (!result)
        return (int64_t)size;
    reader->chunk.left = 0;
    return report(&reader->input, result, error);
}

/* ---- Opening and closing -------------------------------------------------------------------- */

static int load(struct rmt_reader *reader)
{
    struct rmt_contents *contents = &reader->contents;
    int error = rmt_contents_load(contents, &reader->input);
    size_t count = contents->file.stream_count;
    int window_log = ALL_WINDOWS_LOG;

    if (error)
        return error;
    if (!(reader->tracks = calloc(count, sizeof *reader->tracks)))
        return rmt_input_no_memory(&reader->input);
    for (size_t share = 1; share < count; share *= 2)
        window_log--;
    for (size_t i = 0; i < count; i++) {
        reader->tracks[i].parts = &contents->parts[i];
        reader->tracks[i].version = contents->streams[i].major * 10u + contents->streams[i].minor;
        reader->tracks[i].cursor.window_log = (int)rmt_min(window_log, ONE_WINDOW_LOG);
    }

    if ((error = start_tracks(reader)))
        return error;
    for (size_t i = 0; i < contents->file.snapshot_count; i++)
        contents->snapshots[i].time -= rmt_min(contents->snapshots[i].time, reader->start);
    return 0;
}

static int report_errno(int code, struct rmt_error *error)
{
    struct rmt_input input;

    return report(&input, rmt_input_fail(&input, code, 0, "%s", strerror(-code)), error);
}

int rmt_reader_open(struct rmt_reader **out, const struct rmt_io *io, uint64_t size,
                    struct rmt_error *error)
{
    struct rmt_reader *reader = io->read ? calloc(1, sizeof *reader) : NULL;

    *out = NULL;
    if (!reader)
        return report_errno(io->read ? -ENOMEM : -EINVAL, error);
    reader->input = (struct rmt_input){*io, size};

    int result = report(&reader->input, load(reader), error);
    if (result)
        rmt_reader_close(&reader);
    *out = reader;
    return result;
}

int rmt_reader_open_path(struct rmt_reader **out, const char *path, struct rmt_error *error)
{
    struct rmt_path *file;
    uint64_t size;
    int result = rmt_path_open(&file, path, &size);

    *out = NULL;
    if (result)
        return report_errno(result, error);

    struct rmt_io io = rmt_path_io(file);
    result = rmt_reader_open(out, &io, size, error);
    if (*out)
        (*out)->path = file;
    else
        rmt_path_close(file);
    return result;
}

const struct rmt_file *rmt_reader_file(const struct rmt_reader *reader)
{
    return &reader->contents.file;
}

void rmt_reader_close(struct rmt_reader **handle)
{
    struct rmt_reader *reader = *handle;

    if (!reader)
        return;
    for (size_t i = 0; reader->tracks && i < reader->contents.file.stream_count; i++) {
        rmt_cursor_free(&reader->tracks[i].cursor);
        free(reader->tracks[i].buffer);
    }
    free(reader->tracks);
    rmt_cursor_free(&reader->chunk);
    rmt_contents_free(&reader->contents);
    rmt_path_close(reader->path);
    free(reader);
    *handle = NULL;
}
