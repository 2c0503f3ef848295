/* Facts about this process and machine. */
#pragma once

#include "trace/event/info.h"

/* Fills in info->id, info->identity and info->process, but for the start times. */
void host_describe(struct trace_info *info);

/* CLOCK_REALTIME, in nanoseconds, at a moment no earlier than this process's start and at most a
 * few hundredths of a second later. */
uint64_t host_start_time(void);
