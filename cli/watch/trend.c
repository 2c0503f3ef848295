#include "cli/watch/trend.h"

#include "cli/util/memory.h"
#include "trace/clock.h"

static struct level level_of(const struct trace_totals *totals)
{
    return (struct level){totals->live[TRACE_KIND_ALLOCATION].bytes, totals->bound};
}

static struct level higher(struct level a, struct level b)
{
    return (struct level){a.allocated > b.allocated ? a.allocated : b.allocated,
                          a.bound > b.bound ? a.bound : b.bound};
}

static uint64_t slot_at(const struct trend *trend, uint64_t time)
{
    return (time - trend->start) / trend->slot_length;
}

static uint64_t second_at(const struct trend *trend, uint64_t time)
{
    return (time - trend->start) / TRACE_NS_PER_SECOND;
}

void trend_start(struct trend *trend, const struct trace_totals *totals)
{
    *trend = (struct trend){
        .start = totals->now.time,
        .time = totals->now.time,
        .now = level_of(totals),
        .slot_length = TRACE_NS_PER_MS,
        .slots = {level_of(totals)},
        .seconds = {level_of(totals)},
    };
}

void trend_advance(struct trend *trend, uint64_t time)
{
    if (time <= trend->time)
        return;
    /* Slots to come are zero. */
    for (; slot_at(trend, time) >= TREND_SLOTS; trend->slot_length *= 2) {
        for (size_t i = 0; i < TREND_SLOTS; i++)
            trend->slots[i] = i < TREND_SLOTS / 2
                                  ? higher(trend->slots[2 * i], trend->slots[2 * i + 1])
                                  : (struct level){0};
    }
    for (uint64_t i = slot_at(trend, trend->time) + 1; i <= slot_at(trend, time); i++)
        trend->slots[i] = trend->now;

    const uint64_t last = second_at(trend, time), passed = last - second_at(trend, trend->time);
    for (uint64_t back = 0; back < passed && back < LENGTH(trend->seconds); back++)
        trend->seconds[(last - back) % LENGTH(trend->seconds)] = trend->now;
    trend->time = time;
}

void trend_add(struct trend *trend, const struct trace_totals *totals)
{
    const struct level level = level_of(totals);
    if (level.allocated == trend->now.allocated && level.bound == trend->now.bound)
        return;
    trend_advance(trend, totals->now.time);
    struct level *slot = &trend->slots[slot_at(trend, trend->time)];
    *slot = higher(*slot, level);
    trend->now = level;
}

struct level trend_part(const struct trend *trend, size_t index, size_t count)
{
    const uint64_t slots = slot_at(trend, trend->time) + 1;
    uint64_t slot = slots * index / count;
    struct level level = trend->slots[slot];
    while (++slot < slots * (index + 1) / count)
        level = higher(level, trend->slots[slot]);
    return level;
}

unsigned trend_recent(const struct trend *trend, struct level *before, struct level *after)
{
    const uint64_t last = second_at(trend, trend->time);
    const unsigned seconds = last < TREND_RECENT_SECONDS ? last : TREND_RECENT_SECONDS;
    *before = trend->seconds[(last - seconds) % LENGTH(trend->seconds)];
    *after = trend->seconds[last % LENGTH(trend->seconds)];
    return seconds;
}
