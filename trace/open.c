#include "trace/open.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text/slice.h"
#include "trace/journal/journal.h"
#include "trace/rmv/rmv.h"

#define OPEN_ATTEMPTS 10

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

int trace_capture_open_patiently(struct trace_capture **out, const char *path, struct error *error)
{
    for (int attempt = 1; trace_capture_open(out, path, error); attempt++) {
        if (error->code == ENOENT || attempt == OPEN_ATTEMPTS ||
            !ends_with(path, TRACE_JOURNAL_SUFFIX))
            return -1;
        trace_journal_await_header(path);
    }
    return 0;
}

bool trace_capture_has_gone(const char *path, const struct error *error)
{
    struct stat status;
    return lstat(path, &status) ? errno == ENOENT
                                : error->code == ENOENT && !S_ISLNK(status.st_mode);
}
