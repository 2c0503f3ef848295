#include "cli/watch/chart.h"

#include "base/containers/arithmetic.h"
#include "base/containers/array.h"
#include "base/system/clock.h"

static struct chart_level level_of(const struct trace_totals *totals)
{
    return (struct chart_level){totals->live[TRACE_KIND_ALLOCATION].bytes, totals->bound};
}

static void plot(struct chart *chart)
{
    const uint64_t step = (chart->time - chart->start) / NS_PER_MS;
    series_hold(&chart->allocated, step);
    series_hold(&chart->bound, step);
    series_add(&chart->allocated, (struct point){chart->now.allocated, step});
    series_add(&chart->bound, (struct point){chart->now.bound, step});
}

static uint64_t second_at(const struct chart *chart, uint64_t time)
{
    return (time - chart->start) / NS_PER_SECOND;
}

void chart_start(struct chart *chart, const struct trace_totals *totals)
{
    *chart = (struct chart){
        .start = totals->now.time,
        .time = totals->now.time,
        .now = level_of(totals),
        .seconds = {level_of(totals)},
    };
    plot(chart);
}

void chart_free(struct chart *chart)
{
    series_free(&chart->allocated);
    series_free(&chart->bound);
}

void chart_advance(struct chart *chart, uint64_t time)
{
    if (time <= chart->time)
        return;
    const uint64_t last = second_at(chart, time), passed = last - second_at(chart, chart->time);
    for (uint64_t back = 0; back < passed && back < LENGTH(chart->seconds); back++)
        chart->seconds[(last - back) % LENGTH(chart->seconds)] = chart->now;
    chart->time = time;
    plot(chart);
}

void chart_add(struct chart *chart, const struct trace_totals *totals)
{
    const struct chart_level level = level_of(totals);
    if (level.allocated == chart->now.allocated && level.bound == chart->now.bound)
        return;
    chart_advance(chart, totals->now.time);
    chart->now = level;
    plot(chart);
}

uint64_t chart_highest(const struct series *series, size_t index, size_t count)
{
    size_t bucket = series->count * index / count;
    uint64_t bytes = series->at[bucket].high.value;
    while (++bucket < series->count * (index + 1) / count)
        bytes = larger(series->at[bucket].high.value, bytes);
    return bytes;
}

unsigned chart_recent(const struct chart *chart, struct chart_level *before,
                      struct chart_level *after)
{
    const uint64_t last = second_at(chart, chart->time);
    const unsigned seconds = smaller(last, CHART_RECENT_SECONDS);
    *before = chart->seconds[(last - seconds) % LENGTH(chart->seconds)];
    *after = chart->seconds[last % LENGTH(chart->seconds)];
    return seconds;
}
