#include "analysis/model/series.h"

#include "base/program/memory.h"

static void merge(struct bucket *bucket, const struct bucket *later)
{
    if (later->low.bytes <= bucket->low.bytes)
        bucket->low = later->low;
    if (later->high.bytes > bucket->high.bytes)
        bucket->high = later->high;
}

void series_halve(struct series *series)
{
    for (size_t i = 0; i < series->count; i++) {
        if (i % 2)
            merge(&series->at[i / 2], &series->at[i]);
        else
            series->at[i / 2] = series->at[i];
    }
    series->count = (series->count + 1) / 2;
    series->shift++;
}

static void make_room(struct series *series)
{
    if (!series->at)
        series->at = must(malloc(SERIES_BUCKETS * sizeof *series->at));
}

void series_add(struct series *series, struct point point)
{
    make_room(series);
    while (point.step >> series->shift >= SERIES_BUCKETS)
        series_halve(series);

    const size_t index = point.step >> series->shift;
    while (series->count < index)
        series->at[series->count++] = (struct bucket){series->last, series->last};
    if (series->count == index)
        series->at[series->count++] = (struct bucket){point, point};
    else
        merge(&series->at[index], &(struct bucket){point, point});
    series->last = point;
}

void series_hold_through(struct series *series, const struct series *ticks)
{
    if (!ticks->count || (series->count && series->last.step == ticks->last.step))
        return;
    make_room(series);
    while (series->shift < ticks->shift)
        series_halve(series);
    for (size_t i = series->count ? series->count - 1 : 0; i < ticks->count; i++) {
        struct bucket held = ticks->at[i];
        held.low.bytes = held.high.bytes = series->last.bytes;
        if (i < series->count)
            merge(&series->at[i], &held);
        else
            series->at[series->count++] = held;
    }
    series->last = (struct point){series->last.bytes, ticks->last.step, ticks->last.position};
}

void series_free(struct series *series)
{
    free(series->at);
    *series = (struct series){0};
}
