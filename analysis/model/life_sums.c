#include "analysis/model/life_sums.h"

#include <string.h>

#include "base/program/maps.h"
#include "base/system/clock.h"

#define CHURN_STEPS 3
#define CHURN_TIME NS_PER_SECOND

static struct life_sum *sum_for(struct life_sums *sums, const struct lifetime *row)
{
    const uint64_t key = (uint64_t)row->as.created.stack << 32 | lifetime_kind(row) << 16 |
                         row->heap << 1 | lifetime_has(row, TRACE_FLAG_IMPORTED);
    struct life_sum *sum = map_entry(&sums->by_key, key, sizeof *sum);
    const uint64_t size = row->as.created.size, largest = sum->example.as.created.size;
    if (!sum->example.id || size > largest || (size == largest && row->id < sum->example.id)) {
        lifetime_release(&sum->example);
        sum->example = lifetime_copy(row);
    }
    return sum;
}

static uint64_t order_of(struct step_counts tick)
{
    return tick.frame + tick.submit;
}

static uint64_t interval_of(const struct life_sums *sums, struct step_counts tick)
{
    return order_of(tick) >> sums->shift;
}

static void merge_batch(struct life_batch *into, const struct life_batch *more)
{
    if (order_of(more->first) < order_of(into->first))
        into->first = more->first;
    if (order_of(more->last) > order_of(into->last))
        into->last = more->last;
    if (order_of(more->last_death) > order_of(into->last_death))
        into->last_death = more->last_death;
    if (more->least_size < into->least_size)
        into->least_size = more->least_size;
    into->tally.count += more->tally.count;
    into->tally.bytes += more->tally.bytes;
    into->large.count += more->large.count;
    into->large.bytes += more->large.bytes;
}

/* Merges each pair of neighbouring intervals. */
static void halve(struct life_sums *sums)
{
    sums->shift++;
    life_sums_foreach (sum, sums) {
        size_t count = 0;
        for (size_t i = 0; i < sum->batch_count; i++) {
            const struct life_batch batch = sum->batches[i];
            if (count &&
                interval_of(sums, sum->batches[count - 1].first) == interval_of(sums, batch.first))
                merge_batch(&sum->batches[count - 1], &batch);
            else
                sum->batches[count++] = batch;
        }
        sum->batch_count = count;
    }
}

static void add_to_batch(struct life_sums *sums, struct life_sum *sum, const struct lifetime *row)
{
    const struct step_counts born = lifetime_birth(row);
    const uint64_t size = row->as.created.size;
    struct life_batch one = {born, born, row->ended, {row->count, size}, .least_size = size};
    if (size >= LARGE_RESOURCE)
        one.large = one.tally;
    while (interval_of(sums, born) >= LIFE_INTERVALS)
        halve(sums);

    const uint64_t interval = interval_of(sums, born);
    size_t place = sum->batch_count;
    while (place && interval_of(sums, sum->batches[place - 1].first) > interval)
        place--;
    if (place && interval_of(sums, sum->batches[place - 1].first) == interval) {
        merge_batch(&sum->batches[place - 1], &one);
        return;
    }
    APPEND(sum->batches, sum->batch_count);
    memmove(sum->batches + place + 1, sum->batches + place,
            (sum->batch_count - 1 - place) * sizeof one);
    sum->batches[place] = one;
}

static void add_churn(struct life_sum *sum, const struct lifetime *row)
{
    if (row->churned) {
        sum->churn.count += row->count;
        sum->churn.bytes += row->as.created.size;
    }
}

void life_sums_add(struct life_sums *sums, const struct lifetime *row)
{
    struct life_sum *sum = sum_for(sums, row);
    if (row->ended.frame - row->frame > sum->longest.frame)
        sum->longest.frame = row->ended.frame - row->frame;
    if (row->ended.submit - row->submit > sum->longest.submit)
        sum->longest.submit = row->ended.submit - row->submit;
    add_churn(sum, row);
    add_to_batch(sums, sum, row);
}

void life_sums_add_churn(struct life_sums *sums, const struct lifetime *row)
{
    if (row->churned)
        add_churn(sum_for(sums, row), row);
}

struct life_sums life_sums_copy(const struct life_sums *sums)
{
    struct life_sums copy = {sums->shift};
    life_sums_foreach (sum, sums) {
        struct life_sum *twin = sum_for(&copy, &sum->example);
        twin->longest = sum->longest;
        twin->churn = sum->churn;
        for (size_t i = 0; i < sum->batch_count; i++)
            *APPEND(twin->batches, twin->batch_count) = sum->batches[i];
    }
    return copy;
}

static void free_sum(void *value)
{
    struct life_sum *sum = value;
    lifetime_release(&sum->example);
    free(sum->batches);
    free(sum);
}

void life_sums_clear(struct life_sums *sums)
{
    map_clear(&sums->by_key, free_sum);
    sums->shift = 0;
}

bool life_is_churn(const struct lifetime *row, const struct trace_totals *now)
{
    if (row->born_folded)
        return false;
    if (now->now.frame)
        return now->now.frame - row->frame <= CHURN_STEPS;
    return now->submits - row->submit <= CHURN_STEPS && now->now.time - row->time <= CHURN_TIME;
}
