#include "trace/occupant.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/system/file.h"
#include "trace/rmv/rmv.h"

void trace_occupant_find(struct trace_occupant *occupant, const char *path)
{
    struct stat status;
    *occupant = (struct trace_occupant){.exists = !lstat(path, &status)};
    if (!path_is_special(path) && (stat(path, &status) || !status.st_size))
        return;

    struct file *file;
    occupant->kind = TRACE_OCCUPANT_OTHER;
    if (path_is_special(path) || file_open(&file, path, O_RDONLY))
        return;
    char magic[sizeof TRACE_RDF_MAGIC] = "";
    const char *extension = strrchr(path, '.');
    file_read(file, magic, sizeof magic - 1, 0);

    struct trace_capture *capture;
    struct error error;
    if (!trace_rmv_open(&capture, file, &error)) {
        occupant->kind = TRACE_OCCUPANT_CAPTURE;
        occupant->info = capture->info;
        occupant->extent = capture->extent;
        trace_capture_close(&capture);
    } else if (rmt_recognize(magic, sizeof magic - 1) && extension &&
               !strcasecmp(extension, ".rmv")) {
        occupant->kind = TRACE_OCCUPANT_CAPTURE;
    }
}

bool trace_occupant_is_other(const char *path)
{
    struct trace_occupant occupant;
    trace_occupant_find(&occupant, path);
    return occupant.kind == TRACE_OCCUPANT_OTHER;
}
