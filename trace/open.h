/* Opens a file of any format as a capture. */
#pragma once

#include "trace/replay/capture.h"

/* Tells the format by content. Returns 0, or -1 with `error` set; the message omits the path. */
int trace_capture_open(struct trace_capture **out, const char *path, struct error *error);

/* The same for a name at which other processes may be creating and deleting journals. */
int trace_capture_open_patiently(struct trace_capture **out, const char *path, struct error *error);

/* Whether a file that was listed in a folder failed to open only because it has been deleted since.
 * A broken link has not. */
bool trace_capture_has_gone(const char *path, const struct error *error);
