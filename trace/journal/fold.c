/* Keeps the journal bounded: replays the older half of the history into a checkpoint, commits that
 * with one write of the root, and only then lets its segments be reused. */
#include <errno.h>
#include <stdlib.h>

#include "base/containers/arithmetic.h"
#include "trace/journal/store.h"
#include "trace/ledger/checkpoint.h"
#include "trace/replay/replay.h"

#define EVENTS_BETWEEN_CANCEL_CHECKS 16384

/* However well they compress, events count as so many bytes. The whole history is replayed at the
 * exit, so max_history also has to bound that wait. */
#define LEAST_EVENT_BYTES 2

struct fold {
    struct trace_journal *journal;
    const atomic_bool *cancel;
    struct trace_capture *capture;
    /* Of the sections written so far; 0 for one that stays as it is. */
    uint64_t ids[TRACE_SECTION_COUNT];
    struct journal_chain chains[TRACE_SECTION_COUNT];
    struct appender appender;
};

enum trace_journal_fill trace_journal_fill(struct trace_journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    const struct trace_extent *extent = &journal->root.extent;
    const uint64_t stored = (uint64_t)journal->history_segments * JOURNAL_SEGMENT_SIZE;
    const uint64_t events = extent->end_position - extent->first_position;
    const bool can_cut = journal->history_segments > 2;
    const uint64_t history = can_cut ? larger(stored, events * LEAST_EVENT_BYTES) : stored;
    const uint64_t used =
        (uint64_t)(journal->segment_count - journal->free_segments) * JOURNAL_SEGMENT_SIZE;
    pthread_mutex_unlock(&journal->lock);

    /* Folding starts early enough for the journal to stay within max_history while it runs, since
     * the capture that is written beside it at the end can be as large again.
     *
     * With checkpoints too large for max_history, the history may grow as large as they are.
     * Otherwise each fold would rewrite them to gain next to nothing. */
    const uint64_t checkpoints = used - stored, fixed = journal->first_segment_offset + checkpoints;
    uint64_t allowed = journal->max_history > fixed ? (journal->max_history - fixed) / 4 * 3 : 0;
    if (allowed < checkpoints)
        allowed = checkpoints;
    if (history <= allowed)
        return TRACE_JOURNAL_ROOMY;
    return history - allowed <= allowed / 4 ? TRACE_JOURNAL_FULL : TRACE_JOURNAL_OVERFULL;
}

/* Finds the segment that is to start the history. Returns false if nothing would be gained. */
static bool choose_cut(struct trace_journal *journal, const struct trace_journal_mark *limit,
                       struct segment *cut, uint64_t *offset)
{
    pthread_mutex_lock(&journal->lock);
    uint64_t oldest = UINT64_MAX;
    for (size_t i = 0; i < journal->segment_count; i++) {
        if (journal->segments[i].chain == journal->history.id &&
            journal->segments[i].ordinal < oldest)
            oldest = journal->segments[i].ordinal;
    }
    *cut = (struct segment){.ordinal = oldest};
    for (size_t i = 0; i < journal->segment_count; i++) {
        const struct segment *segment = &journal->segments[i];
        if (segment->chain == journal->history.id && segment->ordinal > cut->ordinal &&
            segment->ordinal <= oldest + journal->history_segments / 2 &&
            segment->sequence <= limit->sequence) {
            *cut = *segment;
            *offset = journal->first_segment_offset + (uint64_t)i * JOURNAL_SEGMENT_SIZE;
        }
    }
    pthread_mutex_unlock(&journal->lock);
    return cut->chain != 0;
}

static int put_event(void *data, const struct trace_event *event)
{
    struct fold *fold = data;
    while (!trace_encoder_add(&fold->appender.encoder, event)) {
        const int result =
            atomic_load(fold->cancel) ? -ECANCELED : appender_flush(fold->journal, &fold->appender);
        if (result)
            return result;
    }
    return 0;
}

