/* Replays a capture into a ledger. Every output is a consumer of this. A replay holds a few
 * batches of events and the ledger, however long the capture is. */
#pragma once

#include "trace/ledger/consumer.h"
#include "trace/replay/reader.h"

struct trace_replay {
    struct trace_ledger *ledger;
    const struct trace_event *event; /* After a single step, its event, until the next or a peek. */

    /* Private: */
    struct trace_capture *capture;
    enum trace_section section;
    struct trace_reader *reader;
    uint64_t wanted_events; /* By any consumer. */
    size_t added, deleted;  /* How many of the capture's edits are behind. */
};

/* Starts at the beginning of the history, with what was folded already in the ledger.
 * Returns 0, or -1 with `error` set. */
int trace_replay_open(struct trace_replay **out, struct trace_capture *capture,
                      struct error *error);

/* For this folder: the same with an empty ledger, at the start of any section. */
int trace_replay_create(struct trace_replay **out, struct trace_capture *capture,
                        enum trace_section section, struct error *error);

/* How many events another thread may decode ahead of a replay. Each takes about 420 bytes. */
enum trace_lead {
    TRACE_LEAD_SHORT = 12288, /* Lasts while that thread decompresses a chunk. */
    TRACE_LEAD_LONG = 49152,  /* Lasts while it waits for a processor that others have taken. */
};

/* Has a long history decoded on another thread. Call it once at most. The capture must not change
 * from then on. */
void trace_replay_read_ahead(struct trace_replay *replay, enum trace_lead lead);

/* The consumer follows from here on, and must outlive the replay. Returns 0 or -1. */
int trace_replay_attach(struct trace_replay *replay, struct trace_consumer *consumer,
                        struct error *error);

/* Applies so many events. Returns 1, 0 if the end came first, or -1 with `error` set. */
int trace_replay_steps(struct trace_replay *replay, uint64_t count, struct error *error);

static inline int trace_replay_step(struct trace_replay *replay, struct error *error)
{
    return trace_replay_steps(replay, 1, error);
}

/* Steps until `position` or the end, whichever is first. Returns 0 or -1. */
int trace_replay_until(struct trace_replay *replay, uint64_t position, struct error *error);

/* Call before looking at the ledger's objects between two steps. Returns 0 or -1. */
int trace_replay_settle(struct trace_replay *replay, struct error *error);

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
