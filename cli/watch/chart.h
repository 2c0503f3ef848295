/* Allocated and bound bytes over time, in constant memory. */
#pragma once

#include "analysis/model/series.h"
#include "trace/ledger/ledger.h"

#define CHART_RECENT_SECONDS 10

struct chart_level {
    uint64_t allocated, bound;
};

struct chart {
    uint64_t start, time; /* What it covers, in the capture's nanoseconds. */
    struct chart_level now;
    struct series allocated, bound; /* By the millisecond since `start`. */

    /* The level at each of the last whole seconds since `start`, as a ring. */
    struct chart_level seconds[CHART_RECENT_SECONDS + 1];
};

void chart_start(struct chart *chart, const struct trace_totals *totals);
void chart_free(struct chart *chart);

/* The level has held until `time`. An earlier time than before changes nothing. */
void chart_advance(struct chart *chart, uint64_t time);

/* Call after each event. */
void chart_add(struct chart *chart, const struct trace_totals *totals);

/* The most bytes in one of `count` equal parts of the time that a chart's series covers. */
uint64_t chart_highest(const struct series *series, size_t index, size_t count);

/* Gives the levels at the last whole second and up to CHART_RECENT_SECONDS before, and returns how
 * many seconds lie between them. */
unsigned chart_recent(const struct chart *chart, struct chart_level *before,
                      struct chart_level *after);
