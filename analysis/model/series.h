/* A value along an axis, such as frames or time, in bounded memory: the lowest and highest point of
 * each bucket. When the buckets run out, neighbours merge. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SERIES_BUCKETS 1024

struct point {
    uint64_t value;    /* Bytes, or a number of objects. */
    uint64_t step;     /* Along the axis. */
    uint64_t position; /* In the capture. */
};

struct bucket {
    struct point low;  /* The last with the lowest value. */
    struct point high; /* The first with the highest. */
};

/* A zeroed one is empty. */
struct series {
    unsigned shift; /* Each bucket stands for 2^shift steps. */
    size_t count;
    struct point last;
    struct bucket *at;
};

/* Private. Makes room for a step past the last bucket, and fills the buckets before its own. */
void series_extend(struct series *series, uint64_t step);

/* Steps never go back. The last point holds in the buckets that are skipped. */
static inline void series_add(struct series *series, struct point point)
{
    const uint64_t index = point.step >> series->shift;
    if (index > series->count || index == SERIES_BUCKETS || !series->at)
        series_extend(series, point.step);

    struct bucket *bucket = &series->at[point.step >> series->shift];
    const bool is_new = bucket == series->at + series->count;
    if (is_new || point.value <= bucket->low.value)
        bucket->low = point;
    if (is_new || point.value > bucket->high.value)
        bucket->high = point;
    series->count += is_new;
    series->last = point;
}

/* The last point has held until this step. */
static inline void series_hold(struct series *series, uint64_t step)
{
    series_add(series, (struct point){series->last.value, step, series->last.position});
}

/* Leaves it empty. */
void series_free(struct series *series);
