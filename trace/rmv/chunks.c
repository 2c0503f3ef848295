#include "trace/rmv/chunks.h"

#include <errno.h>
#include <inttypes.h>

static int read_file(void *file, void *data, size_t size, uint64_t offset)
{
    return trace_file_read(file, data, size, offset);
}

static int write_file(void *file, const void *data, size_t size, uint64_t offset)
{
    return trace_file_write(file, data, size, offset);
}

struct rmt_io trace_rmv_io(struct trace_file *file)
{
    return (struct rmt_io){read_file, write_file, file};
}

int trace_rmv_open_reader(struct rmt_reader **out, struct trace_file *file,
                          struct trace_error *error)
{
    struct rmt_io io = trace_rmv_io(file);
    struct rmt_error detail;
    uint64_t size;
    int result = trace_file_size(file, &size);

    if (result)
        return trace_fail_errno(error, -result, "cannot read the file");
    result = rmt_reader_open(out, &io, size, &detail);
    return result ? trace_rmv_fail_read(error, result, &detail) : 0;
}

int trace_rmv_fail_read(struct trace_error *error, int result, const struct rmt_error *detail)
{
    if (result == -ENOMEM)
        return trace_fail_memory(error);
    return trace_fail(error, -result, "%s at offset %" PRIu64 ": %s",
                      result == -EBADMSG ? "damaged"
                      : result == -EFBIG ? "past a limit"
                                         : "unreadable",
                      detail->offset, detail->message);
}

int trace_rmv_fail_write(struct trace_error *error, int result)
{
    if (result == -ENOMEM)
        return trace_fail_memory(error);
    return trace_fail_errno(error, -result, "cannot write the capture");
}
