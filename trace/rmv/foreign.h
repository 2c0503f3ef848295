/* Another producer's .rmv file as a capture: its RMT stream, turned into our events. */
#pragma once

#include "trace/rmv/chunks.h"

/* Takes over `file` on success. `reader` is open on it, and is only borrowed. */
int trace_foreign_open(struct trace_capture **out, struct file *file, struct rmt_reader *reader,
                       struct error *error);
