/* How layers tell `vkrmv run` what they did. It creates an empty file and names it in
 * VKRMV_RUN_LOG; each process appends entries, one write each. Layers read it too, so that no two
 * processes of one run take the same output.
 *
 * Runs may be nested. The variable is then a list of logs, innermost first, and every run hears of
 * every process below it.
 *
 * A process that cannot append, as it has another user, another /tmp or no room, says so on an
 * abstract socket named after the file, which depends on none of those. The socket alone would not
 * do: it is out of reach in another network namespace, holds few messages, and is open to all
 * users. So it carries nothing but the reason, and all that it can do is withhold a verdict.
 *
 * Functions return 0 or -errno unless they say otherwise. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TRACE_RUN_LOG_VARIABLE "VKRMV_RUN_LOG"
#define TRACE_RUN_LOG_SEPARATOR ":"

enum trace_run_entry {
    TRACE_RUN_CHILD = 'C',         /* This process is the command itself. The text is empty. */
    TRACE_RUN_LOADED = 'L',        /* The layer was loaded. The text is the program's name. */
    TRACE_RUN_SKIPPED = 'S',       /* The `process` setting excluded that program. */
    TRACE_RUN_OUTPUT = 'O',        /* This absolute path is taken. The file may never be written. */
    TRACE_RUN_JOURNAL = 'J',       /* A journal was created at this absolute path. */
    TRACE_RUN_INNER_JOURNAL = 'I', /* The same under an inner run, which is to convert it. */
    TRACE_RUN_WROTE = 'W',         /* A capture was written, by a trigger or at the end. */
    TRACE_RUN_FAILED = 'F',        /* A GPU could not be recorded at all. The text says why. */
    TRACE_RUN_UNLOGGED = 'U',      /* On the socket: an entry is missing. The text says why. */
};

/* Appends an entry about the process `pid` to each log in a list, which may be empty. */
void trace_run_logs_append(const char *logs, enum trace_run_entry entry, uint32_t pid,
                           const char *text);

/* The last log of a list. */
const char *trace_run_logs_outermost(const char *logs);

typedef void trace_run_visitor(void *data, enum trace_run_entry entry, uint32_t pid,
                               const char *text);

/* Visits the entries in order, from *offset on, and moves that past them. It starts as 0. */
int trace_run_log_read(const char *log, uint64_t *offset, trace_run_visitor *visit, void *data);

/* Returns the socket of a log, or -errno. */
int trace_run_log_listen(const char *log);

/* Visits what has come in on that socket since the last call. Never waits. */
void trace_run_log_receive(int listener, trace_run_visitor *visit, void *data);
