/* Moments of a run, as `--at` and CAPTURE@MOMENT spell them. */
#pragma once

#include "base/containers/arithmetic.h"
#include "trace/replay/replay.h"

/* X(constant, name in JSON) */
#define MOMENT_KINDS(X)     \
    X(PEAK, "peak")         \
    X(STEADY, "steady")     \
    X(END, "end")           \
    X(TIME, "time")         \
    X(FRAME, "frame")       \
    X(SNAPSHOT, "snapshot") \
    X(FAILURE, "failure")

enum moment_kind {
#define X(constant, name) MOMENT_##constant,
    MOMENT_KINDS(X)
#undef X
};

struct moment {
    enum moment_kind kind;
    const char *text;     /* As it was spelt. Borrowed. */
    bool is_asked;        /* Otherwise it is the peak by default. */
    const char *snapshot; /* Its name, if it is one. Borrowed. */
    /* The moment is the last one with nothing past these: UINT64_MAX where there is no bound. */
    uint64_t position, time;
    uint64_t frames; /* Stop as soon as this many have ended. */
};

/* Finds the moment in a capture whose history begins at `start` and whose final ledger is `end`.
 * `steady` is the position of the steady state, or 0. NULL means the peak. Returns 0, or -1 with
 * `error` set if the text is no moment, or one that the run never reached or has folded. */
int moment_find(struct moment *moment, const char *text, const struct trace_capture *capture,
                const struct trace_place *start, const struct trace_ledger *end, uint64_t steady,
                struct error *error);

static inline struct moment moment_at_position(uint64_t position)
{
    return (struct moment){.position = position, .time = UINT64_MAX, .frames = UINT64_MAX};
}

/* Whether a replay that stands at `now`, with `next` to come, has arrived. */
static inline bool moment_reached(const struct moment *moment, const struct trace_place *now,
                                  const struct trace_event *next)
{
    return now->position >= moment->position || now->frame >= moment->frames ||
           next->time > moment->time;
}

/* In nanoseconds. `end` is the capture's final ledger. */
static inline uint64_t capture_duration(const struct trace_capture *capture,
                                        const struct trace_ledger *end)
{
    uint64_t stated = capture->extent.end_time;
    return larger(stated, end->totals.now.time);
}

const char *moment_kind_name(enum moment_kind kind);

/* "the peak", "the end of frame 12", "snapshot \"menu\"". For the caller to free. */
char *moment_title(const struct moment *moment);
