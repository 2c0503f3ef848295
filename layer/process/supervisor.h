/* The `vkrmv run` that started this process, if there is one, and any runs around it. */
#pragma once

#include "trace/run_log.h"

/* Reads the environment. Called once, when the layer is loaded. */
void supervisor_find(void);

bool supervisor_exists(void);

/* For trace_process.run_id. */
uint64_t supervisor_run_id(void);

/* Tells every run. Does nothing without a supervisor. */
void supervisor_tell(enum trace_run_entry entry, const char *text);

/* Whether another process of the same run has taken this output. */
bool supervisor_has_output(const char *path);

/* Whether this process is the command itself, whose end nobody sees before the supervisor. */
bool supervisor_is_parent(void);
