/* Turns the changes of a replayed ledger into RMT tokens. docs/rmt.md says what RMV then shows. */
#pragma once

#include "base/containers/map.h"
#include "trace/replay/replay.h"
#include "trace/rmv/addresses.h"
#include "trace/rmv/rmv.h"
#include "trace/rmv/snapshots.h"

/* The caller sets `writer`, `replay`, `options` and `foreign`, and zeroes the rest. */
struct trace_converter {
    struct trace_consumer consumer;
    struct rmt_writer *writer;
    struct trace_replay *replay;
    const struct trace_rmv_options *options;
    bool foreign; /* The capture has heaps of its own to name its allocations. */

    int error;           /* The first failure, as a negative errno value. */
    uint64_t start_time; /* The capture's time at the start of the stream. */
    uint32_t last_id;
    struct trace_address_space backed, unbacked;
    uint64_t committed_bytes; /* Over the whole stream. */
    bool started, commits_deferred;
    struct spans stale_pages; /* Those that the kernel has changed since RMV was last told. */
    struct map site_names;    /* By stack id. */
    struct map renames;       /* A count, by object id, for those named more than once. */
    struct map fillers;       /* By object id, the resource that fills a block of the driver's. */
    struct trace_leak *leaks;
    size_t leak_count;
    struct trace_snapshots *snapshots;
};

/* Opens the stream with what is live now, which is taken to be at `time`, and follows the replay
 * from then on. Returns 0, or -1 with `error` set. */
int trace_converter_start(struct trace_converter *converter, uint64_t time, struct error *error);

/* Ends the stream, and writes its snapshots. */
void trace_converter_end(struct trace_converter *converter, uint64_t time);
void trace_converter_free(struct trace_converter *converter);
