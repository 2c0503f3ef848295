#include "analysis/model/census.h"

#include "base/program/memory.h"

void census_take(struct census *census, uint64_t step, const struct trace_totals *totals)
{
    if (!step)
        census->count = census->shift = 0;
    if (step & ((UINT64_C(1) << census->shift) - 1))
        return;
    if (census->count == CENSUS_COUNTS) {
        census->count /= 2;
        census->shift++;
        for (size_t i = 1; i < census->count; i++)
            census->at[i] = census->at[2 * i];
    }
    struct head_count *count = APPEND(census->at, census->count);
    count->step = step;
    count->position = totals->now.position;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        count->made[kind] = totals->created[kind].count;
        count->alive[kind] = totals->live[kind].count;
    }
}

const struct head_count *census_from(const struct census *census, uint64_t step)
{
    const struct head_count *count = census->at;
    while (count->step < step && count + 1 < census->at + census->count)
        count++;
    return count;
}

const struct head_count *census_median(const struct census *census, uint64_t step,
                                       enum trace_kind kind)
{
    const struct head_count *first = census_from(census, step), *end = census->at + census->count;
    const struct head_count *median = end - 1;
    uint64_t least = UINT64_MAX;
    for (const struct head_count *one = first; one < end; one++) {
        size_t at_most = 0;
        for (const struct head_count *other = first; other < end; other++)
            at_most += other->alive[kind] <= one->alive[kind];
        if (2 * at_most > (size_t)(end - first) && one->alive[kind] < least) {
            median = one;
            least = one->alive[kind];
        }
    }
    return median;
}
