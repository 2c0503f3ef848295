#include "rmt/stream.h"

#include "rmt/bytes.h"

#define MAX_INLINE_DELTA 15
#define MAX_TIME_DELTA_BYTES 8
#define RESERVE_BYTES (MAX_TIME_DELTA_BYTES + RMT_TOKEN_REACH)

/* RMV reads a legacy stream through a buffer of this size, refilled at the first token that starts
 * in its last bytes. A token that is longer than those and crosses the end has its time added
 * twice, and makes RMV refill for every later token, so such a token is padded past the refill. */
#define WINDOW_BYTES 65536u
#define WINDOW_MARGIN 64u

static bool is_legacy(const struct rmt_stream_writer *stream)
{
    return stream->output->options.container == RMT_CONTAINER_LEGACY;
}

static void set_fast_end(struct rmt_stream_writer *stream)
{
    uint64_t room = rmt_min(stream->limit - stream->flushed, RMT_BATCH_BYTES);
    bool open = !stream->full && !stream->output->error && room > RESERVE_BYTES;

    stream->fast_end = stream->buffer + (open ? room - RESERVE_BYTES : 0);
}

/* Moves past a token that has been written at `at`. */
static inline void move_past(struct rmt_stream_writer *stream, size_t size)
{
    uint64_t position = rmt_stream_size(stream);

    if (position + WINDOW_MARGIN >= stream->window_end)
        stream->window_end = position + WINDOW_BYTES;
    stream->at += size;
}

/* ---- Names ---------------------------------------------------------------------------------- */

/* Of two names for one id at one time RMV keeps the first, so that one is marked as replaced. When
 * its token may have left the buffer, the second is given one unit later instead. */

static void clear_names(struct rmt_stream_writer *stream)
{
    stream->generation++;
    stream->name_count = 0;
    stream->lowest_name = UINT32_MAX;
    stream->highest_name = 0;
}

static void forget_names(struct rmt_stream_writer *stream)
{
    stream->lowest_forgotten = rmt_min(stream->lowest_forgotten, stream->lowest_name);
    stream->highest_forgotten = rmt_max(stream->highest_forgotten, stream->highest_name);
    clear_names(stream);
}

static void start_names(struct rmt_stream_writer *stream, uint64_t time)
{
    stream->names_time = time;
    stream->lowest_forgotten = UINT32_MAX;
    stream->highest_forgotten = 0;
    clear_names(stream);
}

/* Finds the slot for a name, and moves its time on if it must be later. */
static struct rmt_recent_name *claim_name(struct rmt_stream_writer *stream, uint32_t id,
                                          uint64_t *time)
{
    if (id >= stream->lowest_before_step && id <= stream->highest_before_step)
        stream->step = NULL;
    if (stream->name_count == RMT_NAME_SLOTS / 2)
        forget_names(stream);
    if (*time == stream->names_time && id >= stream->lowest_forgotten &&
        id <= stream->highest_forgotten)
        ++*time;
    if (*time != stream->names_time)
        start_names(stream, *time);

    for (uint32_t hash = id * 2654435761u >> 16;; hash++) {
        struct rmt_recent_name *slot = &stream->names[hash % RMT_NAME_SLOTS];

        if (slot->generation != stream->generation) {
            *slot = (struct rmt_recent_name){.id = id, .generation = stream->generation};
            stream->name_count++;
            stream->lowest_name = rmt_min(stream->lowest_name, id);
            stream->highest_name = rmt_max(stream->highest_name, id);
            return slot;
        }
        if (slot->id == id) {
            stream->buffer[slot->offset + 1] |= RMT_USERDATA_REPLACED;
            return slot;
        }
    }
}

/* ---- The buffer ----------------------------------------------------------------------------- */

void rmt_stream_begin(struct rmt_stream_writer *stream, struct rmt_output *output)
{
    stream->at = stream->buffer;
    stream->output = output;
    stream->limit = output->options.max_stream_bytes;
    set_fast_end(stream);
    start_names(stream, 0);
    rmt_stream_timestamp(stream, 0);
    rmt_stream_advance(stream, RMT_LEAD_IN_TICKS / RMT_UNIT_TICKS);
}

void rmt_stream_flush(struct rmt_stream_writer *stream)
{
    if (stream->at > stream->buffer)
        rmt_output_tokens(stream->output, stream->buffer, stream->at - stream->buffer);
    stream->flushed = rmt_stream_size(stream);
    stream->at = stream->buffer;
    stream->step = NULL;
    set_fast_end(stream);
    forget_names(stream);
}

void rmt_stream_close(struct rmt_stream_writer *stream)
{
    stream->full = true;
    set_fast_end(stream);
}

void rmt_stream_shrink(struct rmt_stream_writer *stream, uint64_t limit)
{
    stream->limit = rmt_min(stream->limit, limit);
    set_fast_end(stream);
}

