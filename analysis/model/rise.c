/* A rise is judged by the floor of the series: at each step, the least value from there on. That is
 * the memory which is never given back. Spikes and the teeth of a saw leave it flat, a warm-up
 * lifts it once, and only a leak keeps lifting it. */
#include "analysis/model/rise.h"

#include <stdlib.h>

#include "base/containers/ranking.h"

#define MIN_WINDOW 8  /* Buckets. */
#define CORNERS 8     /* Points of the floor that the rate is taken from. */
#define TAIL_SHARE 10 /* The last tenth of a run may wind down, or stand still. */

/* How the floor of a window behaves. Lengths are in buckets. */
struct floor {
    size_t corners[SERIES_BUCKETS]; /* The last bucket at each level, from the last one back. */
    size_t count;
    size_t longest_flat; /* Without the final one... */
    size_t final_flat;   /* ...which is this. */
};

/* Where the run ends for our purpose. A program that frees everything and then presents or submits
 * once more would otherwise have a floor of nothing. */
static size_t before_wind_down(const struct bucket *buckets, size_t count)
{
    size_t highest = count - 1;
    for (size_t i = count - 1; i-- > count - 1 - count / TAIL_SHARE;) {
        if (buckets[i].low.value > buckets[highest].low.value)
            highest = i;
    }
    return highest + 1;
}

static uint64_t deepest_fall(const struct bucket *buckets, size_t begin, size_t end)
{
    uint64_t high = 0, fall = 0;
    for (size_t i = begin; i < end; i++) {
        if (buckets[i].high.value > high)
            high = buckets[i].high.value;
        if (high - buckets[i].low.value > fall)
            fall = high - buckets[i].low.value;
    }
    return fall;
}

static void find_floor(struct floor *floor, const struct bucket *buckets, size_t begin, size_t end)
{
    floor->count = floor->longest_flat = floor->final_flat = 0;
    floor->corners[floor->count++] = end - 1;
    for (size_t i = end - 1; i-- > begin;) {
        if (buckets[i].low.value < buckets[floor->corners[floor->count - 1]].low.value)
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

static int compare_rates(const void *first, const void *second)
{
    const struct rise *a = first, *b = second;
    return a->rate != b->rate ? GREATER_FIRST(b->rate, a->rate)
                              : GREATER_FIRST(b->from.step, a->from.step);
}

/* The median slope between corners spread over the window. Corners of a staircase, and the troughs
 * of a saw, lie exactly on the line of the leak; the median discounts a single large step. */
static struct rise measure_rise(const struct floor *floor, const struct bucket *buckets,
                                size_t begin, size_t end, uint64_t *gain)
{
    struct rise slopes[CORNERS];
    size_t count = 0, corner = floor->count - 1;
    struct rise slope = {.to = buckets[floor->corners[corner]].low};
    for (size_t i = 1; i < CORNERS; i++) {
        while (corner && floor->corners[corner] < begin + (end - begin) * i / CORNERS)
            corner--;
        slope = (struct rise){0, slope.to, buckets[floor->corners[corner]].low};
        if (slope.to.step != slope.from.step) {
            slope.rate = rise_share(&slope, slope.to.value - slope.from.value);
            slopes[count++] = slope;
        }
    }
    *gain = count ? slopes[count - 1].to.value - slopes[0].from.value : 0;
    if (!count)
        return (struct rise){0};

    /* Its two points reach as far as the slope is the same, so that they agree with the rate. */
    qsort(slopes, count, sizeof *slopes, compare_rates);
    struct rise rise = slopes[count / 2];
    for (size_t i = count / 2;
         i-- && slopes[i].rate == rise.rate && slopes[i].to.step == rise.from.step;)
        rise.from = slopes[i].from;
    for (size_t i = count / 2 + 1;
         i < count && slopes[i].rate == rise.rate && slopes[i].from.step == rise.to.step; i++)
        rise.to = slopes[i].to;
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
        uint64_t gain;
        struct rise rise = measure_rise(&floor, buckets, begin, end, &gain);
        size_t flat = floor.longest_flat > floor.final_flat ? floor.longest_flat : floor.final_flat;
        bool throughout = quarters == 1 && flat * 6 <= length;
        bool outgrows_falls = flat * 3 <= length && gain > fall;
        if (throughout || outgrows_falls)
            return rise;
    }
    return (struct rise){0};
}

struct rise rise_find(const struct series *series)
{
    return series->count >= RISE_MIN_STEPS ? find_rise(series->at, series->count)
                                           : (struct rise){0};
}

struct rise rise_find_freed(const struct series *series)
{
    size_t top = 0;
    for (size_t i = 0; i < series->count; i++)
        top = series->at[i].low.value > series->at[top].low.value ? i : top;
    size_t foot = top;
    for (size_t i = top; i--;)
        foot = series->at[i].low.value < series->at[foot].low.value ? i : foot;
    while (foot < top && series->at[foot + 1].low.value == series->at[foot].low.value)
        foot++;

    const size_t length = top + 1 - foot;
    if (length < RISE_MIN_STEPS || length < series->count / 4 ||
        series->last.value > series->at[foot].low.value / 2 + series->at[top].low.value / 2)
        return (struct rise){0};
    return (struct rise){find_rise(series->at + foot, length).rate, series->at[foot].low,
                         series->at[top].low};
}

struct plateau plateau_find(const struct series *series, uint64_t steps, uint64_t total)
{
    struct plateau best = {0};
    for (size_t i = 0; i < series->count; i++) {
        const struct point *low = &series->at[i].low;
        if (best.steps && low->value <= best.lowest.value)
            continue;
        size_t first = i, end = i + 1;
        while (first && series->at[first - 1].low.value >= low->value)
            first--;
        while (end < series->count && series->at[end].low.value >= low->value)
            end++;
        const uint64_t length =
            (end == series->count ? total : end << series->shift) - (first << series->shift);
        if (length >= steps)
            best = (struct plateau){*low, length};
    }
    return best;
}
