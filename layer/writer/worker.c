#include "layer/writer/worker.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#include "base/system/futex.h"
#include "layer/process/log.h"
#include "layer/process/process.h"
#include "layer/tracy/feed.h"
#include "layer/writer/converter.h"
#include "layer/writer/hotkey.h"
#include "layer/writer/sampler.h"
#include "layer/writer/threads.h"
#include "layer/writer/triggers.h"

#define POLL_MS 100
#define SAMPLE_MS 300
/* At first every poll takes a sample, so that a short run has some too. */
#define EARLY_MS 1000
#define MAX_IDLE_MS 5000 /* How long to wait for threads of ours that use no CPU time. */

atomic_uint worker_wakeups;

PER_PROCESS static struct {
    atomic_bool stopping, pausing;
    atomic_uint loss;  /* For every recorder: enum trace_loss. */
    atomic_uint ended; /* A futex, which is 0 while the thread runs. */
} worker;

static void on_trigger(void *data, const struct trace_event *event)
{
    struct recorder *recorder = data;
    converter_add_job(recorder, ++recorder->triggers, event->as.snapshot.request);
}

static void report_loss(struct recorder *recorder, const char *cause)
{
    if (!atomic_load(&recorder->reported_loss))
        recorder_report_loss(recorder, cause,
                             "recording has stopped and the capture is incomplete");
}

static bool drain(struct recorder *recorder, bool thorough)
{
    struct error error;
    const struct trace_drain drain = {thorough, on_trigger, recorder};
    if (trace_journal_drain(recorder->journal, &drain, &error)) {
        report_loss(recorder, error.message);
        return false;
    }
    if (worker.loss)
        trace_queue_note_loss(recorder->queue.header, worker.loss);
    const uint32_t loss = atomic_load(&recorder->queue.header->loss);
    if (loss) {
        trace_queue_close(&recorder->queue, loss); /* A forked child can only note one. */
        report_loss(recorder, trace_loss_explanation(loss));
    }
    return true;
}

static bool add_event(struct recorder *recorder, struct trace_event *event)
{
    struct error error;
    if (!trace_journal_add(recorder->journal, event, &error))
        return true;
    report_loss(recorder, error.message);
    return false;
}

struct trigger {
    enum trace_trigger reason;
    uint32_t request;                   /* The serial of a `vkrmv trigger`, or 0. */
    char name[TRACE_REQUEST_NAME_SIZE]; /* May be empty. */
};

static bool add_snapshot(struct recorder *recorder, const struct trigger *trigger)
{
    struct trace_event event = {
        .type = TRACE_EVENT_SNAPSHOT,
        .tail = trigger->name,
        .tail_size = (uint32_t)strlen(trigger->name),
        .as.snapshot = {trigger->reason, trigger->request},
    };
    return add_event(recorder, &event);
}

/* Sampling asks the kernel, which keeps a GPU awake, so an idle program is left alone. */
static void sample(struct recorder *recorder)
{
    struct gpu_sample now;
    if (trace_journal_end(recorder->journal).position != recorder->sampled_position &&
        !atomic_load(&recorder->queue.header->loss) && sampler_read(recorder, &now) &&
        memcmp(&now, &recorder->sample, sizeof now) != 0) {
        recorder->sample = now;
        add_event(recorder, &(struct trace_event){TRACE_EVENT_SAMPLE, .as.sample = now.totals});
        for (size_t i = 0; i < VK_MAX_MEMORY_HEAPS; i++) {
            struct trace_event event = {TRACE_EVENT_HEAP_SAMPLE, .as.heap_sample = now.heaps[i]};
            if (now.heaps[i].budget)
                add_event(recorder, &event);
        }
    }
    recorder->sampled_position = trace_journal_end(recorder->journal).position;
}

static void fire(struct recorder *recorder, struct trigger trigger)
{
    if (drain(recorder, true))
        sample(recorder);
    if (!*trigger.name)
        snprintf(trigger.name, sizeof trigger.name, "%s %u", trace_trigger_name(trigger.reason),
                 recorder->triggers + 1);
    add_snapshot(recorder, &trigger);
    converter_add_job(recorder, ++recorder->triggers, trigger.request);
}

/* A snapshot with no file. Once recording has stopped, it would name the wrong moment. */
static void mark(struct recorder *recorder, struct trigger trigger)
{
    const uint32_t request = trigger.request;
    if (!drain(recorder, true) || atomic_load(&recorder->queue.header->loss)) {
        trace_journal_answer(recorder->journal, request, ECANCELED, "");
        return;
    }
    sample(recorder);
    recorder->marks++;
    if (!*trigger.name)
        snprintf(trigger.name, sizeof trigger.name, "mark %u", recorder->marks);
    trigger.reason = TRACE_TRIGGER_NONE;
    trigger.request = 0;
    trace_journal_answer(recorder->journal, request, add_snapshot(recorder, &trigger) ? 0 : EIO,
                         trigger.name);
}

static void fire_all(enum trace_trigger reason)
{
    for (struct recorder *recorder = recorder_first(); recorder; recorder = recorder->next) {
        drain(recorder, true);
        if (converter_wants_file(recorder))
            fire(recorder, (struct trigger){.reason = reason});
    }
}