bool rmt_stream_reserve_slow(struct rmt_stream_writer *stream, size_t extra)
{
    if (rmt_stream_size(stream) + RESERVE_BYTES + extra > stream->limit)
        rmt_stream_close(stream);
    else if (stream->at - stream->buffer + RESERVE_BYTES + extra > RMT_BATCH_BYTES)
        rmt_stream_flush(stream);
    return !stream->full && !stream->output->error;
}

/* ---- Tokens --------------------------------------------------------------------------------- */

void rmt_stream_advance(struct rmt_stream_writer *stream, uint64_t time)
{
    move_past(stream, rmt_encode_time_delta(stream->at, time - stream->now));
    stream->now = stream->earliest = time;
}

void rmt_stream_timestamp(struct rmt_stream_writer *stream, uint64_t time)
{
    uint32_t frequency = stream->output->options.clock_mhz * 1000000;

    move_past(stream, rmt_encode_timestamp(stream->at, time, frequency));
    stream->now = stream->earliest = time;
    stream->step = NULL;
}

void rmt_stream_step(struct rmt_stream_writer *stream, uint64_t time)
{
    if (stream->names_time != time)
        start_names(stream, time);
    forget_names(stream);
    stream->lowest_before_step = stream->lowest_forgotten;
    stream->highest_before_step = stream->highest_forgotten;
    start_names(stream, time + 1);

    if (time != stream->now)
        rmt_stream_advance(stream, time);
    stream->step = stream->at;
    stream->step_end = time + 1;
    rmt_stream_advance(stream, time + 1);
}

void rmt_stream_take_back_step(struct rmt_stream_writer *stream, uint64_t time)
{
    if (!stream->step || stream->step_end != time + 1 || stream->earliest != time + 1)
        return;
    stream->step[1] = 0; /* The one byte of its delta. */
    stream->now = stream->earliest = stream->names_time = time;
    stream->lowest_forgotten = rmt_min(stream->lowest_forgotten, stream->lowest_before_step);
    stream->highest_forgotten = rmt_max(stream->highest_forgotten, stream->highest_before_step);
}

/* Ends a token of `size` bytes by storing in it the time from the last token to `time`. */
static inline void finish_token(struct rmt_stream_writer *stream, size_t size, uint64_t time)
{
    stream->at[0] |= (time - stream->now) << 4;
    stream->now = stream->earliest = time;
    move_past(stream, size);
}

bool rmt_stream_put(struct rmt_stream_writer *stream, const struct rmt_token *token, uint64_t time)
{
    if (time != stream->now &&
        (time - stream->now > MAX_INLINE_DELTA || rmt_ignores_delta(token->type)))
        rmt_stream_advance(stream, time);

    size_t size = rmt_encode(stream->at, token, &stream->clamped);
    if (size)
        finish_token(stream, size, time);
    return size;
}

/* Moves the token at `at` to where RMV will have refilled its buffer, if it must be. */
static void pad_to_window(struct rmt_stream_writer *stream, size_t size)
{
    uint64_t position = rmt_stream_size(stream);

    if (position + WINDOW_MARGIN >= stream->window_end || position + size <= stream->window_end)
        return;

    size_t padding = stream->window_end - WINDOW_MARGIN - position;
    memmove(stream->at + padding, stream->at, size);
    memset(stream->at, RMT_PADDING_BYTE, padding);
    stream->at += padding;
}

bool rmt_stream_put_userdata(struct rmt_stream_writer *stream, struct rmt_userdata userdata,
                             uint64_t time)
{
    /* Padding is shorter than the token that it moves. */
    size_t extra = rmt_userdata_bound(&userdata) * (is_legacy(stream) ? 2 : 1);
    struct rmt_recent_name *slot = NULL;

    if (stream->fast_end - stream->at <= (ptrdiff_t)extra &&
        !rmt_stream_reserve_slow(stream, extra))
        return false;

    /* A delay that reaches back before the capture fails the load. */
    if (userdata.delay)
        stream->step = NULL;
    if (userdata.delay > time * RMT_UNIT_TICKS) {
        userdata.delay = time * RMT_UNIT_TICKS;
        stream->clamped++;
    }
    if (userdata.kind == RMT_USERDATA_NAME || (rmt_is_name(userdata.kind) && !userdata.delay))
        slot = claim_name(stream, userdata.id, &time);
    if (time - stream->now > MAX_INLINE_DELTA)
        rmt_stream_advance(stream, time);

    size_t size = rmt_encode_userdata(stream->at, &userdata, &stream->clamped);
    if (is_legacy(stream))
        pad_to_window(stream, size);
    if (slot)
        slot->offset = stream->at - stream->buffer;
    finish_token(stream, size, time);
    return true;
}
