/* A batch as a journal stores it: unchanged, or with its columns as one Zstandard frame. The `size`
 * in its header is then less than the columns add up to. */
#pragma once

#include <zstd.h>

#include "trace/event/batch.h"
#include "trace/replay/source.h"

/* Copies the batch to `stored`, compressed if that can be done and makes it smaller. Makes the
 * compressor on first use. Returns the stored size. */
size_t batch_pack(void *stored, const void *batch, size_t size, ZSTD_CCtx **compressor);

/* A zeroed one is ready. */
struct batch_unpacker {
    ZSTD_DCtx *decompressor;
    unsigned char *batch;
};

/* Turns a view of a stored batch into one of the batch itself, which lasts until the next call.
 * Returns 0, or -1 with `error` set. */
int batch_unpack(struct batch_unpacker *unpacker, struct trace_batch_view *view,
                 struct error *error);

void batch_unpacker_clear(struct batch_unpacker *unpacker);
