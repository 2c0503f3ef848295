#include "analysis/model/life_sums.h"

#include "base/program/maps.h"
#include "base/system/clock.h"

#define CHURN_STEPS 3
#define CHURN_TIME NS_PER_SECOND

_Static_assert(LIFE_INTERVALS <= 256 && TRACE_KIND_COUNT <= 128 && TRACE_HEAP_COUNT <= 4,
               "an origin and two intervals fit in a key");

static void add(struct map *by_key, struct life_sum more)
{
    const uint64_t key = (uint64_t)more.stack << 32 | (uint64_t)more.born << 24 | more.died << 16 |
                         more.kind << 3 | more.heap << 1 | more.churned;
    struct life_sum *sum = map_entry(by_key, key, sizeof *sum);
    if (!sum->tally.count) {
        *sum = more;
        return;
    }
    sum->tally.count += more.tally.count;
    sum->tally.bytes += more.tally.bytes;
}

void life_sums_halve(struct life_sums *sums)
{
    struct map merged = {0};
    for (size_t i = 0; i < sums->by_key.capacity; i++) {
        struct life_sum *sum = sums->by_key.slots[i].value;
        if (!sum)
            continue;
        sum->born /= 2;
        sum->died /= 2;
        add(&merged, *sum);
    }
    map_clear(&sums->by_key, free);
    sums->by_key = merged;
    sums->shift++;
}

void life_sums_add(struct life_sums *sums, const struct lifetime *row, bool churned)
{
    add(&sums->by_key, (struct life_sum){
                           .stack = row->as.created.stack,
                           .kind = (uint8_t)lifetime_kind(row),
                           .heap = row->heap,
                           .born = (uint8_t)life_interval(sums, row->born),
                           .died = (uint8_t)life_interval(sums, row->to),
                           .churned = churned,
                           .tally = {row->count, row->as.created.size},
                       });
}

void life_sums_clear(struct life_sums *sums)
{
    map_clear(&sums->by_key, free);
}

bool life_is_churn(const struct lifetime *row, uint64_t born_submit, const struct trace_totals *now)
{
    if (born_submit == UINT64_MAX) /* Its creation is folded. */
        return false;
    if (now->now.frame)
        return now->now.frame - row->frame <= CHURN_STEPS;
    return now->submits - born_submit <= CHURN_STEPS && now->now.time - row->time <= CHURN_TIME;
}
