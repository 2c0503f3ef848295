/* RMV saves its list of snapshots in the file. A private chunk remembers the list as we wrote it,
 * so that the difference is what was added, renamed and deleted there. */
#pragma once

#include "trace/rmv/chunks.h"

#define TRACE_RMV_SNAPSHOT_NAME_BYTES 128 /* With the NUL. As in RDF, so both containers agree. */

/* Stored on disk. */
enum trace_row_kind {
    TRACE_ROW_COMPUTED, /* Such as the peak. It counts as a snapshot only once renamed. */
    TRACE_ROW_RECORDED, /* It stands for the snapshot event at its position. */
    TRACE_ROW_FROM_RMV, /* Made there, in a file of which this one is a copy. */
};

/* The content of the chunk, as far as the rows that are in use. */
struct trace_snapshot_log {
    uint64_t start_time; /* The capture's time at the start of the stream. */
    struct trace_snapshot_row {
        uint64_t ticks; /* In RMV's list, where no two are the same. 0 for one that is not in it. */
        uint64_t position;
        uint64_t kind;
        char name[TRACE_RMV_SNAPSHOT_NAME_BYTES];
    } rows[3 * RMT_MAX_SNAPSHOTS];
};
_Static_assert(sizeof(struct trace_snapshot_log) <= TRACE_RMV_CHUNK_BYTES, "fits a chunk");

/* Finds how the file's snapshots differ from the first `count` rows. Returns false when out of
 * memory, and `edits` is then still to be freed. */
bool trace_snapshot_log_compare(const struct trace_snapshot_log *log, size_t count,
                                const struct rmt_file *file, uint64_t end_time,
                                struct trace_snapshot_edits *edits);
