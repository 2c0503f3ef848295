#include "cli/run/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "trace/run_lock.h"

/* Returns its path, or NULL after saying why. */
static char *create_file(void)
{
    const char *const folders[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    int error = 0;
    for (size_t i = 0; i < LENGTH(folders); i++) {
        if (!folders[i] || *folders[i] != '/' || strstr(folders[i], TRACE_RUN_LOG_SEPARATOR))
            continue;
        char *path = new_text("%s/vkrmv-run-XXXXXX", folders[i]);
        const int file = mkstemp(path);
        if (file >= 0) {
            close(file);
            return path;
        }
        error = errno;
        free(path);
    }
    say_error("cannot create a temporary file: %s; set TMPDIR to a folder that can be written",
              strerror(error));
    return NULL;
}

bool run_log_create(struct run_log *log)
{
    *log = (struct run_log){.path = create_file()};
    if (!log->path)
        return false;
    const char *outer = getenv(TRACE_RUN_LOG_VARIABLE);
    log->outer = new_text("%s", outer ? outer : "");
    char *logs =
        new_text("%s%s%s", log->path, *log->outer ? TRACE_RUN_LOG_SEPARATOR : "", log->outer);
    if (setenv(TRACE_RUN_LOG_VARIABLE, logs, 1))
        must(NULL);
    log->id = trace_run_id(logs);
    free(logs);
    if ((log->socket = trace_run_log_listen(log->path)) < 0)
        say_warning(
            "cannot open a socket (%s), so a process that cannot write to %s goes unnoticed",
            strerror(-log->socket), log->path);
    return true;
}

static void add_entry(void *data, enum trace_run_entry kind, uint32_t pid, const char *text)
{
    struct run_log *log = data;
    const bool inner = kind == TRACE_RUN_INNER_JOURNAL;
    *APPEND(log->entries, log->count) = (struct run_entry){inner ? TRACE_RUN_JOURNAL : kind, pid,
                                                           new_text("%s", text), .settled = inner};
}

static void add_if_new(void *data, enum trace_run_entry kind, uint32_t pid, const char *text)
{
    struct run_log *log = data;
    if (++log->visited > log->count_from_file) {
        log->count_from_file++;
        add_entry(log, kind, pid, text);
    }
}

int run_log_read(struct run_log *log)
{
    log->visited = 0;
    const int result = trace_run_log_read(log->path, add_if_new, log);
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

void run_log_free(struct run_log *log)
{
    for (size_t i = 0; i < log->count; i++) {
        free(log->entries[i].text);
        free(log->entries[i].recovered);
    }
    free(log->entries);
    free(log->path);
    free(log->outer);
    if (log->socket >= 0)
        close(log->socket);
}
