/* Replays a capture into a ledger. Every output is a consumer of this. A replay holds one batch
 * and the ledger, however long the capture is. */
#pragma once

#include "trace/event/batch.h"
#include "trace/ledger/consumer.h"
#include "trace/replay/source.h"

struct trace_replay {
    struct trace_ledger *ledger;
    struct trace_event event; /* The one applied last. Its tail is valid until the next step. */

    /* Private: */
    struct trace_capture *capture;
    enum trace_section section;
    void *cursor;
    uint64_t offset;        /* Of the batch being decoded. */
    uint64_t wanted_events; /* By any consumer. */
    size_t added, deleted;  /* How many of the capture's edits are behind. */
    bool peeked;
    struct trace_event next;
    struct trace_decoder decoder;
};

/* Starts at the beginning of the history, with what was folded already in the ledger.
 * Returns 0, or -1 with `error` set. */
int trace_replay_open(struct trace_replay **out, struct trace_capture *capture,
                      struct error *error);

/* The consumer follows from here on, and must outlive the replay. Returns 0 or -1. */
int trace_replay_attach(struct trace_replay *replay, struct trace_consumer *consumer,
                        struct error *error);

/* Applies one event. Returns 1, 0 at the end, or -1 with `error` set. */
int trace_replay_step(struct trace_replay *replay, struct error *error);

/* Reads one event without applying it, after which only more can be skipped. Returns as a step. */
int trace_replay_skip(struct trace_replay *replay, struct error *error);

/* Steps until `position` or the end, whichever is first. Returns 0 or -1. */
int trace_replay_until(struct trace_replay *replay, uint64_t position, struct error *error);

/* The next event without applying it, valid until the next call. Returns as a step does. */
int trace_replay_peek(struct trace_replay *replay, const struct trace_event **event,
                      struct error *error);

/* Accepts NULL. */
void trace_replay_close(struct trace_replay **replay);

/* Closes the replay, and returns its ledger for the caller to destroy. */
struct trace_ledger *trace_replay_take_ledger(struct trace_replay **replay);

#define TRACE_POSITION_END UINT64_MAX

/* Makes the ledger at a position, for the caller to destroy. Of the positions before
 * extent.first_position, only totals.peak.position of the end ledger can be had; the others are
 * refused. Returns 0 or -1. */
int trace_ledger_at(struct trace_ledger **out, struct trace_capture *capture, uint64_t position,
                    struct error *error);
