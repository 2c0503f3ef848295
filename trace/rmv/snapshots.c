#include "trace/rmv/snapshots.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/containers/array.h"
#include "trace/rmv/describe.h"

/* What RMV's list holds beside the start, the peak and the leaks. */
#define RING_ROWS (RMT_MAX_SNAPSHOTS - 3)

static uint64_t ticks_at(const struct trace_snapshots *snapshots, uint64_t time)
{
    return trace_ticks_at(snapshots->log.start_time, time);
}

/* Another producer's capture keeps the snapshots that it has, and gets no others. */
static bool is_foreign(const struct trace_snapshots *snapshots)
{
    return snapshots->replay->capture->origin == TRACE_FROM_FOREIGN_RMV;
}

/* Moves the row to the end of the stream. If that is full, the row is left out. */
static void mark(struct trace_snapshots *snapshots, struct trace_snapshot_row *row,
                 const struct trace_place *place)
{
    row->ticks = rmt_writer_mark(snapshots->writer, ticks_at(snapshots, place->time), row->ticks);
    row->position = place->position;
}

/* ---- The peak and the leaks ----------------------------------------------------------------- */

/* As the ledger does, but only over the stream. */
static void track_peak(struct trace_snapshots *snapshots)
{
    const struct trace_totals *totals = snapshots->totals;
    const uint64_t bytes = totals->live[TRACE_KIND_ALLOCATION].bytes;

    if (bytes > snapshots->peak_bytes || (bytes && bytes == snapshots->peak_bytes &&
                                          (totals->bound > snapshots->peak_bound ||
                                           totals->peak.position == totals->now.position))) {
        snapshots->peak_bytes = bytes;
        snapshots->peak_bound = totals->bound;
        snapshots->peak_place = totals->now;
        snapshots->peak_unmarked = !is_foreign(snapshots);
    }
}

/* A mark ends its unit of time, so it waits for that unit to be over, if it can. */
void trace_snapshots_before_slow(struct trace_snapshots *snapshots, bool ends_peak)
{
    if (ends_peak || ticks_at(snapshots, snapshots->totals->now.time) / RMT_UNIT_TICKS >
                         ticks_at(snapshots, snapshots->peak_place.time) / RMT_UNIT_TICKS) {
        mark(snapshots, &snapshots->peak, &snapshots->peak_place);
        snapshots->peak_unmarked = false;
    }
}

/* The bytes of leaked allocations, and the number of leaked objects that RMV shows. */
static struct trace_tally count_leaks(const struct trace_totals *totals)
{
    struct trace_tally sum = {.bytes = totals->leaked[TRACE_KIND_ALLOCATION].bytes};

    for (uint32_t kind = 0; kind < TRACE_KIND_COUNT; kind++)
        sum.count += trace_kind_is_rmt_resource(kind) ? totals->leaked[kind].count : 0;
    return sum;
}

/* Leaks leave the stream at the next allocation, so the snapshot goes to the worst device. */
static void track_leaks(struct trace_snapshots *snapshots)
{
    const struct trace_tally all = count_leaks(snapshots->totals), worst = snapshots->worst_leak;
    const struct trace_tally own = {all.count - snapshots->leaked.count,
                                    all.bytes - snapshots->leaked.bytes};

    snapshots->leaked = all;
    if (own.bytes > worst.bytes || (own.bytes == worst.bytes && own.count > worst.count)) {
        snapshots->worst_leak = own;
        mark(snapshots, &snapshots->leaks, &snapshots->totals->now);
    }
}

void trace_snapshots_after(struct trace_snapshots *snapshots, const struct trace_event *event)
{
    track_peak(snapshots);
    if (event->type == TRACE_EVENT_DESTROY_DEVICE)
        track_leaks(snapshots);
}

/* ---- The list ------------------------------------------------------------------------------- */

