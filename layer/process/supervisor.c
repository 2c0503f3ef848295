#include "layer/process/supervisor.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char run_log[PATH_MAX];

void supervisor_find(void)
{
    const char *log = secure_getenv(TRACE_RUN_LOG_VARIABLE);
    snprintf(run_log, sizeof run_log, "%s", log ? log : "");
}

bool supervisor_exists(void)
{
    return *run_log;
}

void supervisor_tell(enum trace_run_entry entry, const char *text)
{
    if (*run_log)
        trace_run_log_append(run_log, entry, text);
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
    if (*run_log)
        trace_run_log_read(run_log, look_for_output, &path);
    return !path;
}

static void look_for_self(void *found, enum trace_run_entry entry, uint32_t pid, const char *text)
{
    *(bool *)found |= entry == TRACE_RUN_CHILD && pid == (uint32_t)getpid();
}

bool supervisor_is_parent(void)
{
    bool found = false;
    if (*run_log)
        trace_run_log_read(run_log, look_for_self, &found);
    return found;
}
