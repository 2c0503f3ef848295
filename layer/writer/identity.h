/* The label and the command line that a capture stores. */
#pragma once

#include "trace/event/info.h"

/* Fills in info->identity and the count of omitted arguments. info->process.path must be set.
 *
 * Any argument may be a secret. So unless the `command_line` setting is on, only those that name an
 * existing regular file are stored, and nothing is derived from the others but their number. */
void identity_describe(struct trace_info *info);
