/* A capture in memory, made from lines of text:
 *
 *     [@MICROSECONDS] EVENT [FIELD=VALUE]... [:TEXT]
 *     skip COUNT
 *     fold
 *
 * Events and fields are named as in trace/event/event.h, and a value is a number, a kind or a heap.
 * An event without a time comes a millisecond after the last. `fold` turns all before it into a
 * checkpoint, and `skip`, which must come just before it, pretends that there were more events. A
 * mistake fails the test. */
#pragma once

#include "tests/unit/rmt/support.h"
#include "trace/rmv/rmv.h"

/* Its GPU has the heaps of usual_options(). Close it with trace_capture_close(). */
struct trace_capture *script_open(void);

/* Lines end at a newline or a semicolon. */
void script_add(struct trace_capture *capture, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Replaces the file at `path`. Returns as trace_rmv_write() does. */
int write_capture(struct trace_capture *capture, const char *path,
                  const struct trace_rmv_options *options, struct trace_rmv_result *result,
                  struct error *error);

/* A path for this process alone, which is removed at exit. */
const char *scratch_path(void);
