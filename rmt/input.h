/* Reading the bytes of a file, and of a chunk in it, with every failure described. */
#pragma once

#include <zstd.h>

#include "rmt/container.h"

struct rmt_input {
    struct rmt_io io;
    uint64_t size;
    struct rmt_error error; /* The latest. */
};

/* Describes a failure at `offset` in the file, and returns `code`. */
__attribute__((format(printf, 4, 5))) int rmt_input_fail(struct rmt_input *input, int code,
                                                         uint64_t offset, const char *format, ...);
int rmt_input_no_memory(struct rmt_input *input);

static inline bool rmt_input_holds(const struct rmt_input *input, uint64_t offset, uint64_t size)
{
    return offset <= input->size && size <= input->size - offset;
}

/* `what` names the bytes for the message, should the file end before them. */
int rmt_input_read(struct rmt_input *input, void *data, size_t size, uint64_t offset,
                   const char *what);

/* A position in the data of a chunk. Zeros make one that is at the end of an empty chunk. */
struct rmt_cursor {
    struct rmt_entry entry;
    uint64_t left;        /* Bytes still to give. */
    uint64_t stored_read; /* Bytes taken from the file. */

    int window_log; /* Frames that need a larger window are refused. 0 for the usual limit. */
    ZSTD_DCtx *decompressor; /* Made on first use, with the buffer of `packed`. */
    ZSTD_inBuffer packed;
    bool in_frame;
};

/* `entry` lies within the file. */
int rmt_cursor_open(struct rmt_cursor *cursor, struct rmt_input *input,
                    const struct rmt_entry *entry);

/* `size` is at most cursor->left. Reading the last byte checks that the data ends there. */
int rmt_cursor_read(struct rmt_cursor *cursor, struct rmt_input *input, void *data, size_t size);

void rmt_cursor_free(struct rmt_cursor *cursor);
