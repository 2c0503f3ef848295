/* The `vkrmv run` that started this process, if there is one. */
#pragma once

#include "trace/run_log.h"

/* Reads the environment. Called once, when the layer is loaded. */
void supervisor_find(void);

bool supervisor_exists(void);

/* Does nothing without a supervisor. */
void supervisor_tell(enum trace_run_entry entry, const char *text);

/* Whether another process of the same run has taken this output. */
bool supervisor_has_output(const char *path);

/* Whether this process is the command itself, whose end nobody sees before the supervisor. */
bool supervisor_is_parent(void);
