#include "trace/rmv/chunks.h"

#include <errno.h>
#include <inttypes.h>

static int read_file(void *file, void *data, size_t size, uint64_t offset)
{
    return file_read(file, data, size, offset);
}

static int write_file(void *file, const void *data, size_t size, uint64_t offset)
{
    return file_write(file, data, size, offset);
}

struct rmt_io trace_rmv_io(struct file *file)
{
    return (struct rmt_io){read_file, write_file, file};
}

int trace_rmv_open_reader(struct rmt_reader **out, struct file *file, struct error *error)
{
    struct rmt_io io = trace_rmv_io(file);
    struct rmt_error detail;
    uint64_t size;
    int result = file_size(file, &size);

    if (result)
        return error_set_errno(error, -result, "cannot read the file");
    result = rmt_reader_open(out, &io, size, &detail);
    return result ? trace_rmv_fail_read(error, result, &detail) : 0;
}

int trace_rmv_fail_read(struct error *error, int result, const struct rmt_error *detail)
{
    if (result == -ENOMEM)
        return error_set_memory(error);
    return error_set(error, -result, "%s at offset %" PRIu64 ": %s",
                     result == -EBADMSG ? "damaged"
                     : result == -EFBIG ? "past a limit"
                                        : "unreadable",
                     detail->offset, detail->message);
}

int trace_rmv_check_write(struct error *error, int result)
{
    if (result == -ENOMEM)
        return error_set_memory(error);
    return result ? error_set_errno(error, -result, "cannot write the capture") : 0;
}
