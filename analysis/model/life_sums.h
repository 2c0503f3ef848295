/* The lives that have ended, summed by origin and by the intervals of their birth and death. The
 * history is cut into at most LIFE_INTERVALS intervals with equal numbers of events. When it
 * outgrows them, neighbours merge, so the sums do not grow with the run. */
#pragma once

#include "analysis/model/lifetime.h"
#include "base/containers/map.h"

#define LIFE_INTERVALS 128

/* Names and formats are left out of the origin here, since a program can make up new ones without
 * end. */
struct life_sum {
    uint32_t stack; /* Its id in the ledger, or 0. */
    uint8_t kind, heap;
    uint8_t born, died; /* Intervals. */
    bool churned;       /* See life_is_churn(). */
    struct trace_tally tally;
};

/* Set `start`, and leave the rest zero. */
struct life_sums {
    uint64_t start;    /* The position at which the first interval begins. */
    unsigned shift;    /* Each interval has 2^shift events. */
    struct map by_key; /* The values are struct life_sum. */
};

static inline uint64_t life_interval(const struct life_sums *sums, uint64_t position)
{
    return (position - sums->start) >> sums->shift;
}

/* The first position of an interval. */
static inline uint64_t life_interval_start(const struct life_sums *sums, uint64_t interval)
{
    return sums->start + (interval << sums->shift);
}

/* Merges each pair of neighbouring intervals. */
void life_sums_halve(struct life_sums *sums);

/* Widens the intervals until they reach the position. */
static inline void life_sums_reach(struct life_sums *sums, uint64_t position)
{
    while (life_interval(sums, position) >= LIFE_INTERVALS)
        life_sums_halve(sums);
}

/* Counts a row whose object has been destroyed, at a position that the intervals reach. */
void life_sums_add(struct life_sums *sums, const struct lifetime *row, bool churned);

void life_sums_clear(struct life_sums *sums);

/* Whether an object that is destroyed now has lived for only a few frames; or, before the first
 * frame, for only a few submits and at most a second. */
bool life_is_churn(const struct lifetime *row, uint64_t born_submit,
                   const struct trace_totals *now);