struct trace_snapshots *trace_snapshots_create(struct rmt_writer *writer,
                                               const struct trace_replay *replay,
                                               uint64_t start_time)
{
    struct trace_snapshots *snapshots = malloc(sizeof *snapshots);

    if (!snapshots)
        return NULL;
    memset(snapshots, 0, offsetof(struct trace_snapshots, log));
    snapshots->writer = writer;
    snapshots->replay = replay;
    snapshots->totals = &replay->ledger->totals;
    snapshots->leaked = count_leaks(snapshots->totals);
    snapshots->log.start_time = start_time;
    return snapshots;
}

void trace_snapshots_start(struct trace_snapshots *snapshots)
{
    const uint64_t time = snapshots->log.start_time;

    if (time) {
        snprintf(snapshots->start.name, sizeof snapshots->start.name,
                 "vkrmv: this timeline starts %" PRIu64 ".%03u s into the run", time / 1000000000,
                 (unsigned)(time / 1000000 % 1000));
        mark(snapshots, &snapshots->start, &snapshots->totals->now);
    }
    track_peak(snapshots);
}

void trace_snapshots_add(struct trace_snapshots *snapshots,
                         const struct trace_named_moment *snapshot)
{
    if (is_foreign(snapshots)) {
        rmt_writer_snapshot(snapshots->writer, ticks_at(snapshots, snapshot->place.time),
                            snapshot->name);
        return;
    }

    struct trace_snapshot_row *row = &snapshots->log.rows[snapshots->count++ % RING_ROWS];
    *row = (struct trace_snapshot_row){
        .kind = snapshot->trigger == TRACE_TRIGGER_RMV ? TRACE_ROW_FROM_RMV : TRACE_ROW_RECORDED};
    rmt_copy_text(row->name, sizeof row->name, *snapshot->name ? snapshot->name : "Snapshot",
                  SIZE_MAX);
    mark(snapshots, row, &snapshot->place);
}

static int compare_rows(const void *left, const void *right)
{
    const struct trace_snapshot_row *a = left, *b = right;
    return (a->ticks > b->ticks) - (a->ticks < b->ticks);
}

/* Puts the rows that RMV will list at the start of the log, and returns their number. They go by
 * time, but the peak is last: that is the one which RMV selects. */
static size_t gather(struct trace_snapshots *snapshots)
{
    struct trace_snapshot_row *rows = snapshots->log.rows;
    size_t count = smaller(snapshots->count, RING_ROWS), kept = 0;

    strcpy(snapshots->leaks.name, "leaks");
    snprintf(snapshots->peak.name, sizeof snapshots->peak.name, "%s",
             snapshots->peak_bytes == snapshots->totals->peak_bytes ? "peak"
                                                                    : "peak of this timeline");
    rows[count++] = snapshots->start;
    rows[count++] = snapshots->leaks;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].ticks)
            rows[kept++] = rows[i];
    }
    qsort(rows, kept, sizeof *rows, compare_rows);
    if (snapshots->peak.ticks)
        rows[kept++] = snapshots->peak;
    return kept;
}

int trace_snapshots_write(struct trace_snapshots *snapshots)
{
    const struct trace_snapshot_edits *edits = &snapshots->replay->capture->edits;
    const struct rmt_chunk chunk = {TRACE_RMV_SNAPSHOTS, TRACE_RMV_VERSION};
    struct trace_snapshot_log *log = &snapshots->log;
    size_t count = gather(snapshots);

    for (size_t i = 0; i < count; i++)
        rmt_writer_name_mark(snapshots->writer, log->rows[i].ticks, log->rows[i].name);
    if (is_foreign(snapshots))
        return 0;

    /* Those deleted in RMV get rows that match nothing, and so stay deleted. */
    for (size_t i = 0; i < edits->deleted_count && count < LENGTH(log->rows); i++)
        log->rows[count++] = (struct trace_snapshot_row){0, edits->deleted[i], TRACE_ROW_RECORDED};
    return rmt_writer_chunk(snapshots->writer, &chunk, NULL, log,
                            sizeof log->start_time + count * sizeof *log->rows, RMT_PACK_COMPRESS);
}
