#include "trace/journal/packing.h"

#include <stdlib.h>
#include <string.h>

#define COMPRESSION_LEVEL 1

size_t batch_pack(void *stored, const void *batch, size_t size, ZSTD_CCtx **compressor)
{
    struct trace_batch_header header;
    const size_t columns = size - sizeof header;
    if (!*compressor)
        *compressor = ZSTD_createCCtx();
    const size_t packed =
        *compressor
            ? ZSTD_compressCCtx(*compressor, (char *)stored + sizeof header, columns,
                                (const char *)batch + sizeof header, columns, COMPRESSION_LEVEL)
            : columns;
    if (ZSTD_isError(packed) || packed == columns) {
        memcpy(stored, batch, size);
        return size;
    }

    memcpy(&header, batch, sizeof header);
    header.size = (uint32_t)(sizeof header + packed);
    memcpy(stored, &header, sizeof header);
    return header.size;
}

int batch_unpack(struct batch_unpacker *unpacker, struct trace_batch_view *view,
                 struct error *error)
{
    struct trace_batch_header header;
    size_t columns = 0;
    memcpy(&header, view->data, sizeof header);
    for (int column = 0; column < TRACE_COLUMN_COUNT; column++)
        columns += header.column_sizes[column];
    if (view->size >= sizeof header + columns)
        return 0;

    if ((!unpacker->decompressor && !(unpacker->decompressor = ZSTD_createDCtx())) ||
        (!unpacker->batch && !(unpacker->batch = malloc(TRACE_BATCH_MAX))))
        return error_set_memory(error);
    if (ZSTD_decompressDCtx(unpacker->decompressor, unpacker->batch + sizeof header,
                            TRACE_BATCH_MAX - sizeof header,
                            (const char *)view->data + sizeof header,
                            view->size - sizeof header) != columns)
        return error_set_damage(error, view->offset, "a batch cannot be decompressed");

    header.size = (uint32_t)(sizeof header + columns);
    memcpy(unpacker->batch, &header, sizeof header);
    view->data = unpacker->batch;
    view->size = header.size;
    return 0;
}

void batch_unpacker_clear(struct batch_unpacker *unpacker)
{
    ZSTD_freeDCtx(unpacker->decompressor);
    free(unpacker->batch);
    *unpacker = (struct batch_unpacker){0};
}
