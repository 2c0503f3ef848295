/* Moments of a run, as `--at` and CAPTURE@MOMENT spell them. */
#pragma once

#include "trace/replay.h"

/* X(constant, name in JSON) */
#define MOMENT_KINDS(X)     \
    X(PEAK, "peak")         \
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
    const char *text; /* As it was spelt. Borrowed. */
    /* The moment is the last one with nothing past these: UINT64_MAX where there is no bound. */
    uint64_t position, time;
    uint64_t frames; /* Stop as soon as this many have ended. */
};

/* Finds the moment in a capture whose final ledger is `end`. NULL means the peak. Returns 0, or -1
 * with `error` set, if the text is no moment, or one that the run never reached or has folded. */
int moment_find(struct moment *moment, const char *text, const struct trace_capture *capture,
                const struct trace_ledger *end, struct trace_error *error);

/* Whether a replay that stands at `now`, with `next` to come, has arrived. */
static inline bool moment_reached(const struct moment *moment, const struct trace_place *now,
                                  const struct trace_event *next)
{
    return now->position >= moment->position || now->frame >= moment->frames ||
           next->time > moment->time;
}

const char *moment_kind_name(enum moment_kind kind);
