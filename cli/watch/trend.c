#include "cli/watch/trend.h"

#include "base/containers/array.h"
#include "base/system/clock.h"

static struct trend_level level_of(const struct trace_totals *totals)
{
    return (struct trend_level){totals->live[TRACE_KIND_ALLOCATION].bytes, totals->bound};
}

static void plot(struct trend *trend)
{
    const uint64_t step = (trend->time - trend->start) / NS_PER_MS;
    series_hold(&trend->allocated, step);
    series_hold(&trend->bound, step);
    series_add(&trend->allocated, (struct point){trend->now.allocated, step});
    series_add(&trend->bound, (struct point){trend->now.bound, step});
}

static uint64_t second_at(const struct trend *trend, uint64_t time)
{
    return (time - trend->start) / NS_PER_SECOND;
}

void trend_start(struct trend *trend, const struct trace_totals *totals)
{
    *trend = (struct trend){
        .start = totals->now.time,
        .time = totals->now.time,
        .now = level_of(totals),
        .seconds = {level_of(totals)},
    };
    plot(trend);
}

void trend_advance(struct trend *trend, uint64_t time)
{
    if (time <= trend->time)
        return;
    const uint64_t last = second_at(trend, time), passed = last - second_at(trend, trend->time);
    for (uint64_t back = 0; back < passed && back < LENGTH(trend->seconds); back++)
        trend->seconds[(last - back) % LENGTH(trend->seconds)] = trend->now;
    trend->time = time;
    plot(trend);
}

void trend_add(struct trend *trend, const struct trace_totals *totals)
{
    const struct trend_level level = level_of(totals);
    if (level.allocated == trend->now.allocated && level.bound == trend->now.bound)
        return;
    trend_advance(trend, totals->now.time);
    trend->now = level;
    plot(trend);
}

uint64_t trend_highest(const struct series *series, size_t index, size_t count)
{
    size_t bucket = series->count * index / count;
    uint64_t bytes = series->at[bucket].high.bytes;
    while (++bucket < series->count * (index + 1) / count)
        bytes = series->at[bucket].high.bytes > bytes ? series->at[bucket].high.bytes : bytes;
    return bytes;
}

unsigned trend_recent(const struct trend *trend, struct trend_level *before,
                      struct trend_level *after)
{
    const uint64_t last = second_at(trend, trend->time);
    const unsigned seconds = last < TREND_RECENT_SECONDS ? last : TREND_RECENT_SECONDS;
    *before = trend->seconds[(last - seconds) % LENGTH(trend->seconds)];
    *after = trend->seconds[last % LENGTH(trend->seconds)];
    return seconds;
}
