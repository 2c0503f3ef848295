/* Debug files from debuginfod, by build-id. */
#pragma once

#include "trace/ledger/ledger.h"

/* Where its client keeps the file, if it has ever fetched it. For the caller to free. */
char *debuginfod_cached_path(const char *build_id);

/* Asks the servers in DEBUGINFOD_URLS, which puts the file there. libdw does that through
 * libdebuginfod, if it is installed. */
void debuginfod_fetch(const struct trace_code_module *module);
