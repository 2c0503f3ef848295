/* Shapes in a series: a long rise, and a level that lasts. */
#pragma once

#include <stdbool.h>

#include "analysis/model/series.h"

struct rise {
    uint64_t rate; /* Per step, rounded up. 0 if there is no rise. */
    struct point from, to;
};

/* The even rise that leads to the top of the series, if it takes a quarter of that or more. */
struct rise rise_to_top(const struct series *series);

/* Whether most of it is gone at a later value. */
static inline bool rise_is_undone(const struct rise *rise, uint64_t value)
{
    return value <= rise->from.value / 2 + rise->to.value / 2;
}

/* A level that the series stays at or above. */
struct plateau {
    struct point lowest;
    uint64_t steps; /* How long it does, at least. */
};

/* The highest that lasts for so many of the series's `total` steps. */
struct plateau plateau_find(const struct series *series, uint64_t steps, uint64_t total);
