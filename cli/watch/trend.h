/* Allocated and bound bytes over time, in constant memory. */
#pragma once

#include "analysis/model/series.h"
#include "trace/ledger/ledger.h"

#define TREND_RECENT_SECONDS 10

struct trend_level {
    uint64_t allocated, bound;
};

struct trend {
    uint64_t start, time; /* What it covers, in the capture's nanoseconds. */
    struct trend_level now;
    struct series allocated, bound; /* By the millisecond since `start`. */

    /* The level at each of the last whole seconds since `start`, as a ring. */
    struct trend_level seconds[TREND_RECENT_SECONDS + 1];
};

void trend_start(struct trend *trend, const struct trace_totals *totals);

/* The level has held until `time`. An earlier time than before changes nothing. */
void trend_advance(struct trend *trend, uint64_t time);

/* Call after each event. */
void trend_add(struct trend *trend, const struct trace_totals *totals);

/* The most bytes in one of `count` equal parts of the time that a trend's series covers. */
uint64_t trend_highest(const struct series *series, size_t index, size_t count);

/* Gives the levels at the last whole second and up to TREND_RECENT_SECONDS before, and returns how
 * many seconds lie between them. */
unsigned trend_recent(const struct trend *trend, struct trend_level *before,
                      struct trend_level *after);
