#include "analysis/model/series.h"

#include "base/program/memory.h"

static void merge(struct bucket *bucket, const struct bucket *later)
{
    if (later->low.value <= bucket->low.value)
        bucket->low = later->low;
    if (later->high.value > bucket->high.value)
        bucket->high = later->high;
}

/* Merges neighbours. */
static void series_halve(struct series *series)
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

void series_extend(struct series *series, uint64_t step)
{
    if (!series->at)
        series->at = must(malloc(SERIES_BUCKETS * sizeof *series->at));
    while (step >> series->shift >= SERIES_BUCKETS)
        series_halve(series);

    const size_t index = step >> series->shift;
    for (; series->count < index; series->count++) {
        struct bucket *held = &series->at[series->count];
        *held = (struct bucket){series->last, series->last};
        held->high.step = (uint64_t)series->count << series->shift;
        held->low.step = held->high.step + (UINT64_C(1) << series->shift) - 1;
    }
}

void series_free(struct series *series)
{
    free(series->at);
    *series = (struct series){0};
}
