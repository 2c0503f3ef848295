#include "layer/tracy/feed.h"

#include <stdlib.h>

#include "base/text/phrase.h"
#include "layer/process/guest.h"
#include "layer/process/log.h"
#include "layer/process/process.h"
#include "trace/ledger/consumer.h"
#include "trace/tracy.h"

struct feed {
    struct trace_consumer consumer;
    struct recorder_listener listener;
    struct tracy_client client;
    struct trace_ledger *ledger;
    struct trace_sample sample;
    bool heard; /* Whether the client's present session has been told of all that is live. */
    uint64_t plotted[PLOT_COUNT];                 /* Each plot's last value, or NOT_PLOTTED. */
    struct phrase names[POOL_COUNT + PLOT_COUNT]; /* The client reads them later, by address. */
};

#define NOT_PLOTTED UINT64_MAX

/* Kept for each object. */
struct entry {
    uint64_t size; /* As the client knows it. */
    bool told;
};

static bool forked;

PER_PROCESS static struct {
    pthread_mutex_t lock; /* For every feed. */
    atomic_bool stopped, warned, watches_exit, exiting;
    pthread_t exiting_thread;
    bool warned_of_size;
} self;

static struct feed *feed_of(struct recorder_listener *listener)
{
    return (struct feed *)((char *)listener - offsetof(struct feed, listener));
}

static void warn_once(const char *why)
{
    if (!atomic_exchange(&self.warned, true))
        log_message(LOG_LEVEL_WARNING, "tracy: %s; the capture is not affected", why);
}

static void stop(const char *why)
{
    self.stopped = true;
    warn_once(why);
}

/* Handles repeat, across devices and kinds too. No two objects in a ledger have one number. */
static uintptr_t address_of(const struct trace_object *object)
{
    return ((uintptr_t)object->number + 1) * 16;
}

static void tell_allocation(struct feed *feed, const struct trace_object *object)
{
    struct entry *entry = trace_consumer_state(&feed->consumer, object);
    const uint64_t size = object->as.created.size;
    const char *pool = feed->names[tracy_pool_of(object)].text;
    *entry = (struct entry){size, size < TRACY_LIMIT && size == (size_t)size};
    if (entry->told) {
        feed->client.allocate(address_of(object), (size_t)size, pool, pool);
    } else if (!self.warned_of_size) {
        self.warned_of_size = true;
        log_message(LOG_LEVEL_WARNING, "tracy: \"%s\" lacks objects that are too large for Tracy",
                    pool);
    }
}

static void tell_free(struct feed *feed, const struct trace_object *object)
{
    const struct entry *entry = trace_consumer_state(&feed->consumer, object);
    const char *pool = feed->names[tracy_pool_of(object)].text;
    if (entry->told)
        feed->client.free(address_of(object), pool, pool);
}

static void change(void *data, enum trace_change what, const struct trace_object *object)
{
    struct feed *feed = data;
    if (!feed->heard || tracy_pool_of(object) == POOL_COUNT)
        return;
    const struct entry *entry = trace_consumer_state(&feed->consumer, object);
    const bool resized = what == TRACE_CHANGE_UPDATED && entry->size != object->as.created.size;
    /* A leak stays allocated, as leaks do in Tracy. */
    if (resized || (what == TRACE_CHANGE_DESTROYED && !trace_object_leaked(object)))
        tell_free(feed, object);
    if (resized || what == TRACE_CHANGE_CREATED)
        tell_allocation(feed, object);
}

static void plot(struct feed *feed, enum tracy_plot_index index, uint64_t value)
{
    const char *name = feed->names[POOL_COUNT + index].text;
    const bool is_new = feed->plotted[index] == NOT_PLOTTED;
    if (value == feed->plotted[index] || (is_new && !value))
        return;
    if (is_new && feed->client.configure_plot)
        feed->client.configure_plot(name, TRACY_PLOT_OF_BYTES, true, true, 0);
    feed->client.plot(name, (double)value);
    feed->plotted[index] = value;
}

static void plot_changes(struct feed *feed)
{
    if (!feed->heard || self.exiting) /* Plots need the exiting thread's storage, which is gone. */
        return;
    plot(feed, PLOT_ALLOCATED, feed->ledger->totals.live[TRACE_KIND_ALLOCATION].bytes);
    plot(feed, PLOT_BOUND, feed->ledger->totals.bound);
#define X(name, field, bit)           \
    if (feed->sample.present & (bit)) \
        plot(feed, PLOT_##field, feed->sample.field);
    TRACY_SAMPLE_PLOTS(X)
#undef X
}

/* A session that begins late is first told of everything that is there. */
static void follow_session(struct feed *feed)
{
    const bool was_heard = feed->heard;
    feed->heard = tracy_client_listens(&feed->client);
    if (was_heard || !feed->heard)
        return;
    for (size_t i = 0; i < PLOT_COUNT; i++)
        feed->plotted[i] = NOT_PLOTTED;
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(feed->ledger, &cursor));)
        change(feed, TRACE_CHANGE_CREATED, object);
}