static int write_ledger(struct fold *fold, enum trace_section section, struct trace_ledger *ledger,
                        struct error *error)
{
    int result = appender_start(fold->journal, &fold->appender);
    fold->ids[section] = fold->appender.id;
    if (!result)
        result = trace_checkpoint_write(ledger, put_event, fold);
    if (!result)
        result = appender_flush(fold->journal, &fold->appender);
    fold->chains[section] = fold->appender.chain;
    return result ? error_set_errno(error, -result, "cannot write a checkpoint") : 0;
}

/* Writes the ledger at `position` as a section, and tells where the peak lay by then. */
static int write_section(struct fold *fold, enum trace_section section, uint64_t position,
                         uint64_t *peak, struct error *error)
{
    struct trace_replay *replay;
    if (trace_replay_open(&replay, fold->capture, error))
        return -1;
    const struct trace_totals *totals = &replay->ledger->totals;
    int result = 0;
    for (uint64_t at = totals->now.position; at < position && !result;) {
        at = position - at > EVENTS_BETWEEN_CANCEL_CHECKS ? at + EVENTS_BETWEEN_CANCEL_CHECKS
                                                          : position;
        result = atomic_load(fold->cancel) ? error_set(error, ECANCELED, "cancelled")
                                           : trace_replay_until(replay, at, error);
    }
    if (!result)
        result = write_ledger(fold, section, replay->ledger, error);
    *peak = totals->peak.position;
    trace_replay_close(&replay);
    return result;
}

/* On success, leaves in fold->ids the chains that have been replaced. */
static int commit_locked(struct fold *fold, const struct segment *cut, uint64_t offset,
                         struct error *error)
{
    struct trace_journal *journal = fold->journal;
    struct journal_root root = journal->root;
    for (int section = 0; section < TRACE_SECTION_HISTORY; section++) {
        if (fold->ids[section])
            root.chains[section] = fold->chains[section];
    }
    root.chains[TRACE_SECTION_HISTORY].offset = offset;
    root.chains[TRACE_SECTION_HISTORY].sequence = cut->sequence;
    root.extent.first_position = cut->position;
    const int result = journal_write_root_locked(journal, &root);
    if (result)
        return error_set_errno(error, -result, "cannot write a checkpoint");

    journal_free_segments_locked(journal, cut->chain, cut->ordinal);
    for (int section = 0; section < TRACE_SECTION_HISTORY; section++) {
        const uint64_t written = fold->ids[section];
        if (written) {
            fold->ids[section] = journal->chain_ids[section];
            journal->chain_ids[section] = written;
        }
    }
    return 0;
}

int trace_journal_fold(struct trace_journal *journal, const struct trace_journal_mark *limit,
                       const atomic_bool *cancel, struct error *error)
{
    struct segment cut;
    uint64_t offset = 0, peak = 0;
    if (!choose_cut(journal, limit, &cut, &offset))
        return 0;
    struct fold *fold = calloc(1, sizeof *fold);
    if (!fold)
        return error_set_memory(error);
    fold->journal = journal;
    fold->cancel = cancel;

    int result = trace_journal_view(&fold->capture, journal, limit, TRACE_ENDED_RUNNING, error);
    if (!result)
        result = write_section(fold, TRACE_SECTION_CHECKPOINT, cut.position, &peak, error);
    if (!result && peak > fold->capture->extent.first_position)
        result = write_section(fold, TRACE_SECTION_PEAK, peak, &peak, error);
    trace_capture_close(&fold->capture);

    pthread_mutex_lock(&journal->lock);
    if (!result)
        result = commit_locked(fold, &cut, offset, error);
    for (int section = 0; section < TRACE_SECTION_HISTORY; section++)
        journal_free_segments_locked(journal, fold->ids[section], UINT64_MAX);
    pthread_mutex_unlock(&journal->lock);
    free(fold);
    return result;
}
