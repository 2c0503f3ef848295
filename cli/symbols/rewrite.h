#pragma once

#include "cli/symbols/symbols.h"
#include "trace/util/file.h"

/* As symbols_write_rmv(), but leaves it to the caller to publish *file, and in any case to close
 * it. */
int symbols_write_temporary_rmv(struct trace_file **file, struct trace_capture *capture,
                                const char *path, const struct symbol_options *options,
                                struct trace_error *error);
