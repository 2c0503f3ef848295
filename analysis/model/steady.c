#include "analysis/model/steady.h"

#include <string.h>

#include "base/containers/ranking.h"
#include "base/program/memory.h"

void steady_add(struct steady_samples *samples, struct steady_sample sample)
{
    if (!sample.step)
        samples->count = samples->shift = 0;
    if (sample.step & ((UINT64_C(1) << samples->shift) - 1))
        return;
    if (samples->count == STEADY_SAMPLES) {
        samples->count /= 2;
        samples->shift++;
        for (size_t i = 0; i < samples->count; i++)
            samples->at[i] = samples->at[2 * i];
    }
    *APPEND(samples->at, samples->count) = sample;
}

/* Of equal values, the earlier comes first. */
static int compare_samples(const void *first, const void *second)
{
    const struct steady_sample *a = first, *b = second;
    return a->used != b->used ? GREATER_FIRST(b->used, a->used) : GREATER_FIRST(b->step, a->step);
}

/* The one that so many tenths of the samples are below. A quickselect, as a report asks for the
 * steady state several times, and sorting would take a tenth of a short one. */
static struct steady_sample find_decile(const struct steady_sample *samples, size_t count,
                                        size_t tenths)
{
    struct steady_sample *at = memcpy(new_array(count, sizeof *at), samples, count * sizeof *at);
    const ptrdiff_t wanted = (ptrdiff_t)(count * tenths / 10);
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        const struct steady_sample pivot = at[wanted];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (compare_samples(&at[left], &pivot) < 0)
                left++;
            while (compare_samples(&pivot, &at[right]) < 0)
                right--;
            if (left <= right) {
                const struct steady_sample moved = at[left];
                at[left++] = at[right];
                at[right--] = moved;
            }
        }
        low = right < wanted ? left : low;
        high = wanted < left ? right : high;
    }
    const struct steady_sample found = at[wanted];
    free(at);
    return found;
}

/* The samples between loading and shutting down. There is at least one. */
static const struct steady_sample *find_running(const struct steady_samples *samples, size_t *count)
{
    /* A loading screen can take most of a run's frames, as each is drawn so quickly. */
    const uint64_t loaded = find_decile(samples->at, samples->count, 9).used / 2;
    const struct steady_sample *first = samples->at, *end = first + samples->count;
    while (first->used < loaded)
        first++;
    while (end[-1].used < loaded)
        end--;
    first += (end - first) / 10;
    *count = (size_t)(end - first);
    return first;
}

bool steady_find(const struct steady_samples *samples, struct steady_sample *steady)
{
    size_t count;
    if (!samples->count)
        return false;
    const struct steady_sample *first = find_running(samples, &count);
    *steady = find_decile(first, count, 5);
    return true;
}

uint64_t steady_start(const struct steady_samples *samples)
{
    size_t count;
    return samples->count ? find_running(samples, &count)->step : 0;
}
