#include "rmt/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <zstd_errors.h>

#include "rmt/bytes.h"

#define PACKED_BYTES (64u << 10)
#define USUAL_WINDOW_LOG 25 /* 32 MiB, which is enough for every level short of 21. */

int rmt_input_fail(struct rmt_input *input, int code, uint64_t offset, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(input->error.message, sizeof input->error.message, format, arguments);
    va_end(arguments);
    input->error.offset = offset;
    return code;
}

int rmt_input_no_memory(struct rmt_input *input)
{
    return rmt_input_fail(input, -ENOMEM, 0, "out of memory");
}

int rmt_input_read(struct rmt_input *input, void *data, size_t size, uint64_t offset,
                   const char *what)
{
    if (!rmt_input_holds(input, offset, size))
        return rmt_input_fail(input, -EBADMSG, rmt_min(offset, input->size),
                              "the file is cut short in %s", what);

    int error = size ? input->io.read(input->io.context, data, size, offset) : 0;
    if (!error)
        return 0;
    error = error < 0 ? error : -EIO;
    return rmt_input_fail(input, error, offset, "cannot read %s: %s", what, strerror(-error));
}

int rmt_cursor_open(struct rmt_cursor *cursor, struct rmt_input *input,
                    const struct rmt_entry *entry)
{
    cursor->entry = *entry;
    cursor->left = cursor->stored_read = 0;
    cursor->packed.pos = cursor->packed.size = 0;
    cursor->in_frame = false;

    if (entry->compression) {
        if (!cursor->packed.src && !(cursor->packed.src = malloc(PACKED_BYTES)))
            return rmt_input_no_memory(input);
        if (!cursor->decompressor && !(cursor->decompressor = ZSTD_createDCtx()))
            return rmt_input_no_memory(input);
        ZSTD_DCtx_reset(cursor->decompressor, ZSTD_reset_session_only);
        ZSTD_DCtx_setParameter(cursor->decompressor, ZSTD_d_windowLogMax,
                               cursor->window_log ? cursor->window_log : USUAL_WINDOW_LOG);
    }
    cursor->left = entry->size;
    return entry->size ? 0 : rmt_cursor_read(cursor, input, NULL, 0);
}

static int read_stored(struct rmt_cursor *cursor, struct rmt_input *input, void *data, size_t size)
{
    cursor->stored_read += size;
    return rmt_input_read(input, data, size, cursor->entry.offset + cursor->stored_read - size,
                          "a chunk");
}

static int refuse_frame(struct rmt_cursor *cursor, struct rmt_input *input, size_t result)
{
    ZSTD_ErrorCode code = ZSTD_getErrorCode(result);

    if (code == ZSTD_error_memory_allocation)
        return rmt_input_no_memory(input);
    return rmt_input_fail(input,
                          code == ZSTD_error_frameParameter_windowTooLarge ? -EFBIG : -EBADMSG,
                          cursor->entry.offset, "chunk %s does not decompress: %s",
                          cursor->entry.name, ZSTD_getErrorName(result));
}

/* Decompresses until `out` is full or the chunk has nothing more. */
static int decompress(struct rmt_cursor *cursor, struct rmt_input *input, ZSTD_outBuffer *out)
{
    ZSTD_inBuffer *packed = &cursor->packed;

    while (out->pos < out->size) {
        if (packed->pos == packed->size) {
            packed->pos = 0;
            packed->size = rmt_min(cursor->entry.stored_size - cursor->stored_read, PACKED_BYTES);
            int error = read_stored(cursor, input, (void *)packed->src, packed->size);
            if (error)
                return error;
        }
        if (!packed->size && !cursor->in_frame)
            break;

        size_t before = out->pos, result = ZSTD_decompressStream(cursor->decompressor, out, packed);
        if (ZSTD_isError(result))
            return refuse_frame(cursor, input, result);
        cursor->in_frame = result != 0;
        if (!packed->size && out->pos == before)
            break;
    }
    return 0;
}

int rmt_cursor_read(struct rmt_cursor *cursor, struct rmt_input *input, void *data, size_t size)
{
    cursor->left -= size;
    if (!cursor->entry.compression)
        return read_stored(cursor, input, data, size);

    uint8_t spare;
    ZSTD_outBuffer out = {data, size}, beyond = {&spare, sizeof spare};
    int error = decompress(cursor, input, &out);
    if (error || (!cursor->left && (error = decompress(cursor, input, &beyond))))
        return error;
    if (out.pos < size || beyond.pos || (!cursor->left && cursor->in_frame))
        return rmt_input_fail(input, -EBADMSG, cursor->entry.offset,
                              "chunk %s does not decompress to its %" PRIu64 " bytes",
                              cursor->entry.name, cursor->entry.size);
    return 0;
}

void rmt_cursor_free(struct rmt_cursor *cursor)
{
    ZSTD_freeDCtx(cursor->decompressor);
    free((void *)cursor->packed.src);
    *cursor = (struct rmt_cursor){0};
}
