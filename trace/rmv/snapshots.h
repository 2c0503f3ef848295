/* The snapshots that RMV lists: the capture's own, the peak, the leaks, and the start of a timeline
 * that is cut. Which moment is the peak is known only at the end, so each candidate is marked as it
 * passes, and all are named last. A second replay would slow the program's exit by half. */
#pragma once

#include "trace/replay/replay.h"
#include "trace/rmv/snapshot_log.h"

struct trace_snapshots {
    struct rmt_writer *writer;
    const struct trace_replay *replay;
    const struct trace_totals *totals;

    uint64_t peak_bytes, peak_bound;
    struct trace_place peak_place;
    bool peak_unmarked;
    struct trace_tally leaked, worst_leak; /* By all devices so far, and by one. */
    struct trace_snapshot_row start, peak, leaks;

    size_t count; /* Of the capture's own so far. The latest are in the log's rows, as a ring. */
    struct trace_snapshot_log log;
};

/* RMT's time for the capture's, in a stream that opens at `start_time`. */
static inline uint64_t trace_ticks_at(uint64_t start_time, uint64_t time)
{
    return time > start_time ? (time - start_time) / 1000 : 0;
}

/* Returns NULL when out of memory. Release it with free(). */
struct trace_snapshots *trace_snapshots_create(struct rmt_writer *writer,
                                               const struct trace_replay *replay,
                                               uint64_t start_time);

/* Call once the stream holds what was live at its start. */
void trace_snapshots_start(struct trace_snapshots *snapshots);

void trace_snapshots_before_slow(struct trace_snapshots *snapshots, bool ends_peak);

/* Call before putting tokens, and say whether they must stay out of a peak just reached. */
static inline void trace_snapshots_before(struct trace_snapshots *snapshots, bool ends_peak)
{
    if (snapshots->peak_unmarked)
        trace_snapshots_before_slow(snapshots, ends_peak);
}

/* Call after the tokens of each event. */
void trace_snapshots_after(struct trace_snapshots *snapshots, const struct trace_event *event);

void trace_snapshots_add(struct trace_snapshots *snapshots,
                         const struct trace_named_moment *snapshot);

/* Names them all, and writes the log. Returns 0 or a negative errno value. */
int trace_snapshots_write(struct trace_snapshots *snapshots);
