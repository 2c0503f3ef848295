/* Moves events from the queue to the history. A batch is written, then the root that counts it,
 * and only then is its part of the queue released: at any instant each event is in one of them. */
#include <errno.h>
#include <time.h>

#include "base/containers/arithmetic.h"
#include "trace/journal/store.h"
#include "trace/journal/view.h"

/* How long a thorough drain waits, in all, for threads that were interrupted inside an append. */
#define MAX_WAIT_US 200000
#define PAUSE_US 200

static int fail(struct trace_journal *journal, int code, struct error *error)
{
    if (!journal->failure.code) {
        error_set_errno(&journal->failure, code, "cannot write %s", trace_journal_path(journal));
        trace_queue_close(journal->queue, code == ENOMEM ? TRACE_LOSS_NO_MEMORY : TRACE_LOSS_WRITE);
        pthread_mutex_lock(&journal->lock);
        journal->root.extent.loss = atomic_load(&journal->queue->header->loss);
        journal_write_root_locked(journal, &journal->root);
        pthread_mutex_unlock(&journal->lock);
    }
    *error = journal->failure;
    return -1;
}

static int commit(struct trace_journal *journal)
{
    struct appender *history = &journal->history;
    int result = appender_flush(journal, history);
    if (result)
        return result;

    pthread_mutex_lock(&journal->lock);
    struct journal_root root = journal->root;
    root.chains[TRACE_SECTION_HISTORY].end_sequence = history->chain.end_sequence;
    root.extent.end_position = history->events;
    root.extent.end_time = journal->last_time;
    root.extent.loss = atomic_load(&journal->queue->header->loss);
    root.queue_position = journal->queue_position;
    root.clock = journal->clock;
    root.plain_events = journal->plain_events;
    if (root.queue_position != journal->root.queue_position ||
        memcmp(&root.extent, &journal->root.extent, sizeof root.extent) != 0)
        result = journal_write_root_locked(journal, &root);
    pthread_mutex_unlock(&journal->lock);

    if (!result)
        trace_queue_release(journal->queue, journal->queue_position);
    return result;
}

bool trace_journal_is_content(const struct trace_event *event)
{
    return event->type == TRACE_EVENT_ALLOCATE_FAILED || event->type == TRACE_EVENT_CALL_FAILED ||
           (event->type == TRACE_EVENT_SNAPSHOT && event->thread) ||
           (event->type <= TRACE_EVENT_CREATE_POOL &&
            event->as.created.kind != TRACE_KIND_DRIVER_MEMORY);
}

static int encode(struct trace_journal *journal, const struct trace_event *event)
{
    while (!trace_encoder_add(&journal->history.encoder, event)) {
        const int result = commit(journal);
        if (result)
            return result;
    }
    journal->last_time = event->time;
    journal->plain_events += trace_event_is_plain(event);
    journal->history.sets += event->type == TRACE_EVENT_ALLOCATE_SET;
    if (!atomic_load_explicit(&journal->has_content, memory_order_relaxed) &&
        trace_journal_is_content(event))
        atomic_store(&journal->has_content, true);
    return 0;
}

static void advance_clock(struct trace_journal *journal)
{
    tick_clock_advance(&journal->clock, journal->queue->counter,
                       journal->preamble.info.process.start_monotonic);
}

static uint64_t time_now(const struct trace_journal *journal)
{
    const uint64_t now = clock_ns(CLOCK_MONOTONIC) - journal->preamble.info.process.start_monotonic;
    return larger(now, journal->last_time);
}

static int pass_on_trigger(struct trace_journal *journal, const struct trace_drain *drain,
                           struct trace_event *event)
{
    /* Committing releases the queue, and the name with it. */
    char name[TRACE_REQUEST_NAME_SIZE];
    if (event->tail_size > sizeof name)
        event->tail_size = sizeof name;
    event->tail = memcpy(name, event->tail, event->tail_size);
    const int result = commit(journal);
    if (!result && drain->trigger)
        drain->trigger(drain->data, event);
    event->tail = NULL;
    return result;
}

