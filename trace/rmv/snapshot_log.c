#include "trace/rmv/snapshot_log.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"

static bool is_same(const struct trace_snapshot_row *row, const struct rmt_snapshot *snapshot)
{
    return row->ticks == snapshot->time &&
           strnlen(snapshot->name, sizeof row->name) < sizeof row->name &&
           !strncmp(row->name, snapshot->name, sizeof row->name);
}

static bool is_listed(const struct trace_snapshot_row *row, const struct rmt_file *file)
{
    for (size_t i = 0; i < file->snapshot_count; i++) {
        if (is_same(row, &file->snapshots[i]))
            return true;
    }
    return false;
}

static bool is_logged(const struct rmt_snapshot *snapshot, const struct trace_snapshot_log *log,
                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (log->rows[i].kind != TRACE_ROW_FROM_RMV && is_same(&log->rows[i], snapshot))
            return true;
    }
    return false;
}

static uint64_t time_at(const struct trace_snapshot_log *log, uint64_t ticks)
{
    ticks = excess_over(ticks, RMT_LEAD_IN_TICKS);
    return log->start_time + smaller(ticks, RMT_MAX_TICKS) * 1000;
}

/* RMV shows all the tokens of the snapshot's unit of time. What follows a snapshot of ours is put
 * in a later unit, whatever its own time, so the next of ours is a limit too. */
static struct trace_added_snapshot place(const struct trace_snapshot_log *log, size_t count,
                                         uint64_t ticks, uint64_t end_time)
{
    struct trace_added_snapshot added = {
        .time = time_at(log, ticks) < end_time ? time_at(log, ticks) : end_time,
        .last_time = time_at(log, ticks | (RMT_UNIT_TICKS - 1)) + 999,
        .last_position = UINT64_MAX,
    };

    for (const struct trace_snapshot_row *row = log->rows; row < log->rows + count; row++) {
        if (row->ticks / RMT_UNIT_TICKS >= ticks / RMT_UNIT_TICKS && row->ticks &&
            row->position < added.last_position)
            added.last_position = row->position;
    }
    return added;
}

static int compare_added(const void *left, const void *right)
{
    const struct trace_added_snapshot *a = left, *b = right;

    if (a->last_time != b->last_time)
        return a->last_time < b->last_time ? -1 : 1;
    return a->time != b->time ? (a->time < b->time ? -1 : 1) : strcmp(a->name, b->name);
}

bool trace_snapshot_log_compare(const struct trace_snapshot_log *log, size_t count,
                                const struct rmt_file *file, uint64_t end_time,
                                struct trace_snapshot_edits *edits)
{
    if (!(edits->deleted = calloc(count + 1, sizeof *edits->deleted)) ||
        !(edits->added = calloc(file->snapshot_count + 1, sizeof *edits->added)))
        return false;

    for (const struct trace_snapshot_row *row = log->rows; row < log->rows + count; row++) {
        if (row->kind == TRACE_ROW_RECORDED && !is_listed(row, file))
            edits->deleted[edits->deleted_count++] = row->position;
    }
    for (size_t i = 0; i < file->snapshot_count; i++) {
        const struct rmt_snapshot *snapshot = &file->snapshots[i];
        if (!*snapshot->name || is_logged(snapshot, log, count))
            continue;

        struct trace_added_snapshot added = place(log, count, snapshot->time, end_time);
        if (!(added.name = strdup(snapshot->name)))
            return false;
        edits->added[edits->added_count++] = added;
    }
    qsort(edits->deleted, edits->deleted_count, sizeof *edits->deleted, compare_uint64);
    qsort(edits->added, edits->added_count, sizeof *edits->added, compare_added);
    return true;
}
