/* Adding the kernel's page-table updates to a capture. */
#pragma once

#include "analysis/pages/log.h"
#include "analysis/symbols/symbols.h"

/* Writes the capture with its own part of the log to `path`, as symbols_write_rmv() does. Returns
 * 0, or -1 with `error` set, as when no part of the log can be told to be the capture's. */
int pages_merge(struct trace_capture *capture, const struct page_log *log, const char *path,
                const struct symbol_options *symbols, struct error *error);
