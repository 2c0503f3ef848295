#include "trace/open.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "trace/journal/journal.h"
#include "trace/rmv/rmv.h"

int trace_capture_open(struct trace_capture **out, const char *path, struct error *error)
{
    *out = NULL;
    struct file *file;
    int result = file_open(&file, path, O_RDONLY);
    if (result == -ESPIPE)
        return error_set(error, ESPIPE, "not a regular file");
    if (result)
        return error_set_errno(error, -result, "cannot open");

    char magic[sizeof TRACE_JOURNAL_MAGIC - 1];
    if (!file_read(file, magic, sizeof magic, 0) &&
        !memcmp(magic, TRACE_JOURNAL_MAGIC, sizeof magic))
        return trace_journal_open(out, file, error);
    return trace_rmv_open(out, file, error);
}
