/* Debug files from debuginfod, by build-id. Its client library is loaded on demand. */
#pragma once

#include "analysis/symbols/symbols.h"

/* Where its client keeps the file, if it has ever fetched it. For the caller to free. */
char *debuginfod_cached_path(const char *build_id);

/* Loads the client library. Returns NULL, or the reason why it cannot. */
const char *debuginfod_load(void);

/* Asks the servers in DEBUGINFOD_URLS, which puts the file there. If none delivers it, warns of
 * those that failed, once for each server and cause. */
void debuginfod_fetch(const char *build_id, const struct symbol_options *options);
