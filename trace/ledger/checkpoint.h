/* A checkpoint is a ledger written as the events that rebuild it, so it needs no format of its
 * own. */
#pragma once

#include "trace/ledger/ledger.h"

#define TRACE_CHECKPOINT_SNAPSHOTS 1024 /* The latest, so that one can be reported as folded. */

/* Returns 0, -ENOMEM, or the first result of `put` that is not 0. */
int trace_checkpoint_write(struct trace_ledger *ledger,
                           int (*put)(void *data, const struct trace_event *event), void *data);
