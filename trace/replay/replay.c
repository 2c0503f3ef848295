#include "trace/replay/replay.h"

#include <errno.h>
#include <stdlib.h>

#include "base/containers/arithmetic.h"

#define LONG_HISTORY 16384 /* Events. A thread is not worth starting for fewer. */

/* Below this, twice any position still fits in a number. */
#define MOST_FOLDED_EVENTS (UINT64_C(1) << 62)

static int damaged(const struct trace_replay *replay, struct error *error, const char *what)
{
    return error_set_damage(error, replay->reader->offset, what);
}

static int refuse(const struct trace_replay *replay, int code, struct error *error)
{
    if (code == ENOMEM)
        return error_set_memory(error);
    if (code == E2BIG)
        return error_set(error, E2BIG, "over the limit of %u objects, stacks or snapshots at once",
                         TRACE_MAX_OBJECTS);
    return damaged(replay, error, "an event holds impossible values");
}

static uint64_t wanted_by(const struct trace_consumer *consumer)
{
    _Static_assert(TRACE_EVENT_COUNT <= 64, "each type of event has a bit");
    return consumer->events ? consumer->events : UINT64_MAX;
}

static void announce_snapshot(const struct trace_ledger *ledger)
{
    for (struct trace_consumer *to = ledger->store.consumers; to; to = to->next) {
        if (to->snapshot)
            to->snapshot(to, ledger->snapshots[ledger->snapshot_count - 1]);
    }
}

/* Adds the snapshots from RMV that come before an event at `next_time`. Returns 0 or -1. */
static int add_snapshots(struct trace_replay *replay, uint64_t next_time, struct error *error)
{
    const struct trace_snapshot_edits *edits = &replay->capture->edits;

    for (; replay->added < edits->added_count && replay->section == TRACE_SECTION_HISTORY;
         replay->added++) {
        const struct trace_added_snapshot *added = &edits->added[replay->added];
        if (next_time <= added->last_time && next_time != UINT64_MAX &&
            replay->ledger->totals.now.position < added->last_position)
            break;

        const uint64_t time = smaller(added->time, next_time);
        const int result = trace_ledger_add_snapshot(replay->ledger, added->name, time);
        if (result)
            return refuse(replay, -result, error);
        announce_snapshot(replay->ledger);
    }
    return 0;
}

/* For the snapshot of the event that has just been applied. */
static void keep_or_delete_snapshot(struct trace_replay *replay)
{
    const struct trace_snapshot_edits *edits = &replay->capture->edits;
    const uint64_t position = replay->ledger->totals.now.position;

    while (replay->deleted < edits->deleted_count && edits->deleted[replay->deleted] < position)
        replay->deleted++;
    if (replay->deleted < edits->deleted_count && edits->deleted[replay->deleted] == position)
        trace_ledger_remove_last_snapshot(replay->ledger);
    else
        announce_snapshot(replay->ledger);
}

/* Another producer's file does not say how many events it has. */
static int check_end(const struct trace_replay *replay, struct error *error)
{
    const struct trace_capture *capture = replay->capture;
    if (replay->section == TRACE_SECTION_HISTORY && !capture->source->next_event &&
        replay->ledger->totals.now.position != capture->extent.end_position)
        return damaged(replay, error, "the number of events is not the one recorded");
    return 0;
}

int trace_replay_settle(struct trace_replay *replay, struct error *error)
{
    const int result = trace_ledger_settle(replay->ledger);
    return result ? refuse(replay, -result, error) : 0;
}

static int finish(struct trace_replay *replay, struct error *error)
{
    if (check_end(replay, error) || trace_replay_settle(replay, error) ||
        add_snapshots(replay, UINT64_MAX, error))
        return -1;
    for (struct trace_consumer *to = replay->ledger->store.consumers; to; to = to->next) {
        if (to->finish)
            to->finish(to);
    }
    return 0;
}

static int step(struct trace_replay *replay, struct error *error)
{
    struct trace_reader *reader = replay->reader;
    const struct trace_event *event;
    int result = trace_reader_peek(reader, &event, error);
    if (result <= 0)
        return result ? -1 : finish(replay, error);
    trace_reader_take(reader);
    replay->event = event;
    if (trace_ledger_is_large(replay->ledger) && trace_reader_look_ahead(reader))
        trace_ledger_prefetch(replay->ledger, trace_reader_look_ahead(reader));

    if (replay->section == TRACE_SECTION_HISTORY &&
        (trace_event_restores(event->type) || event->time < replay->ledger->totals.now.time))
        return damaged(replay, error, "an event is out of order");
    if (replay->capture->edits.added_count && add_snapshots(replay, event->time, error))
        return -1;

    const bool wanted = replay->wanted_events >> event->type & 1;
    struct trace_consumer *first = wanted ? replay->ledger->store.consumers : NULL;
    for (struct trace_consumer *to = first; to; to = to->next) {
        if (to->before && wanted_by(to) >> event->type & 1)
            to->before(to, event);
    }
    if ((result = trace_ledger_apply(replay->ledger, event)))
        return refuse(replay, -result, error);
    if (event->type == TRACE_EVENT_SNAPSHOT && replay->section == TRACE_SECTION_HISTORY)
        keep_or_delete_snapshot(replay);
    for (struct trace_consumer *to = first; to; to = to->next) {
        if (to->after && wanted_by(to) >> event->type & 1)
            to->after(to, event);
    }
    return 1;
}

