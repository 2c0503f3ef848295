#include "analysis/model/rise.h"

#include "analysis/model/steps.h"

#define RISE_PARTS 4

/* Whether each quarter of the way brings more than an eighth of the gain. */
static bool is_even(const struct bucket *buckets, size_t foot, size_t top)
{
    const uint64_t least = (buckets[top].low.value - buckets[foot].low.value) / RISE_PARTS / 2;
    for (size_t part = 0; part < RISE_PARTS; part++) {
        const uint64_t from = buckets[foot + (top - foot) * part / RISE_PARTS].low.value;
        const uint64_t to = buckets[foot + (top - foot) * (part + 1) / RISE_PARTS].low.value;
        if (to <= from + least)
            return false;
    }
    return true;
}

struct rise rise_to_top(const struct series *series)
{
    size_t top = 0;
    for (size_t i = 0; i < series->count; i++)
        top = series->at[i].low.value > series->at[top].low.value ? i : top;
    size_t foot = top;
    for (size_t i = top; i--;)
        foot = series->at[i].low.value < series->at[foot].low.value ? i : foot;

    const size_t length = top + 1 - foot;
    if (length < LEAST_STEPS || length < series->count / 4 || !is_even(series->at, foot, top))
        return (struct rise){0};
    const struct point from = series->at[foot].low, to = series->at[top].low;
    return (struct rise){(to.value - from.value - 1) / (to.step - from.step) + 1, from, to};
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
