/* A value along an axis, such as frames or time, in bounded memory: the lowest and highest point of
 * each bucket. When the buckets run out, neighbours merge. */
#pragma once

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

/* Private. For a point that lies past the last bucket. */
void series_extend(struct series *series, const struct point *point);

/* Steps never go back. The last point holds in the buckets that are skipped. */
static inline void series_add(struct series *series, struct point point)
{
    if (point.step >> series->shift >= series->count)
        series_extend(series, &point);
    struct bucket *bucket = &series->at[series->count - 1];
    if (point.value <= bucket->low.value)
        bucket->low = point;
    if (point.value > bucket->high.value)
        bucket->high = point;
    series->last = point;
}

/* The last point has held until this step. */
static inline void series_hold(struct series *series, uint64_t step)
{
    series_add(series, (struct point){series->last.value, step, series->last.position});
}

/* Merges neighbours. */
void series_halve(struct series *series);

/* Leaves it empty. */
void series_free(struct series *series);