static void poll_triggers(void)
{
    struct trigger trigger = {TRACE_TRIGGER_COMMAND};
    for (struct recorder *recorder = recorder_first(); recorder; recorder = recorder->next) {
        enum trace_request_kind kind;
        if (!trace_journal_take_request(recorder->journal, &trigger.request, &kind, trigger.name))
            continue;
        if (kind == TRACE_REQUEST_MARK)
            mark(recorder, trigger);
        else
            fire(recorder, trigger);
    }
    if (triggers_poll_file())
        fire_all(TRACE_TRIGGER_FILE);
    if (triggers_poll_signal())
        fire_all(TRACE_TRIGGER_SIGNAL);
    for (unsigned presses = hotkey_take_presses(); presses; presses--)
        fire_all(TRACE_TRIGGER_KEY);
}

static void finish(void)
{
    poll_triggers();
    for (struct recorder *recorder = recorder_first(); recorder; recorder = recorder->next) {
        struct error error;
        const struct trace_drain last = {true, on_trigger, recorder};
        if (trace_journal_finish(recorder->journal, &last, &error))
            report_loss(recorder, error.message);
        else if (drain(recorder, false))
            add_snapshot(recorder, &(struct trigger){TRACE_TRIGGER_EXIT, .name = "exit"});
    }
    converter_finish();
}

static bool is_due(uint64_t *next_ns, uint64_t now, unsigned period_ms)
{
    /* A little early is fine: the wait that was meant to end on time may end just before. */
    if (now + 10 * NS_PER_MS < *next_ns)
        return false;
    *next_ns = now + period_ms * NS_PER_MS;
    return true;
}

static void run(void)
{
    const uint64_t early_until = clock_ns(CLOCK_MONOTONIC) + EARLY_MS * NS_PER_MS;
    uint64_t next_poll = 0, next_sample = 0;
    pthread_setname_np(pthread_self(), "vkrmv-worker");
    for (;;) {
        const unsigned seen = atomic_load(&worker_wakeups);
        if (worker.stopping || worker.pausing)
            break;

        const uint64_t now = clock_ns(CLOCK_MONOTONIC);
        const bool sampling = is_due(&next_sample, now, now < early_until ? POLL_MS : SAMPLE_MS);
        for (struct recorder *recorder = recorder_first(); recorder; recorder = recorder->next) {
            if (drain(recorder, false) && sampling)
                sample(recorder);
            converter_poll(recorder);
            tracy_feed_poll(recorder);
        }
        if (is_due(&next_poll, now, POLL_MS)) {
            poll_triggers();
            threads_exit_if_alone();
        }

        const uint64_t after = clock_ns(CLOCK_MONOTONIC);
        if (after < next_poll)
            futex_wait(&worker_wakeups, seen, (next_poll - after) / NS_PER_MS + 1);
    }
    if (worker.stopping)
        finish();
    else
        converter_pause();
    futex_wake(&worker.ended);
}

void worker_serve(struct recorder *recorder)
{
    struct error error;
    const int result = threads_start(THREAD_WORKER, run);
    if (result) {
        error_set_errno(&error, result, "cannot start a thread");
        recorder_complain(recorder, error.message,
                          "triggers wait for the exit, and recording stops if the queue fills");
    }
    for (struct recorder *each = recorder_first(); each; each = each->next)
        atomic_store(&each->queue.has_reader, !result);
}

void worker_stop_recording(enum trace_loss loss)
{
    worker.loss = loss;
    for (struct recorder *recorder = recorder_first(); recorder; recorder = recorder->next)
        trace_queue_close(&recorder->queue, loss);
}

/* Returns false if the layer's threads have come to a halt: a dead disk or driver must not keep the
 * program from going on. The journal has everything. */
static bool join_worker(void)
{
    uint64_t progress = threads_progress(), idle_ns = 0;
    futex_wake(&worker_wakeups);
    while (!worker.ended) {
        if (idle_ns >= MAX_IDLE_MS * NS_PER_MS)
            return false;
        const uint64_t before = progress;
        idle_ns += futex_wait(&worker.ended, 0, POLL_MS);
        if ((progress = threads_progress()) != before)
            idle_ns = 0;
    }
    threads_join(THREAD_WORKER);
    worker.ended = 0;
    return true;
}

bool worker_pause(void)
{
    if (!threads_exists(THREAD_WORKER))
        return false;
    worker.pausing = true;
    const bool joined = join_worker();
    worker.pausing = false;
    return joined;
}

void worker_finish(void)
{
    /* The worker does the writing: the exiting thread may have little stack, or be inside malloc()
     * if exit() was called from a signal handler. */
    sampler_stop();
    atomic_store(&worker.stopping, true);
    if (!threads_exists(THREAD_WORKER) || threads_is_current(THREAD_WORKER))
        finish();
    else if (!join_worker())
        log_message(LOG_LEVEL_ERROR, "writing has stalled; what was recorded is in %s",
                    trace_journal_path(recorder_first()->journal));
}