/* Whether sets come next, and nothing needs to see each of them. */
static bool may_take_sets(const struct trace_replay *replay)
{
    return replay->reader->sets.count && !(replay->wanted_events & TRACE_EVENT_BIT(ALLOCATE_SET)) &&
           replay->section == TRACE_SECTION_HISTORY && !replay->capture->edits.added_count &&
           !replay->ledger->open_failure_count;
}

/* Applies the sets that come next, and takes them off `count`. Returns 1 or -1. */
static int step_over_sets(struct trace_replay *replay, uint64_t *count, struct error *error)
{
    const struct trace_set_run run = trace_reader_take_sets(replay->reader, *count);
    const int result = trace_ledger_apply_sets(replay->ledger, &run);
    *count -= run.count;
    return result ? refuse(replay, -result, error) : 1;
}

int trace_replay_steps(struct trace_replay *replay, uint64_t count, struct error *error)
{
    int result = 1;
    while (result > 0 && count--) {
        result = step(replay, error);
        if (result > 0 && may_take_sets(replay))
            result = step_over_sets(replay, &count, error);
    }
    return result;
}

void trace_replay_read_ahead(struct trace_replay *replay, enum trace_lead lead)
{
    const struct trace_extent *extent = &replay->capture->extent;
    const uint64_t length = replay->capture->origin == TRACE_FROM_FOREIGN_RMV
                                ? UINT64_MAX /* It is not known. */
                                : extent->end_position - extent->first_position;
    if (length >= LONG_HISTORY)
        trace_reader_run_ahead(replay->reader, (size_t)smaller(lead, length / 4));
}

int trace_replay_attach(struct trace_replay *replay, struct trace_consumer *consumer,
                        struct error *error)
{
    if (trace_ledger_attach(replay->ledger, consumer))
        return error_set_memory(error);
    if (consumer->before || consumer->after)
        replay->wanted_events |= wanted_by(consumer);
    if (consumer->start)
        consumer->start(consumer);
    return 0;
}

int trace_replay_peek(struct trace_replay *replay, const struct trace_event **event,
                      struct error *error)
{
    const int result = trace_reader_peek(replay->reader, event, error);
    return result ? result : check_end(replay, error);
}

int trace_replay_until(struct trace_replay *replay, uint64_t position, struct error *error)
{
    const uint64_t now = replay->ledger->totals.now.position;
    return now < position && trace_replay_steps(replay, position - now, error) < 0 ? -1 : 0;
}

static int enter(struct trace_replay *replay, enum trace_section section, struct error *error)
{
    trace_reader_close(&replay->reader);
    replay->section = section;
    replay->reader = trace_reader_open(replay->capture, section, error);
    return replay->reader ? 0 : -1;
}

int trace_replay_create(struct trace_replay **out, struct trace_capture *capture,
                        enum trace_section section, struct error *error)
{
    struct trace_replay *replay = *out = calloc(1, sizeof *replay);
    if (replay && (replay->ledger = trace_ledger_create())) {
        replay->capture = capture;
        replay->ledger->records_use = capture->info.process.use;
        if (!enter(replay, section, error))
            return 0;
    } else {
        error_set_memory(error);
    }
    trace_replay_close(out);
    return -1;
}

/* Starts a replay by applying one of the two checkpoints. */
static int restore(struct trace_replay **out, struct trace_capture *capture,
                   enum trace_section section, struct error *error)
{
    if (trace_replay_create(out, capture, section, error))
        return -1;

    struct trace_replay *replay = *out;
    bool whole = true;
    int result;
    while ((result = trace_replay_step(replay, error)) > 0)
        whole = replay->event->type == TRACE_EVENT_TOTALS;
    return result || whole ? result : damaged(replay, error, "a checkpoint is cut short");
}

int trace_replay_open(struct trace_replay **out, struct trace_capture *capture, struct error *error)
{
    int result = restore(out, capture, TRACE_SECTION_CHECKPOINT, error);
    struct trace_replay *replay = *out;
    if (!result && replay->ledger->totals.now.position != capture->extent.first_position)
        result = damaged(replay, error, "the checkpoint does not meet the history");
    if (!result && capture->extent.first_position > MOST_FOLDED_EVENTS)
        result = damaged(replay, error, "the checkpoint counts more events than a run can have");
    if (!result)
        result = enter(replay, TRACE_SECTION_HISTORY, error);
    if (result)
        trace_replay_close(out);
    return result;
}

void trace_replay_close(struct trace_replay **handle)
{
    struct trace_replay *replay = *handle;
    if (!replay)
        return;
    trace_reader_close(&replay->reader);
    trace_ledger_destroy(&replay->ledger);
    free(replay);
    *handle = NULL;
}

struct trace_ledger *trace_replay_take_ledger(struct trace_replay **replay)
{
    struct trace_ledger *ledger = (*replay)->ledger;
    trace_ledger_detach(ledger);
    (*replay)->ledger = NULL;
    trace_replay_close(replay);
    return ledger;
}

int trace_ledger_at(struct trace_ledger **out, struct trace_capture *capture, uint64_t position,
                    struct error *error)
{
    struct trace_replay *replay;
    int result;
    if (position < capture->extent.first_position) {
        result = restore(&replay, capture, TRACE_SECTION_PEAK, error);
        if (!result && replay->ledger->totals.now.position != position)
            result = error_set(error, ERANGE, "that moment has been folded away (see max_history)");
    } else if (!(result = trace_replay_open(&replay, capture, error))) {
        result = trace_replay_until(replay, position, error);
    }

    if (!result)
        result = trace_replay_settle(replay, error);
    *out = result ? NULL : trace_replay_take_ledger(&replay);
    trace_replay_close(&replay);
    return result;
}
