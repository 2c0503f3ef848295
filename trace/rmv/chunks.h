/* Our private chunks in an .rmv file. All are compressed with a checksum, and have no header.
 *
 *   vkrmv.checkpoint, vkrmv.peak, vkrmv.history   whole batches of that section, back to back;
 *                                                 as many chunks as it takes, in order
 *   vkrmv.symbols                                 at most one, and opaque
 *   vkrmv.snapshots                               at most one: struct trace_snapshot_log
 *   vkrmv.info                                    exactly one: struct trace_rmv_info */
#pragma once

#include "rmt/rmt.h"
#include "trace/replay/source.h"
#include "trace/rmv/rmv.h"

/* Raised only for a change that an older vkrmv would misread. */
#define TRACE_RMV_VERSION 1

#define TRACE_RMV_PREFIX "vkrmv."
#define TRACE_RMV_INFO TRACE_RMV_PREFIX "info"
#define TRACE_RMV_SYMBOLS TRACE_RMV_PREFIX "symbols"
#define TRACE_RMV_SNAPSHOTS TRACE_RMV_PREFIX "snapshots"

/* Limits, after decompression. */
#define TRACE_RMV_CHUNK_BYTES (512u << 10) /* Of any chunk but the symbols. */
#define TRACE_RMV_SYMBOLS_BYTES (256u << 20)
#define TRACE_RMV_EVENT_BYTES (UINT64_C(64) << 30)

/* New fields go at the end. The sizes let a reader notice a chunk that has gone missing. */
struct trace_rmv_info {
    uint64_t id;
    struct trace_process process;
    struct trace_gpu gpu;
    struct trace_extent extent;
    uint64_t section_bytes[TRACE_SECTION_COUNT];
    uint64_t symbols_bytes;
    struct trace_identity identity; /* The first release's chunk ends before it. */
    uint64_t unused;                /* Earlier releases wrote the position of the peak here. */
    uint64_t plain_hint, short_timeline;
};

static inline const char *trace_rmv_section_name(enum trace_section section)
{
    static const char *const names[TRACE_SECTION_COUNT] = {
        TRACE_RMV_PREFIX "checkpoint",
        TRACE_RMV_PREFIX "peak",
        TRACE_RMV_PREFIX "history",
    };
    return names[section];
}

struct rmt_io trace_rmv_io(struct file *file);

/* Returns 0, or -1 with `error` set. */
int trace_rmv_open_reader(struct rmt_reader **out, struct file *file, struct error *error);

/* Passes on a failure of the reader, with its offset, and returns -1. */
int trace_rmv_fail_read(struct error *error, int result, const struct rmt_error *detail);

/* Takes what the writer returned. Returns 0 for 0, and otherwise -1 with `error` set. */
int trace_rmv_check_write(struct error *error, int result);
