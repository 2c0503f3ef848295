#include "layer/process/supervisor.h"
#include "trace/run_lock.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char logs[PATH_MAX], innermost_log[PATH_MAX];

void supervisor_find(void)
{
    const char *value = secure_getenv(TRACE_RUN_LOG_VARIABLE);
    snprintf(logs, sizeof logs, "%s", value ? value : "");
    memcpy(innermost_log, logs, strcspn(logs, TRACE_RUN_LOG_SEPARATOR));
}

bool supervisor_exists(void)
{
    return *logs;
}

uint64_t supervisor_run_id(void)
{
    return trace_run_id(logs);
}

void supervisor_tell(enum trace_run_entry entry, const char *text)
{
    if (*logs)
        trace_run_logs_append(logs, entry, getpid(), text);
}

/* Sets the path to NULL once it is found. */
static void look_for_output(void *wanted, enum trace_run_entry entry, uint32_t pid,
                            const char *text)
{
    const char **path = wanted;
    if (*path && entry == TRACE_RUN_OUTPUT && !strcmp(text, *path))
        *path = NULL;
}

bool supervisor_has_output(const char *path)
{
    if (*logs)
        trace_run_log_read(trace_run_logs_outermost(logs), &(uint64_t){0}, look_for_output, &path);
    return !path;
}

static void look_for_self(void *found, enum trace_run_entry entry, uint32_t pid, const char *text)
{
    *(bool *)found |= entry == TRACE_RUN_CHILD && pid == (uint32_t)getpid();
}

bool supervisor_is_parent(void)
{
    bool found = false;
    if (*logs)
        trace_run_log_read(innermost_log, &(uint64_t){0}, look_for_self, &found);
    return found;
}
