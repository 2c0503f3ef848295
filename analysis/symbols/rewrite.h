/* Writing a capture as an .rmv file, with its symbols. */
#pragma once

#include "analysis/symbols/symbols.h"
#include "base/system/file.h"

/* Stores the symbols of all stacks, and gives unnamed resources their sites as names for RMV. The
 * file at `path`, which may be the capture's own, is replaced whole or not at all; missing folders
 * are made. `legacy` is the container of RMV before 1.6. Returns 0, or -1 with `error` set. */
int symbols_write_rmv(struct trace_capture *capture, const char *path, bool legacy,
                      const struct symbol_options *options, struct error *error);

/* The same, but leaves it to the caller to publish *file, and in any case to close it. */
int symbols_write_temporary_rmv(struct file **file, struct trace_capture *capture, const char *path,
                                bool legacy, const struct symbol_options *options,
                                struct error *error);