/* With `last`, a record that is never finished is passed over rather than stopped at. */
static int drain_once(struct trace_journal *journal, const struct trace_drain *drain, bool last,
                      unsigned *waited_us)
{
    const uint64_t began = time_now(journal);
    const uint64_t end = trace_queue_end(journal->queue);
    advance_clock(journal);
    const uint64_t now = time_now(journal);

    for (struct trace_event event; journal->queue_position < end;) {
        uint64_t next = journal->queue_position;
        const enum trace_queue_found found = trace_queue_read(journal->queue, &next, &event);
        int result = 0;
        if (found == TRACE_QUEUE_EVENT) {
            event.time = tick_clock_time(&journal->clock, event.time, journal->last_time, now);
            if ((result = encode(journal, &event)))
                return result;
            journal->queue_position = next;
            if (event.type == TRACE_EVENT_SNAPSHOT &&
                event.as.snapshot.trigger != TRACE_TRIGGER_NONE)
                result = pass_on_trigger(journal, drain, &event);
        } else if (found == TRACE_QUEUE_MALFORMED) {
            result = -EBADMSG; /* Someone has written over the queue. */
        } else if ((drain->thorough || last) && *waited_us < MAX_WAIT_US) {
            result = commit(journal); /* Its writer may be waiting for the room. */
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_US * 1000L}, NULL);
            *waited_us += PAUSE_US;
        } else if (last) {
            journal->queue_position = trace_queue_skip(journal->queue, next, end);
        } else {
            break;
        }
        if (result)
            return result;
    }
    if (journal->queue_position >= end)
        journal->drained_time = began;
    return commit(journal);
}

int trace_journal_drain(struct trace_journal *journal, const struct trace_drain *drain,
                        struct error *error)
{
    unsigned waited_us = 0;
    const int code = journal->failure.code ? journal->failure.code
                                           : -drain_once(journal, drain, false, &waited_us);
    return code ? fail(journal, code, error) : 0;
}

int trace_journal_add(struct trace_journal *journal, struct trace_event *event, struct error *error)
{
    int code = journal->failure.code;
    event->time = larger(journal->drained_time, journal->last_time);
    if (!code)
        code = -encode(journal, event);
    if (!code)
        code = -commit(journal);
    return code ? fail(journal, code, error) : 0;
}

int trace_journal_finish(struct trace_journal *journal, const struct trace_drain *drain,
                         struct error *error)
{
    struct trace_queue *queue = journal->queue;
    trace_queue_close(queue, TRACE_LOSS_NONE);

    /* More than once if writers were waiting for room. */
    int code = journal->failure.code;
    for (unsigned waited_us = 0; !code && trace_queue_has_more(queue, journal->queue_position);)
        code = -drain_once(journal, drain, true, &waited_us);
    if (code)
        fail(journal, code, error);

    pthread_mutex_lock(&journal->lock);
    journal->root.extent.ended = TRACE_ENDED_EXIT;
    journal->root.extent.loss = atomic_load(&queue->header->loss);
    journal_write_root_locked(journal, &journal->root);
    pthread_mutex_unlock(&journal->lock);
    return code ? -1 : 0;
}

bool trace_journal_has_content(const struct trace_journal *journal)
{
    return atomic_load(&journal->has_content);
}

struct trace_journal_mark trace_journal_end(struct trace_journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    const struct journal_root *root = &journal->root;
    const struct trace_journal_mark mark = {root->chains[TRACE_SECTION_HISTORY].end_sequence,
                                            root->extent.end_position, root->extent.end_time,
                                            root->plain_events};
    pthread_mutex_unlock(&journal->lock);
    return mark;
}

int trace_journal_view(struct trace_capture **out, struct trace_journal *journal,
                       const struct trace_journal_mark *until, enum trace_ending ended,
                       struct error *error)
{
    pthread_mutex_lock(&journal->lock);
    struct journal_view *view =
        journal_view_create(journal->file, &journal->preamble, &journal->root);
    pthread_mutex_unlock(&journal->lock);
    *out = (struct trace_capture *)view;
    if (!view)
        return error_set_memory(error);

    struct trace_extent *extent = &view->capture.extent;
    extent->ended = ended;
    if (until) {
        view->root.chains[TRACE_SECTION_HISTORY].end_sequence = until->sequence;
        extent->end_position = until->position;
        extent->end_time = until->time;
        view->capture.plain_hint = until->plain_events;
        return 0;
    }
    if (!extent->loss) /* A forked child may note one at any time. */
        extent->loss = atomic_load(&journal->queue->header->loss);
    if (journal->failure.code && journal_view_add_queue(view, journal->queue, error)) {
        trace_capture_close(out);
        return -1;
    }
    return 0;
}
