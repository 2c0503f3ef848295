#include "trace/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "trace/journal/journal.h"
#include "trace/rmv/rmv.h"
#include "trace/source.h"

int trace_capture_open(struct trace_capture **out, const char *path, struct trace_error *error)
{
    *out = NULL;
    struct trace_file *file;
    int result = trace_file_open(&file, path, O_RDONLY);
    if (result == -ESPIPE)
        return trace_fail(error, ESPIPE, "not a regular file");
    if (result)
        return trace_fail_errno(error, -result, "cannot open");

    char magic[sizeof TRACE_JOURNAL_MAGIC - 1];
    if (!trace_file_read(file, magic, sizeof magic, 0) &&
        !memcmp(magic, TRACE_JOURNAL_MAGIC, sizeof magic))
        return trace_journal_open(out, file, error);
    return trace_rmv_open(out, file, error);
}

void trace_capture_close(struct trace_capture **capture)
{
    if (!*capture)
        return;
    free((*capture)->symbols);
    (*capture)->source->destroy(*capture);
    *capture = NULL;
}

#define X(constant, text) text,

const char *trace_ending_name(uint32_t ended)
{
    static const char *const names[] = {TRACE_ENDINGS(X)};
    return names[ended < TRACE_ENDED_COUNT ? ended : TRACE_ENDED_UNKNOWN];
}

const char *trace_loss_explanation(uint32_t loss)
{
    static const char *const explanations[] = {TRACE_LOSSES(X)};
    return loss < TRACE_LOSS_COUNT ? explanations[loss] : "recording stopped early";
}
