/* One process and GPU that is being watched: its journal, and what is worked out from it. */
#pragma once

#include "analysis/model/growth.h"
#include "cli/input/process.h"
#include "cli/watch/leaders.h"
#include "cli/watch/trend.h"
#include "trace/journal/journal.h"

struct subject {
    struct trace_consumer consumer;
    struct process_journal journal;
    struct trace_follower *follower;
    bool behind;        /* More events are waiting than there was time for. */
    struct error error; /* Why following stopped, if it has a message. */

    /* These start over when folding overtakes the follower. */
    struct trend trend;
    struct growth_tracker growth;

    /* As of the last subject_rank(). */
    struct state *state;
    struct leaders names, sites;
    struct ranking ranking;
    bool has_baseline;
    uint64_t baseline_time;

    struct trace_capture capture; /* Only its `info`, for the symbols. */
    struct symbols *symbols;
};

/* Returns NULL with `error` set. The options must outlive the subject. */
struct subject *subject_open(const struct process_journal *journal,
                             const struct symbol_options *options, struct error *error);
void subject_close(struct subject *subject);

/* Reads what is new, until CLOCK_MONOTONIC passes `deadline`. */
void subject_update(struct subject *subject, uint64_t deadline);

/* Finds the leaders: among allocations if there are no resources. The baseline is taken now if
 * there is none, and holds unless the subject is behind. Takes time in proportion to the live
 * objects, unless nothing has changed. */
void subject_rank(struct subject *subject, struct ranking ranking);

/* As a report would give it now. */
struct growth subject_growth(const struct subject *subject);

/* Why the figures stop before the program did, or NULL. */
const char *subject_trouble(const struct subject *subject);

/* Whether nothing more will come. */
bool subject_is_over(const struct subject *subject);

static inline const struct trace_totals *subject_totals(const struct subject *subject)
{
    return &subject->consumer.ledger->totals;
}
