#pragma once

#include "analysis/symbols/symbols.h"
#include "base/system/file.h"

/* As symbols_write_rmv(), but leaves it to the caller to publish *file, and in any case to close
 * it. */
int symbols_write_temporary_rmv(struct file **file, struct trace_capture *capture, const char *path,
                                const struct symbol_options *options, struct error *error);
