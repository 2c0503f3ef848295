#include "cli/run/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program/maps.h"
#include "base/program/message.h"
#include "cli/input/variables.h"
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
    variable_set(TRACE_RUN_LOG_VARIABLE, logs);
    log->id = trace_run_id(logs);
    free(logs);
    if ((log->socket = trace_run_log_listen(log->path)) < 0)
        say_warning(
            "cannot open a socket (%s), so a process that cannot write to %s goes unnoticed",
            strerror(-log->socket), log->path);
    return true;
}

struct process_entries {
    size_t first, last;
};

static void link_to_process(struct run_log *log, size_t index)
{
    struct process_entries *process = map_get(&log->by_pid, log->entries[index].pid);
    if (process) {
        log->entries[process->last].next_of_pid = index;
    } else {
        process = map_entry(&log->by_pid, log->entries[index].pid, sizeof *process);
        process->first = index;
    }
    process->last = index;
}

static void mark_repeated(struct run_log *log, size_t index)
{
    const struct run_entry *entry = &log->entries[index];
    char *key = new_text("%d %u %s", entry->kind, entry->pid, entry->text);
    size_t *last = intern_entry(&log->by_text, key, strlen(key), sizeof *last);
    if (*last)
        log->entries[*last - 1].repeated = true;
    *last = index + 1;
    free(key);
}

static void add_entry(void *data, enum trace_run_entry kind, uint32_t pid, const char *text)
{
    struct run_log *log = data;
    const bool inner = kind == TRACE_RUN_INNER_JOURNAL;
    *APPEND(log->entries, log->count) = (struct run_entry){inner ? TRACE_RUN_JOURNAL : kind, pid,
                                                           new_text("%s", text), .settled = inner};
    link_to_process(log, log->count - 1);
    mark_repeated(log, log->count - 1);
}

int run_log_read(struct run_log *log)
{
    const int result = trace_run_log_read(log->path, &log->offset, add_entry, log);
    trace_run_log_receive(log->socket, add_entry, log);
    return result;
}

struct run_entry *run_log_next_of(const struct run_log *log, uint32_t pid,
                                  const struct run_entry *previous)
{
    if (previous)
        return previous->next_of_pid ? &log->entries[previous->next_of_pid] : NULL;
    const struct process_entries *process = map_get(&log->by_pid, pid);
    return process ? &log->entries[process->first] : NULL;
}

const struct run_entry *run_log_find(const struct run_log *log, enum trace_run_entry kind,
                                     uint32_t pid)
{
    if (pid) {
        const struct run_entry *entry = run_log_next_of(log, pid, NULL);
        while (entry && entry->kind != kind)
            entry = run_log_next_of(log, pid, entry);
        return entry;
    }
    for (size_t i = 0; i < log->count; i++) {
        if (log->entries[i].kind == kind)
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
    map_clear(&log->by_pid, free);
    intern_clear(&log->by_text);
    free(log->path);
    free(log->outer);
    if (log->socket >= 0)
        close(log->socket);
}
