/* The stream being written: its buffer and its clock. Times here are in units. */
#pragma once

#include "rmt/codec.h"
#include "rmt/output.h"

#define RMT_NAME_SLOTS 1024u

/* A name given at the current time, whose token is still in the buffer. */
struct rmt_recent_name {
    uint32_t id, offset;
    uint32_t generation; /* The slot is free unless this is the stream's. */
};

struct rmt_stream_writer {
    uint8_t *at;       /* Where the next token goes. */
    uint8_t *fast_end; /* Below this, a token is sure to fit. */
    uint64_t now;
    uint64_t earliest; /* For the next token. Later than `now` only just after a snapshot. */
    uint64_t clamped;

    struct rmt_output *output;
    uint64_t flushed; /* Bytes of the stream that came before the buffer. */
    uint64_t limit;
    bool full;
    uint64_t window_end; /* Of RMV's own read buffer, as a position in a legacy stream. */

    uint8_t *step;     /* The token of the last step, while that can be taken back. Or NULL. */
    uint64_t step_end; /* The time that it leads to. */
    uint32_t lowest_before_step, highest_before_step; /* The ids named in the unit that it ends. */

    uint64_t names_time;
    uint32_t generation, name_count;
    uint32_t lowest_name, highest_name;           /* The ids in `names`. */
    uint32_t lowest_forgotten, highest_forgotten; /* Those named at this time and not in it. */
    struct rmt_recent_name names[RMT_NAME_SLOTS];
    uint8_t buffer[RMT_BATCH_BYTES];
};

/* `stream` is zeroed. */
void rmt_stream_begin(struct rmt_stream_writer *stream, struct rmt_output *output);
void rmt_stream_flush(struct rmt_stream_writer *stream);
/* Takes no more tokens. */
void rmt_stream_close(struct rmt_stream_writer *stream);
/* Lowers the limit on its size. The caller gives no less than it already holds. */
void rmt_stream_shrink(struct rmt_stream_writer *stream, uint64_t limit);

static inline uint64_t rmt_stream_size(const struct rmt_stream_writer *stream)
{
    return stream->flushed + (stream->at - stream->buffer);
}

bool rmt_stream_reserve_slow(struct rmt_stream_writer *stream, size_t extra);

/* Makes room for a TIME_DELTA and a token without userdata. False if the stream is full or the
 * output has failed. Each function below needs it first. */
static inline bool rmt_stream_reserve(struct rmt_stream_writer *stream)
{
    return stream->at < stream->fast_end || rmt_stream_reserve_slow(stream, 0);
}

/* Brings the clock to `time` with a TIME_DELTA, even one of nothing. */
void rmt_stream_advance(struct rmt_stream_writer *stream, uint64_t time);
void rmt_stream_timestamp(struct rmt_stream_writer *stream, uint64_t time);

/* Ends the unit `time`, and moves the clock to the next. */
void rmt_stream_step(struct rmt_stream_writer *stream, uint64_t time);
/* If the last step ended the unit `time`, tries to move the tokens since into that unit. Another
 * step must follow at once. */
void rmt_stream_take_back_step(struct rmt_stream_writer *stream, uint64_t time);

/* For the tokens that rmt_encode() takes. False, with nothing written, for an unknown type. */
bool rmt_stream_put(struct rmt_stream_writer *stream, const struct rmt_token *token, uint64_t time);

/* Makes its own room, and is false if there is none. */
bool rmt_stream_put_userdata(struct rmt_stream_writer *stream, struct rmt_userdata userdata,
                             uint64_t time);
