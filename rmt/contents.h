/* The table of contents of either container: all that a file says, but for tokens and the data of
 * private chunks. */
#pragma once

#include "rmt/input.h"

struct rmt_entries {
    struct rmt_entry *items;
    size_t count;
};

struct rmt_contents {
    struct rmt_file file; /* Points into the rest. It has no frequency yet, and absolute times. */
    struct rmt_stream streams[RMT_MAX_STREAMS];
    struct rmt_entries parts[RMT_MAX_STREAMS]; /* The chunks that make up each stream. */
    struct rmt_entries private_entries;
    struct rmt_chunk *chunks;
    struct rmt_snapshot snapshots[RMT_MAX_SNAPSHOTS]; /* Owns the names. */
    uint64_t token_bytes;
};

/* `contents` is zeroed, and is to be freed whatever the result. */
int rmt_contents_load(struct rmt_contents *contents, struct rmt_input *input);
void rmt_contents_free(struct rmt_contents *contents);
