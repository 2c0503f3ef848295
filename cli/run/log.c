#include "cli/run/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"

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
    if (!log->path) {
        say_error("cannot create a temporary file: %s; set TMPDIR to a folder that can be written",
                  strerror(error));
        return false;
    }
    if (setenv(TRACE_RUN_LOG_VARIABLE, log->path, 1))
        must(NULL);
    if ((log->socket = trace_run_log_listen(log->path)) < 0)
        say_warning(
            "cannot open a socket (%s), so a process that cannot write to %s goes unnoticed",
            strerror(-log->socket), log->path);
    return true;
}

static bool add_entry(void *data, enum trace_run_entry kind, uint32_t pid, const char *text)
{
    struct run_log *log = data;
    *APPEND(log->entries, log->count) = (struct run_entry){kind, pid, new_text("%s", text)};
    return true;
}

struct reading {
    struct run_log *log;
    size_t seen;
};

static bool add_if_new(void *data, enum trace_run_entry kind, uint32_t pid, const char *text)
{
    struct reading *reading = data;
    if (++reading->seen <= reading->log->count_from_file)
        return true;
    reading->log->count_from_file++;
    return add_entry(reading->log, kind, pid, text);
}

int run_log_read(struct run_log *log)
{
    const int result = trace_run_log_read(log->path, add_if_new, &(struct reading){log});
    trace_run_log_receive(log->socket, add_entry, log);
    return result;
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
    for (size_t i = 0; i < log->count; i++) {
        free(log->entries[i].text);
        free(log->entries[i].recovered);
    }
    free(log->entries);
    free(log->path);
    if (log->socket >= 0)
        close(log->socket);
    *log = (struct run_log){.socket = -1};
}
