#include "trace/run_lock.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/containers/hash.h"
#include "trace/run_log.h"

uint64_t trace_run_id(const char *logs)
{
    const char *log = trace_run_logs_outermost(logs);
    return *log ? hash_bytes(0, log, strlen(log)) >> 2 | 1 : 0; /* A valid offset in a file. */
}

static int open_folder(const char *folder)
{
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void trace_run_lock(uint64_t id, const char *folder)
{
    struct flock lock = {.l_type = F_RDLCK, .l_start = (off_t)id, .l_len = 1};
    const int descriptor = open_folder(folder);
    if (descriptor >= 0 && fcntl(descriptor, F_OFD_SETLK, &lock))
        close(descriptor);
}

static bool is_locked(uint64_t id, const char *folder)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)id, .l_len = 1};
    const int descriptor = open_folder(folder);
    if (descriptor < 0)
        return false;
    /* A lock on any other range is another program's. */
    const bool locked = !fcntl(descriptor, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK &&
                        lock.l_start == (off_t)id;
    close(descriptor);
    return locked;
}

bool trace_run_is_live(uint64_t id, const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(basename(path) - path), path);
    return id && (is_locked(id, "/") || is_locked(id, folder));
}
