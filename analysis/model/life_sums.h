/* The lives that have ended and have left the table of lifetimes, summed by origin and by the
 * interval of their birth. The run is cut into at most LIFE_INTERVALS intervals with equal numbers
 * of frames and submits. When it outgrows them, neighbours merge, so the sums do not grow with
 * it. */
#pragma once

#include "analysis/model/lifetime.h"
#include "base/containers/map.h"

#define LIFE_INTERVALS 128

/* A resource of this size or more is costly to make and fill. */
#define LARGE_RESOURCE (UINT64_C(2) << 20)

/* The lives of one origin that began in one interval. */
struct life_batch {
    struct step_counts first, last; /* Births. */
    struct step_counts last_death;
    struct trace_tally tally;
    struct trace_tally large; /* Those of them with LARGE_RESOURCE bytes or more. */
    uint64_t least_size;
};

/* Names and formats are left out of the origin here, since a program can make up new ones without
 * end. It has one stack, kind and heap, and is either imported or not. */
struct life_sum {
    struct lifetime example;    /* The largest, and of those the oldest. */
    struct step_counts longest; /* The greatest age at death. */
    struct trace_tally churn;   /* Those of life_is_churn(). */
    struct life_batch *batches; /* In order. */
    size_t batch_count;
};

/* A zeroed one is empty. */
struct life_sums {
    unsigned shift;    /* Each interval has 2^shift frames and submits. */
    struct map by_key; /* The values are struct life_sum. */
};

#define life_sums_foreach(sum, sums)                              \
    for (size_t slot = 0; slot < (sums)->by_key.capacity; slot++) \
        for (struct life_sum *sum = (sums)->by_key.slots[slot].value; sum; sum = NULL)

/* Counts a row whose object has been destroyed. */
void life_sums_add(struct life_sums *sums, const struct lifetime *row);

/* Counts it only as churn, if it is that. */
void life_sums_add_churn(struct life_sums *sums, const struct lifetime *row);

struct life_sums life_sums_copy(const struct life_sums *sums);

void life_sums_clear(struct life_sums *sums);

/* Whether an object that is destroyed now has lived for only a few frames; or, before the first
 * frame, for only a few submits and at most a second. */
bool life_is_churn(const struct lifetime *row, const struct trace_totals *now);
