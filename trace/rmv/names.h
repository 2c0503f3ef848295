/* What RMV is told that an object is called. */
#pragma once

#include "base/containers/map.h"
#include "trace/rmv/rmv.h"

/* Its name, else its kind of memory, else where it was created, else "". NULL when out of memory.
 * `sites` keeps the names of stacks, which the caller releases with free(). */
const char *trace_shown_name(struct map *sites, const struct trace_rmv_options *options,
                             const struct trace_ledger *ledger, const struct trace_object *object);
