/* A checkpoint in memory, from which a later replay of the same capture can go on. Like any
 * checkpoint it has the objects and the totals, but no page table and only the latest snapshots. */
#pragma once

#include "trace/replay/replay.h"

struct trace_bookmark {
    struct trace_place place;

    /* Private. */
    size_t added, deleted; /* As in the replay. */
    unsigned char *batches;
    size_t size;
};

/* About how many events take as long to replay as it would take to make one now. */
uint64_t trace_bookmark_cost(const struct trace_replay *replay);

/* Marks the place of a replay between two steps. Returns 0, or -1 with `error` set. */
int trace_bookmark_make(struct trace_bookmark *bookmark, struct trace_replay *replay,
                        struct error *error);

/* Like trace_replay_open(), but starts at the bookmark, and reads ahead. */
int trace_bookmark_open(struct trace_replay **out, struct trace_capture *capture,
                        const struct trace_bookmark *bookmark, struct error *error);

void trace_bookmark_free(struct trace_bookmark *bookmark);
