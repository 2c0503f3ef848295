/* How a layer tells that a capture's `vkrmv run` is still going, and has yet to judge that file.
 *
 * A capture stores the id of its run. For as long as the run lasts, it holds a shared advisory lock
 * on that byte of two folders: the root, which every process of the machine or container sees, and
 * its output folder, which other containers may share. So no file is needed, and none is left. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The id of the outermost run in a value of VKRMV_RUN_LOG; 0 if that is empty. */
uint64_t trace_run_id(const char *logs);

/* Locks a folder until this process ends. Does nothing where that cannot be done. */
void trace_run_lock(uint64_t id, const char *folder);

/* Whether the run that wrote the file at `path` is still going. False for an id of 0. */
bool trace_run_is_live(uint64_t id, const char *path);
