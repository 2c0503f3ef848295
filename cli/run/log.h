/* The command's side of the run log (trace/run_log.h). */
#pragma once

#include <stddef.h>

#include "base/containers/intern.h"
#include "trace/run_log.h"

struct run_entry {
    enum trace_run_entry kind;
    uint32_t pid;
    char *text;
    size_t next_of_pid; /* The index of the process's next entry, or 0. */
    bool repeated;      /* A later entry says the same. */
    /* Of a journal, while the command runs: */
    bool settled;    /* It needs no more watching, or an inner run watches it. */
    char *recovered; /* The file that it was converted to, or NULL. */
};

struct run_log {
    char *path;
    char *outer;               /* The list of the logs of the runs around this one. */
    uint64_t id;               /* From trace_run_id(). */
    struct run_entry *entries; /* As of the last run_log_read(). */
    size_t count;
    size_t settled_count;    /* None of the first so many is a journal that needs watching. */
    uint64_t offset;         /* How much of the file has been read. */
    struct map by_pid;       /* The first and the last entry of each process. */
    struct interner by_text; /* For each distinct entry, 1 + the index of its last mention. */
    int socket;
};

/* Creates the file and names it in this process's environment. Returns false after saying why. */
bool run_log_create(struct run_log *log);

/* Adds the entries that are new. Returns 0 or -errno. */
int run_log_read(struct run_log *log);

/* Steps through the entries of one process, from `previous` = NULL until NULL. */
struct run_entry *run_log_next_of(const struct run_log *log, uint32_t pid,
                                  const struct run_entry *previous);

/* The first entry of a kind from that process, or from any if `pid` is 0; or NULL. */
const struct run_entry *run_log_find(const struct run_log *log, enum trace_run_entry kind,
                                     uint32_t pid);

/* Leaves the file. */
void run_log_free(struct run_log *log);