static bool may_change_pools(const struct trace_event *event)
{
    switch (event->type) {
    case TRACE_EVENT_NAME:
    case TRACE_EVENT_SNAPSHOT:
    case TRACE_EVENT_MODULE:
    case TRACE_EVENT_STACK:
    case TRACE_EVENT_CALL_FAILED:
    case TRACE_EVENT_USE:
    case TRACE_EVENT_USE_STEP:
    case TRACE_EVENT_USE_BUFFER:
    case TRACE_EVENT_USE_WAIT:
    case TRACE_EVENT_TOUCH:
        return false;
    default:
        return !trace_event_is_plain(event);
    }
}

static void apply_locked(struct feed *feed, const struct trace_event *event)
{
    /* The exiting thread may be destroying the client. Once an event is left out, so are all. */
    if (self.exiting && !pthread_equal(self.exiting_thread, pthread_self()))
        self.stopped = true;
    if (self.stopped)
        return;
    follow_session(feed);
    if (trace_ledger_apply(feed->ledger, event))
        stop("out of memory, so Tracy is told no more");
    else
        plot_changes(feed);
}

static bool hear(struct recorder_listener *listener, const struct trace_event *event)
{
    if (self.stopped || !may_change_pools(event))
        return false;
    const struct guest guest = guest_enter();
    const bool locked = guest_lock(&self.lock, GUEST_CALL_WAIT_MS);
    if (locked)
        apply_locked(feed_of(listener), event);
    else
        stop("a thread has stalled inside the layer or the client, so Tracy is told no more");
    guest_leave(guest);
    return locked;
}

static void release(void)
{
    pthread_mutex_unlock(&self.lock);
}

void tracy_feed_poll(struct recorder *recorder)
{
    if (!recorder->listener || pthread_mutex_trylock(&self.lock))
        return;
    struct feed *feed = feed_of(recorder->listener);
    feed->sample = recorder->sample.totals;
    if (feed->client.started) {
        /* The program may stop such a client at any moment, so only its own calls can use it. */
        feed->heard &= feed->client.started() != 0;
    } else if (!self.stopped && !self.exiting) {
        follow_session(feed);
        plot_changes(feed);
    }
    pthread_mutex_unlock(&self.lock);
}

/* Registered after the client was constructed, so it runs before the client is destroyed. */
static void note_exit(void)
{
    if (forked)
        return;
    const struct guest guest = guest_enter();
    self.exiting_thread = pthread_self();
    self.exiting = true;
    if (guest_lock(&self.lock, GUEST_BRIEF_WAIT_MS)) /* Another thread may be inside the client. */
        pthread_mutex_unlock(&self.lock);
    else
        self.stopped = true;
    guest_leave(guest);
}

bool tracy_feed_prepare(struct tracy_client *client)
{
    if (forked) {
        warn_once("a client does not survive fork(), so this child does not report to Tracy");
        return false;
    }
    if (!tracy_client_find(client)) {
        warn_once("no Tracy client is loaded; preload libTracyClient.so, or link a program that "
                  "has its own with -rdynamic");
        return false;
    }
    if (!atomic_exchange(&self.watches_exit, true) && atexit(note_exit))
        stop("out of memory, so Tracy is told nothing");
    return true;
}

void tracy_feed_start(struct recorder *recorder, const struct tracy_client *client)
{
    struct feed *feed = calloc(1, sizeof *feed);
    struct trace_ledger *ledger = trace_ledger_create();
    if (feed)
        feed->consumer = (struct trace_consumer){change, .state_size = sizeof(struct entry)};
    if (!feed || !ledger || trace_ledger_attach(ledger, &feed->consumer)) {
        trace_ledger_destroy(&ledger);
        free(feed);
        stop("out of memory, so Tracy is told no more");
        return;
    }
    const unsigned gpu = recorder->gpu.info.index;
    for (size_t i = 0; i < LENGTH(feed->names); i++)
        feed->names[i] =
            gpu ? phrase("%s (GPU %u)", tracy_names[i], gpu) : phrase("%s", tracy_names[i]);
    feed->ledger = ledger;
    feed->client = *client;
    feed->listener = (struct recorder_listener){hear, release};
    recorder->listener = &feed->listener;
}

void tracy_feed_forbid(void)
{
    forked = true;
}
