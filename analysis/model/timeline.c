#include "analysis/model/timeline.h"

#include "base/containers/ranking.h"
#include "base/program/memory.h"

#define SHORT_HISTORY 16 /* Events for each slice. */

static void plot(struct series series[AXES], const struct timeline *timeline, uint64_t bytes)
{
    const struct trace_place *start = &timeline->start, *now = &timeline->now;
    if (series->count && bytes == series->last.value)
        return;
    series_add(&series[BY_TIME], (struct point){bytes, now->time - start->time, now->position});
    series_add(&series[BY_EVENTS],
               (struct point){bytes, now->position - start->position, now->position});
}

static void plot_totals(struct timeline *timeline)
{
    const struct trace_totals *totals = &timeline->consumer.ledger->totals;
    timeline->now = totals->now;
    plot(timeline->allocated, timeline, totals->live[TRACE_KIND_ALLOCATION].bytes);
    plot(timeline->bound, timeline, totals->bound);
}

static void thin_frames(struct timeline *timeline, size_t most)
{
    while ((timeline->now.frame - timeline->start.frame) / timeline->interval > most) {
        size_t kept = 0;
        timeline->interval *= timeline->thinnings++ % 2 ? 2 : 5;
        for (size_t i = 0; i < timeline->frame_count; i++) {
            if ((timeline->frames[i].frame - 1) % timeline->interval == 0)
                timeline->frames[kept++] = timeline->frames[i];
        }
        timeline->frame_count = kept;
    }
}

static void start(void *self)
{
    struct timeline *timeline = self;
    timeline->start = timeline->consumer.ledger->totals.now;
    plot_totals(timeline);
}

static void follow(void *self, const struct trace_event *event)
{
    struct timeline *timeline = self;
    plot_totals(timeline);
    if (event->type != TRACE_EVENT_FRAME)
        return;
    thin_frames(timeline, TIMELINE_RESOLUTION);
    if ((timeline->now.frame - 1) % timeline->interval == 0)
        timeline->frames[timeline->frame_count++] = timeline->now;
}

struct timeline *timeline_open(void)
{
    struct timeline *timeline = new_array(1, sizeof *timeline);
    timeline->consumer = (struct trace_consumer){.start = start, .after = follow};
    timeline->interval = 1;
    return timeline;
}

static void add(struct positions *positions, uint64_t position)
{
    *APPEND(positions->at, positions->count) = position;
}

static void add_extremes(struct positions *positions, struct series *series, size_t resolution,
                         bool lows)
{
    while (series->count > resolution + resolution / 2)
        series_halve(series);
    for (size_t i = 0; i < series->count; i++) {
        add(positions, series->at[i].high.position);
        if (lows)
            add(positions, series->at[i].low.position);
    }
    add(positions, series->last.position);
}

static int compare_positions(const void *a, const void *b)
{
    return GREATER_FIRST(*(const uint64_t *)b, *(const uint64_t *)a);
}

void timeline_choose(struct timeline *timeline, size_t resolution, struct positions *positions)
{
    const uint64_t first = timeline->start.position, last = timeline->now.position;
    for (uint64_t i = first; last - first <= SHORT_HISTORY * resolution && i < last; i++)
        add(positions, i);
    add(positions, first);
    add(positions, last);
    for (enum axis axis = 0; axis < AXES; axis++) {
        add_extremes(positions, &timeline->allocated[axis], resolution, true);
        add_extremes(positions, &timeline->bound[axis], resolution, false);
    }
    thin_frames(timeline, resolution);
    for (size_t i = 0; i < timeline->frame_count; i++)
        add(positions, timeline->frames[i].position);

    size_t kept = 0;
    qsort(positions->at, positions->count, sizeof *positions->at, compare_positions);
    for (size_t i = 0; i < positions->count; i++) {
        if (!kept || positions->at[i] != positions->at[kept - 1])
            positions->at[kept++] = positions->at[i];
    }
    positions->count = kept;
}

void timeline_close(struct timeline *timeline)
{
    for (enum axis axis = 0; axis < AXES; axis++) {
        series_free(&timeline->allocated[axis]);
        series_free(&timeline->bound[axis]);
    }
    free(timeline);
}
