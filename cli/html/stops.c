#include "cli/html/stops.h"

#include <stdlib.h>

#include "cli/analysis/progress.h"
#include "cli/analysis/ranking.h"
#include "cli/util/memory.h"

#define SHORT_HISTORY 16 /* Events for each slice. */

struct candidate {
    uint64_t position, allocated, bound;
};

struct piece {
    uint64_t time_slice, event_slice;
    struct candidate highest, lowest, most_bound, last;
};

static void add_stop(struct stops *stops, uint64_t position)
{
    *APPEND(stops->at, stops->count) = position;
}

static void end_piece(struct stops *stops, const struct piece *piece)
{
    add_stop(stops, piece->highest.position);
    add_stop(stops, piece->lowest.position);
    add_stop(stops, piece->most_bound.position);
    add_stop(stops, piece->last.position);
}

static struct piece start_piece(const struct trace_totals *totals, uint64_t time_slice,
                                uint64_t event_slice)
{
    const struct candidate now = {totals->now.position, totals->live[TRACE_KIND_ALLOCATION].bytes,
                                  totals->bound};
    return (struct piece){time_slice, event_slice, now, now, now, now};
}

static void extend_piece(struct piece *piece, struct candidate now)
{
    if (now.allocated > piece->highest.allocated ||
        (now.allocated == piece->highest.allocated && now.bound > piece->highest.bound))
        piece->highest = now;
    if (now.allocated < piece->lowest.allocated)
        piece->lowest = now;
    if (now.bound > piece->most_bound.bound)
        piece->most_bound = now;
    piece->last = now;
}

/* The first of 1, 5, 10, 50... that leaves at most `most` intervals. */
static uint64_t round_interval(uint64_t length, uint64_t most)
{
    uint64_t interval = 1;
    for (unsigned i = 0; length / interval > most; i++)
        interval *= i % 2 ? 2 : 5;
    return interval;
}

static int compare_positions(const void *a, const void *b)
{
    return GREATER_FIRST(*(const uint64_t *)b, *(const uint64_t *)a);
}

static void sort_stops(struct stops *stops)
{
    size_t kept = 0;
    qsort(stops->at, stops->count, sizeof *stops->at, compare_positions);
    for (size_t i = 0; i < stops->count; i++) {
        if (!kept || stops->at[i] != stops->at[kept - 1])
            stops->at[kept++] = stops->at[i];
    }
    stops->count = kept;
}

int stops_choose(struct stops *stops, const struct analysis *analysis, uint64_t resolution,
                 struct trace_error *error)
{
    const struct trace_place *start = &analysis->start, *end = &analysis_totals(analysis)->now;
    const uint64_t events = end->position - start->position;
    const uint64_t slice_events =
        events <= SHORT_HISTORY * resolution ? 1 : events / resolution + 1;
    const uint64_t slice_time = (end->time - start->time) / resolution + 1;
    const uint64_t frame_interval = round_interval(end->frame - start->frame, resolution);

    struct trace_replay *replay;
    if (trace_replay_open(&replay, analysis->capture, error))
        return -1;
    const struct trace_totals *totals = &replay->ledger->totals;
    struct progress progress = {"Sampling", start->position, end->position};
    struct piece piece = start_piece(totals, UINT64_MAX, UINT64_MAX);
    int result;
    while ((result = trace_replay_step(replay, error)) > 0) {
        const struct piece next =
            start_piece(totals, totals->now.time / slice_time, totals->now.position / slice_events);
        if (next.time_slice == piece.time_slice && next.event_slice == piece.event_slice) {
            extend_piece(&piece, next.last);
        } else {
            end_piece(stops, &piece);
            piece = next;
        }
        if (replay->event.type == TRACE_EVENT_FRAME &&
            (totals->now.frame - 1) % frame_interval == 0)
            add_stop(stops, totals->now.position);
        progress_update(&progress, totals->now.position);
    }
    end_piece(stops, &piece);
    progress_clear(&progress);
    trace_replay_close(&replay);
    sort_stops(stops);
    return result;
}

size_t stops_find(const struct stops *stops, uint64_t position)
{
    const uint64_t *found =
        bsearch(&position, stops->at, stops->count, sizeof position, compare_positions);
    return found ? (size_t)(found - stops->at) : 0;
}
