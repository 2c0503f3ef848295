/* Follows the totals from frame to frame, or from submit to submit where nothing presents, to tell
 * what grows and what lasts. Memory is bounded, however long the run. */
#pragma once

#include "analysis/model/coverage.h"
#include "analysis/model/rise.h"

enum quantity {
    QUANTITY_ALLOCATED,
    QUANTITY_USED,
    QUANTITY_SLACK,
    QUANTITY_SLACK_OR_OPAQUE,
    QUANTITY_OBJECTS, /* Plus a kind: how many of those are live. */
    QUANTITY_COUNT = QUANTITY_OBJECTS + TRACE_KIND_COUNT,
};

_Static_assert(QUANTITY_COUNT <= 64, "a set of quantities has a bit for each");

/* The quantities at each tick of a clock. */
struct clock {
    const char *unit; /* "frame" or "submit" */
    uint64_t steps;

    /* Private. A series gets a point only when its value changes, and catches up with the ticks
     * before that, or before it is read. */
    struct series ticks, of[QUANTITY_COUNT];
    uint64_t stirred; /* The quantities that may have changed since the last tick. */
    uint64_t begun;   /* Those whose series is not empty. */
};

/* What a quantity has done since a clock last ticked. */
struct overrun {
    uint64_t usual;   /* Its highest value in the step before. */
    uint64_t highest; /* And since. */
    uint64_t rises;   /* How often it has set a new high above the usual. */
};

#define TRENDS_RECENT_PRESENTS 8

/* It must not move once its consumer is attached. */
struct trends {
    struct coverage coverage; /* Its consumer serves for all of this. */
    struct clock frames;
    struct clock submits; /* Since the last frame. */

    /* Private. */
    struct overrun overruns[QUANTITY_COUNT];
    uint64_t stirred;   /* The quantities that may have changed since either clock ticked. */
    uint64_t unsettled; /* Those whose overrun the next tick may change. */
    struct rise pause, undone_pause;            /* Long rises by submits between two frames. */
    uint64_t presented[TRENDS_RECENT_PRESENTS]; /* The swapchains, latest first... */
    uint64_t gaps[TRENDS_RECENT_PRESENTS];      /* ...and how often the next was each of them. */
};

void trends_open(struct trends *trends);
void trends_close(struct trends *trends);

struct growth {
    bool known; /* False if neither clock has RISE_MIN_STEPS. */
    const struct clock *clock;
    bool after_presents;  /* The clock is that of the submits after the last frame. */
    uint64_t rate;        /* The larger of the two: */
    struct rise rises[2]; /* By QUANTITY_ALLOCATED and QUANTITY_USED; of objects, the first. */
    bool of_never_freed;  /* See never_freed.h. The points then have no position. */
    uint64_t overrun;     /* How much it went on rising after both clocks had stopped. */
};

/* Each may be called at any time, and takes some microseconds. */
struct growth trends_growth(const struct trends *trends);
struct growth trends_object_growth(const struct trends *trends, enum trace_kind kind);

/* A long rise in bytes that was freed later, with the unit of its steps. */
struct rise trends_undone_rise(const struct trends *trends, const char **unit);

/* The highest level of a quantity that lasts, and on which clock. That is NULL with too few steps.
 */
struct plateau trends_plateau(const struct trends *trends, enum quantity quantity,
                              const struct clock **clock);

/* How many swapchains are usually presented in turn, each making a frame. 0 if it is not known. */
unsigned trends_swapchains(const struct trends *trends);
