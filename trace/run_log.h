/* How layers tell `vkrmv run` what they did. It creates an empty file and names it in
 * VKRMV_RUN_LOG; each process appends entries, one write each. Layers read it too, so that no two
 * processes of one run take the same output. Functions return 0 or -errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TRACE_RUN_LOG_VARIABLE "VKRMV_RUN_LOG"

enum trace_run_entry {
    TRACE_RUN_LOADED = 'L',  /* The layer was loaded. The text is the program's name. */
    TRACE_RUN_SKIPPED = 'S', /* The `process` setting excluded that program. */
    TRACE_RUN_OUTPUT = 'O',  /* This absolute path is taken. The file may never be written. */
    TRACE_RUN_JOURNAL = 'J', /* A journal was created at this absolute path. */
    TRACE_RUN_WROTE = 'W',   /* A capture was written, by a trigger or at the end. */
    TRACE_RUN_FAILED = 'F',  /* A GPU could not be recorded at all. The text says why. */
};

int trace_run_log_append(const char *log, enum trace_run_entry entry, const char *text);

/* Visits the entries in order until `visit` returns false. */
int trace_run_log_read(const char *log,
                       bool (*visit)(void *data, enum trace_run_entry entry, uint32_t pid,
                                     const char *text),
                       void *data);
