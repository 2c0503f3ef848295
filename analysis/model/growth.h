/* Growth: the steady rise per frame after warm-up, or per submit where nothing presents.
 * docs/reports.md explains what counts as steady. Memory is constant, however long the run. */
#pragma once

#include "analysis/model/series.h"
#include "trace/ledger/ledger.h"

#define GROWTH_MIN_STEPS 10 /* Fewer frames or submits than this say nothing. */

enum growth_measure {
    GROWTH_ALLOCATED,
    GROWTH_BOUND,
    GROWTH_MEASURES,
};

struct growth_series {
    uint64_t steps;
    struct series of[GROWTH_MEASURES];
};

/* About 200 KiB. A zeroed one is empty. */
struct growth_tracker {
    struct growth_series frames, submits;
};

void growth_series_add(struct growth_series *series, const struct trace_totals *totals);

/* Call after applying each event, with the ledger's totals. */
static inline void growth_track(struct growth_tracker *tracker, const struct trace_event *event,
                                const struct trace_totals *totals)
{
    if (event->type == TRACE_EVENT_FRAME)
        growth_series_add(&tracker->frames, totals);
    else if (event->type == TRACE_EVENT_SUBMIT && !totals->now.frame)
        growth_series_add(&tracker->submits, totals);
}

struct growth {
    bool known;       /* False with fewer than GROWTH_MIN_STEPS; the rates are then 0. */
    const char *unit; /* "frame" or "submit" */
    uint64_t steps;   /* How many of those were seen. */
    /* Bytes per step, rounded up; 0 where there is no steady rise. */
    uint64_t rates[GROWTH_MEASURES];
    uint64_t rate; /* The larger. */
    /* If rate is not 0: two low points of the rise, whose difference shows what grows. */
    struct point from, to;
    bool of_never_freed; /* See never_freed.h. The two points then have no position. */
};

/* Bytes gained between `from` and `to` as a rate, rounded up. */
static inline uint64_t growth_share(const struct growth *growth, uint64_t bytes)
{
    return (bytes - 1) / (growth->to.step - growth->from.step) + 1;
}

/* Sets one measure's rate from a series of at most SERIES_BUCKETS. */
void growth_measure(struct growth *growth, enum growth_measure measure,
                    const struct bucket *buckets, size_t count);

/* May be called at any time, and takes some microseconds. */
struct growth growth_estimate(const struct growth_tracker *tracker);
