#include "analysis/model/generations.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/model/steps.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/memory.h"

#define BURST_CONTRAST 4 /* Pauses between bursts are so many times as long as those within. */
#define MOST_ODD 2
#define ODD_COUNT 4 /* So many times the usual. */
#define ODD_BYTES 16
#define UNEVENNESS 2.5 /* The longest of regular gaps, over the shortest. */

static void join(struct generation *into, const struct generation *more)
{
    if (more->last_step > into->last_step)
        into->last_step = more->last_step;
    into->count += more->count;
    into->bytes += more->bytes;
}

void generations_add(struct generations *list, struct generation more)
{
    if (list->count && list->at[list->count - 1].last_step >= more.step)
        join(&list->at[list->count - 1], &more);
    else
        *APPEND(list->at, list->count) = more;
}

/* The pause before a generation other than the first. */
static uint64_t gap_before(const struct generations *list, size_t index)
{
    return list->at[index].step - list->at[index - 1].last_step;
}

static int greater_first(const void *first, const void *second)
{
    return GREATER_FIRST(*(const uint64_t *)first, *(const uint64_t *)second);
}

/* The longest burst, if gaps of at least `pause` divide them. */
static uint64_t longest_burst(const struct generations *list, uint64_t pause)
{
    uint64_t longest = 0, start = list->at[0].step;
    for (size_t i = 0; i < list->count; i++) {
        if (i && gap_before(list, i) >= pause)
            start = list->at[i].step;
        if (list->at[i].last_step - start > longest)
            longest = list->at[i].last_step - start;
    }
    return longest;
}

/* The shortest gap that divides bursts, or 0. There are at least three bursts, and each is short
 * beside the pauses. */
static uint64_t find_pause(const struct generations *list)
{
    const size_t count = list->count - 1;
    uint64_t *gaps = new_array(count, sizeof *gaps), pause = 0;
    for (size_t i = 0; i < count; i++)
        gaps[i] = gap_before(list, i + 1);
    qsort(gaps, count, sizeof *gaps, greater_first);
    for (size_t i = count - 1; i >= 2 && !pause; i--) {
        if (gaps[i - 1] >= BURST_CONTRAST * gaps[i] &&
            2 * longest_burst(list, gaps[i - 1]) <= gaps[i - 1])
            pause = gaps[i - 1];
    }
    free(gaps);
    return pause;
}

void generations_join_bursts(struct generations *list)
{
    const uint64_t pause = list->count > 3 ? find_pause(list) : 0;
    if (!pause)
        return;
    size_t count = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (list->at[i].step - list->at[count - 1].last_step < pause)
            join(&list->at[count - 1], &list->at[i]);
        else
            list->at[count++] = list->at[i];
    }
    list->count = count;
}

/* The median number and the median bytes, of the generations from `first` on. */
static struct generation find_usual(const struct generations *list, size_t first)
{
    const size_t count = list->count - first;
    uint64_t *counts = new_array(2 * count, sizeof *counts), *bytes = counts + count;
    for (size_t i = 0; i < count; i++) {
        counts[i] = list->at[first + i].count;
        bytes[i] = list->at[first + i].bytes;
    }
    qsort(counts, count, sizeof *counts, greater_first);
    qsort(bytes, count, sizeof *bytes, greater_first);
    const struct generation usual = {.count = counts[count / 2], .bytes = bytes[count / 2]};
    free(counts);
    return usual;
}

static bool is_odd(const struct generation *generation, const struct generation *usual)
{
    return generation->count > ODD_COUNT * usual->count ||
           (usual->bytes && generation->bytes / ODD_BYTES > usual->bytes);
}

void generations_drop_odd(struct generations *list)
{
    if (list->count < 3)
        return;
    const struct generation usual = find_usual(list, 0);
    size_t odd = 0, count = 0;
    for (size_t i = 0; i < list->count; i++)
        odd += is_odd(&list->at[i], &usual);
    if (odd > MOST_ODD)
        return;
    for (size_t i = 0; i < list->count; i++) {
        if (!is_odd(&list->at[i], &usual))
            list->at[count++] = list->at[i];
    }
    list->count = count;
}

unsigned generations_spread(const struct generations *list, uint64_t steps)
{
    unsigned parts = 0;
    for (size_t i = 0; i < list->count; i++)
        parts |= 1u << part_of_run(list->at[i].step, steps, RUN_PARTS);
    return (unsigned)__builtin_popcount(parts);
}

/* The index of the first generation at or after a step, or their count. */
static size_t first_from(const struct generations *list, uint64_t step)
{
    size_t index = 0;
    while (index < list->count && list->at[index].step < step)
        index++;
    return index;
}

