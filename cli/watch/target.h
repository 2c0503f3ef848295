/* One process and GPU that is being watched: its journal, and what is worked out from it. */
#pragma once

#include "analysis/findings/report.h"
#include "cli/input/process.h"
#include "cli/watch/chart.h"
#include "cli/watch/live_tree.h"
#include "trace/journal/journal.h"

struct target {
    struct trace_consumer consumer;
    struct process_journal journal;
    struct trace_follower *follower;
    bool behind;        /* More events are waiting than there was time for. */
    struct error error; /* Why following stopped, if it has a message. */

    /* These start over when folding overtakes the follower. */
    struct chart chart;
    struct report report;         /* As of the last target_update(). It has only figures. */
    struct trace_capture capture; /* For the report: only its `info` and `extent`. */

    struct live_tree tree; /* As of the last target_refresh_tree(). */
    uint64_t baseline_time;
};

/* Returns NULL with `error` set. The options must outlive the target. */
struct target *target_open(const struct process_journal *journal,
                           const struct symbol_options *options, struct error *error);
void target_close(struct target *target);

/* Reads what is new, until CLOCK_MONOTONIC passes `deadline`. It must not be over. */
void target_update(struct target *target, uint64_t deadline);

/* The baseline is taken now if there is none, unless the target is behind. */
void target_refresh_tree(struct target *target, struct tree_request request);

/* Why the figures stop before the program did, or NULL. */
const char *target_why_incomplete(const struct target *target);

/* Whether nothing more will come. */
bool target_is_over(const struct target *target);

static inline const struct trace_totals *target_totals(const struct target *target)
{
    return &target->consumer.ledger->totals;
}
