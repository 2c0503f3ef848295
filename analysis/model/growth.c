/* A rise is judged by the floor of the series: at each step, the least value from there on. That is
 * the memory which is never given back. Spikes and the teeth of a saw leave it flat, a warm-up
 * lifts it once, and only a leak keeps lifting it. */
#include "analysis/model/growth.h"

#include <stdlib.h>

#include "base/containers/ranking.h"

#define MIN_WINDOW 8  /* Buckets. */
#define CORNERS 8     /* Points of the floor that the rate is taken from. */
#define TAIL_SHARE 10 /* The last tenth of a run may wind down, or stand still. */

struct rise {
    uint64_t rate;
    struct point from, to;
};

/* How the floor of a window behaves. Lengths are in buckets. */
struct floor {
    size_t corners[SERIES_BUCKETS]; /* The last bucket at each level, from the last one back. */
    size_t count;
    size_t longest_flat; /* Without the final one... */
    size_t final_flat;   /* ...which is this. */
};

void growth_series_add(struct growth_series *series, const struct trace_totals *totals)
{
    const uint64_t step = series->steps++, position = totals->now.position;
    series_add(&series->of[GROWTH_ALLOCATED],
               (struct point){totals->live[TRACE_KIND_ALLOCATION].bytes, step, position});
    series_add(&series->of[GROWTH_BOUND], (struct point){totals->bound, step, position});
}

/* Where the run ends for our purpose. A program that frees everything and then presents or submits
 * once more would otherwise have a floor of nothing. */
static size_t before_wind_down(const struct bucket *buckets, size_t count)
{
    size_t highest = count - 1;
    for (size_t i = count - 1; i-- > count - 1 - count / TAIL_SHARE;) {
        if (buckets[i].low.bytes > buckets[highest].low.bytes)
            highest = i;
    }
    return highest + 1;
}

static uint64_t deepest_fall(const struct bucket *buckets, size_t begin, size_t end)
{
    uint64_t high = 0, fall = 0;
    for (size_t i = begin; i < end; i++) {
        if (buckets[i].high.bytes > high)
            high = buckets[i].high.bytes;
        if (high - buckets[i].low.bytes > fall)
            fall = high - buckets[i].low.bytes;
    }
    return fall;
}

static void find_floor(struct floor *floor, const struct bucket *buckets, size_t begin, size_t end)
{
    floor->count = floor->longest_flat = floor->final_flat = 0;
    floor->corners[floor->count++] = end - 1;
    for (size_t i = end - 1; i-- > begin;) {
        if (buckets[i].low.bytes < buckets[floor->corners[floor->count - 1]].low.bytes)
            floor->corners[floor->count++] = i;
    }
    for (size_t i = 0; i < floor->count; i++) {
        size_t start = i + 1 < floor->count ? floor->corners[i + 1] + 1 : begin;
        size_t flat = floor->corners[i] + 1 - start;
        if (i == 0)
            floor->final_flat = flat;
        else if (flat > floor->longest_flat)
            floor->longest_flat = flat;
    }
}

static int compare_rates(const void *a, const void *b)
{
    return GREATER_FIRST(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* The median slope between corners spread over the window. Corners of a staircase, and the troughs
 * of a saw, lie exactly on the line of the leak; the median discounts a single large step. */
static struct rise measure_rise(const struct floor *floor, const struct bucket *buckets,
                                size_t begin, size_t end)
{
    uint64_t rates[CORNERS];
    size_t count = 0, corner = floor->count - 1;
    struct rise rise = {.from = buckets[floor->corners[corner]].low};
    rise.to = rise.from;

    for (size_t i = 1; i < CORNERS; i++) {
        while (corner && floor->corners[corner] < begin + (end - begin) * i / CORNERS)
            corner--;
        struct point next = buckets[floor->corners[corner]].low;
        if (next.step != rise.to.step)
            rates[count++] = (next.bytes - rise.to.bytes - 1) / (next.step - rise.to.step) + 1;
        rise.to = next;
    }
    qsort(rates, count, sizeof *rates, compare_rates);
    rise.rate = count ? rates[count / 2] : 0;
    return rise;
}

static struct rise find_rise(const struct bucket *buckets, size_t count)
{
    size_t end = before_wind_down(buckets, count), warm = end / 4;
    uint64_t fall = deepest_fall(buckets, warm, end);
    struct floor floor;

    /* A leak may start late, so the last half and the last quarter are tried too. */
    for (size_t quarters = 1; quarters < 4; quarters++) {
        size_t begin = end * quarters / 4, length = end - begin;
        if (quarters > 1 && length < MIN_WINDOW)
            break;
        find_floor(&floor, buckets, begin, end);
        if (floor.final_flat > 2 * floor.longest_flat && floor.final_flat > end / TAIL_SHARE)
            break; /* It has levelled off. */

        /* Noise and the last tooth of a saw lift the floor too, but seldom all through a long
         * window, and never by more than the series has been seen to fall. */
        struct rise rise = measure_rise(&floor, buckets, begin, end);
        size_t flat = floor.longest_flat > floor.final_flat ? floor.longest_flat : floor.final_flat;
        bool throughout = quarters == 1 && flat * 6 <= length;
        bool outgrows_falls = flat * 3 <= length && rise.to.bytes - rise.from.bytes > fall;
        if (throughout || outgrows_falls)
            return rise;
    }
    return (struct rise){0};
}

void growth_measure(struct growth *growth, enum growth_measure measure,
                    const struct bucket *buckets, size_t count)
{
    struct rise rise = find_rise(buckets, count);
    growth->rates[measure] = rise.rate;
    if (rise.rate > growth->rate) {
        growth->rate = rise.rate;
        growth->from = rise.from;
        growth->to = rise.to;
    }
}

struct growth growth_estimate(const struct growth_tracker *tracker)
{
    const struct growth_series *series =
        tracker->frames.steps ? &tracker->frames : &tracker->submits;
    struct growth growth = {
        .known = series->steps >= GROWTH_MIN_STEPS,
        .unit = series == &tracker->frames ? "frame" : "submit",
        .steps = series->steps,
    };
    for (int measure = 0; growth.known && measure < GROWTH_MEASURES; measure++)
        growth_measure(&growth, measure, series->of[measure].at, series->of[measure].count);
    return growth;
}