/* The first generation after warm-up. At least four are left, if there are so many. */
static size_t first_warm(const struct generations *list)
{
    const uint64_t start = list->at[0].step, end = list->at[list->count - 1].step;
    const size_t first = first_from(list, start + (end - start) / 4);
    if (list->count < 4)
        return 0;
    return smaller(first, list->count - 4);
}

static bool is_regular_from(const struct generations *list, size_t first)
{
    uint64_t shortest = UINT64_MAX, longest = 0;
    for (size_t i = first + 1; i < list->count; i++) {
        const uint64_t period = list->at[i].step - list->at[i - 1].step;
        shortest = smaller(period, shortest);
        longest = larger(period, longest);
    }
    return (double)longest <= UNEVENNESS * (double)shortest;
}

bool generations_are_regular(const struct generations *list)
{
    return is_regular_from(list, first_warm(list));
}

bool generations_are_alike(const struct generations *list)
{
    const size_t first = first_warm(list);
    const struct generation usual = find_usual(list, first);
    size_t alike = 0;
    for (size_t i = first; i < list->count; i++)
        alike += list->at[i].count == usual.count && list->at[i].bytes == usual.bytes;
    return 4 * alike >= 3 * (list->count - first);
}

/* Whether the silence since the last generation is longer than their rhythm explains. */
static bool has_stopped(const struct generations *list, uint64_t end)
{
    const uint64_t start = list->at[0].step, last = list->at[list->count - 1].last_step;
    uint64_t longest = 0;
    for (size_t i = first_warm(list) + 1; i < list->count; i++)
        longest = gap_before(list, i) > longest ? gap_before(list, i) : longest;
    if (end <= last + longest || end - last <= end / 10)
        return false;

    /* The chance that so many, coming at random, would all have come this early. */
    const double chance = pow((double)(last - start) / (double)(end - start), (double)list->count);
    return chance < 0.01 || end - last > 3 * longest;
}

/* Laplace's test for a trend in a series of events. */
struct trend {
    size_t generations;
    double centre; /* The mean birth, from 0 to 1. It is a half if the rate is constant. */
    double error;  /* The standard error of that. */
};

static struct trend find_trend(const struct generations *list, uint64_t from, uint64_t end)
{
    const size_t first = first_from(list, from);
    double sum = 0, count = 0;
    for (size_t i = first; i < list->count; i++) {
        sum += (double)list->at[i].count * ((double)(list->at[i].step - from) + 0.5);
        count += (double)list->at[i].count;
    }
    if (first == list->count)
        return (struct trend){0};
    return (struct trend){list->count - first, sum / count / (double)(end - from),
                          1 / sqrt(12 * (double)(list->count - first))};
}

static bool is_falling(const struct trend *trend)
{
    return trend->centre < 0.45 && trend->centre + 2.3 * trend->error < 0.5;
}

/* Whether the rate has surely stayed level from a step on, whatever it did before. */
static bool is_level_from(const struct generations *list, uint64_t from, uint64_t end)
{
    const struct trend trend = find_trend(list, from, end);
    if (trend.generations >= 6 && is_regular_from(list, list->count - trend.generations))
        return trend.centre + 0.5 / (double)trend.generations >= 0.47;
    return trend.generations && trend.centre - 1.5 * trend.error >= 0.42;
}

enum pace generations_pace(const struct generations *list, uint64_t end)
{
    if (has_stopped(list, end))
        return PACE_STOPPED;

    /* A silence that has been excused must not count as slowing down. */
    const uint64_t start = list->at[0].step, last = list->at[list->count - 1].last_step;
    if (end <= last || generations_are_regular(list))
        end = last + 1;
    const struct trend whole = find_trend(list, start + 1, end);
    if (!is_falling(&whole) || is_level_from(list, start + (end - start) / 4, end) ||
        is_level_from(list, start + (end - start) / 2, end))
        return PACE_STEADY;
    return PACE_SLOWING;
}

struct rate generations_rate(const struct generations *list)
{
    const size_t first = first_warm(list);
    struct rate rate = {.steps = list->at[list->count - 1].step - list->at[first].step};
    for (size_t i = first + 1; i < list->count; i++) {
        rate.count += list->at[i].count;
        rate.bytes += list->at[i].bytes;
        rate.generations++;
    }
    rate.steps += !rate.steps;
    return rate;
}

bool generations_cover(const struct generations *generations, size_t *cursor, uint64_t step)
{
    while (*cursor < generations->count && generations->at[*cursor].last_step < step)
        ++*cursor;
    return *cursor < generations->count && generations->at[*cursor].step <= step;
}
