#include "cli/run/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/util/memory.h"
#include "cli/util/message.h"

bool run_log_create(struct run_log *log)
{
    const char *const folders[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    *log = (struct run_log){0};
    int error = 0;
    for (size_t i = 0; i < LENGTH(folders) && !log->path; i++) {
        const char *folder = folders[i];
        if (!folder || *folder != '/')
            continue;
        char *path = new_text("%s/vkrmv-run-XXXXXX", folder);
        const int file = mkstemp(path);
        if (file >= 0) {
            close(file);
            log->path = path;
        } else {
            error = errno;
            free(path);
        }
    }
    if (!log->path)
        say_error("cannot create a temporary file: %s; set TMPDIR to a folder that can be written",
                  strerror(error));
    else if (setenv(TRACE_RUN_LOG_VARIABLE, log->path, 1))
        must(NULL);
    return log->path != NULL;
}

static void drop_entries(struct run_log *log)
{
    for (size_t i = 0; i < log->count; i++)
        free(log->entries[i].text);
    free(log->entries);
    log->entries = NULL;
    log->count = 0;
}

static bool add_entry(void *data, enum trace_run_entry kind, uint32_t pid, const char *text)
{
    struct run_log *log = data;
    *APPEND(log->entries, log->count) = (struct run_entry){kind, pid, new_text("%s", text)};
    return true;
}

int run_log_read(struct run_log *log)
{
    drop_entries(log);
    return trace_run_log_read(log->path, add_entry, log);
}

const struct run_entry *run_log_find(const struct run_log *log, enum trace_run_entry kind,
                                     uint32_t pid)
{
    for (size_t i = 0; i < log->count; i++) {
        if (log->entries[i].kind == kind && (!pid || log->entries[i].pid == pid))
            return &log->entries[i];
    }
    return NULL;
}

void run_log_remove(const struct run_log *log)
{
    unlink(log->path);
}

void run_log_free(struct run_log *log)
{
    drop_entries(log);
    free(log->path);
    log->path = NULL;
}
