/* Failures of debuginfod servers, read from the client library's verbose log. Its result cannot
 * tell them: it has one code for all servers, and the same for an HTTP error as for a missing
 * file. */
#pragma once

#include "base/text/slice.h"

/* `server` is a host and port, without the credentials or path that its URL may have. */
typedef void debuginfod_failure_callback(void *context, struct slice server, struct slice cause);

/* Reports each request that failed for another reason than that the server lacks the file. Returns
 * how many there are. */
size_t debuginfod_log_failures(struct slice log, debuginfod_failure_callback *report,
                               void *context);
