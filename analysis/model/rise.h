/* Shapes in a series: a steady rise, one that is freed later, and a level that lasts.
 * docs/reports.md explains them. */
#pragma once

#include <stdbool.h>

#include "analysis/model/series.h"

#define RISE_MIN_STEPS 10 /* Fewer frames or submits than this say nothing. */

struct rise {
    uint64_t rate; /* Per step, rounded up. 0 if there is no rise. */
    /* Two low points between which it rises at that rate. Their difference shows what grows. */
    struct point from, to;
};

/* The rise after warm-up that goes on to the end, or to a clean-up just before it. */
struct rise rise_find(const struct series *series);

/* A steady rise over at least a quarter of the series, of which most is gone by the end. */
struct rise rise_find_freed(const struct series *series);

/* A level that the series stays at or above. */
struct plateau {
    struct point lowest;
    uint64_t steps; /* How long it does, at least. */
};

/* The highest that lasts for so many of the series's `total` steps. */
struct plateau plateau_find(const struct series *series, uint64_t steps, uint64_t total);

/* A gain between `from` and `to` as a rate, rounded up. */
static inline uint64_t rise_share(const struct rise *rise, uint64_t gain)
{
    return gain ? (gain - 1) / (rise->to.step - rise->from.step) + 1 : 0;
}
