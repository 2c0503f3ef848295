/* Opens a file of any format as a capture. */
#pragma once

#include "trace/replay/capture.h"

/* Tells the format by content. Returns 0, or -1 with `error` set; the message omits the path. */
int trace_capture_open(struct trace_capture **out, const char *path, struct error *error);
