/* The list of failed calls, and whether the program recovers from them.
 *
 * A failed vkAllocateMemory always counts. Another failed create, bind or map is open at first, and
 * the rest are final at once. An open one counts too, since the process may die at any moment, but
 * is taken back if its thread repeats the request with success. It becomes final when that thread
 * ends a frame, or when the device is destroyed. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/array.h"
#include "base/text/utf8.h"
#include "trace/ledger/private.h"

/* ---- The lists ------------------------------------------------------------------------------ */

static void remove_from(struct trace_failure **list, size_t *count,
                        const struct trace_failure *failure)
{
    size_t index = *count - 1;
    while (list[index] != failure)
        index--;
    for (--*count; index < *count; index++)
        list[index] = list[index + 1];
}

static void unlist(struct trace_ledger *ledger, struct trace_failure *failure)
{
    remove_from(ledger->failures, &ledger->failure_count, failure);
    free(failure);
}

static size_t count_final(const struct trace_ledger *ledger)
{
    return ledger->failure_count - ledger->open_failure_count;
}

static void make_final(struct trace_ledger *ledger, struct trace_failure *failure)
{
    failure->state.status &= ~TRACE_FAILURE_OPEN;
    remove_from(ledger->open_failures, &ledger->open_failure_count, failure);
    if (count_final(ledger) > TRACE_MAX_FAILURES)
        unlist(ledger, failure);
}

static void recover(struct trace_ledger *ledger, struct trace_failure *failure)
{
    ledger->totals.failures -= failure->state.calls;
    ledger->totals.recovered_failures += failure->state.calls;
    remove_from(ledger->open_failures, &ledger->open_failure_count, failure);
    unlist(ledger, failure);
}

/* Lists a copy of the failure, with the name of its subject. */
static int list(struct trace_ledger *ledger, const struct trace_failure *failure, const char *name)
{
    const bool is_open = failure->state.status & TRACE_FAILURE_OPEN;
    if (is_open && ledger->open_failure_count == TRACE_MAX_OPEN_FAILURES)
        make_final(ledger, ledger->open_failures[0]);

    struct trace_failure **failures =
        array_try_grow(ledger->failures, ledger->failure_count, sizeof(struct trace_failure *));
    if (!failures)
        return -ENOMEM;
    ledger->failures = failures;
    struct trace_failure *copy = malloc(sizeof *copy + strlen(name) + 1);
    if (!copy)
        return -ENOMEM;
    memcpy(copy, failure, sizeof *copy);
    memcpy(copy->name, name, strlen(name) + 1);
    failures[ledger->failure_count++] = copy;
    if (is_open)
        ledger->open_failures[ledger->open_failure_count++] = copy;
    return 0;
}

void failures_clear(struct trace_ledger *ledger)
{
    for (size_t i = 0; i < ledger->failure_count; i++)
        free(ledger->failures[i]);
    free(ledger->failures);
}

/* ---- What counts as a retry ----------------------------------------------------------------- */

/* Descriptor sets and command buffers may be asked of another pool, and in another number. */
static bool is_same_request(const struct trace_call_failed *a, const struct trace_call_failed *b)
{
    return a->action == b->action && a->kind == b->kind && a->size == b->size &&
           a->layout == b->layout && a->format == b->format && a->width == b->width &&
           a->height == b->height && (a->action == TRACE_ACTION_CREATE || a->target == b->target);
}

/* Threads may share pools, so any of them can make room for descriptor sets. */
static bool makes_room_for_sets(const struct trace_failure *failure,
                                const struct trace_event *event)
{
    if (event->type == TRACE_EVENT_RESET && event->as.reset.kind == TRACE_KIND_DESCRIPTOR_POOL)
        return failure->thread == event->thread || event->as.reset.handle == failure->call.target;
    return event->type == TRACE_EVENT_CREATE_POOL ||
           (event->type == TRACE_EVENT_DESTROY &&
            event->as.destroy.kind == TRACE_KIND_DESCRIPTOR_SET);
}

static bool makes_room(const struct trace_failure *failure, const struct trace_event *event)
{
    const struct trace_call_failed *call = &failure->call;
    if (trace_failure_is_of_sets(failure))
        return makes_room_for_sets(failure, event);
    if (failure->thread != event->thread)
        return false;
    if (event->type == TRACE_EVENT_DESTROY)
        return event->as.destroy.kind == call->kind ||
               event->as.destroy.kind == TRACE_KIND_ALLOCATION;
    /* Command buffers may come from a pool that is reset or new. */
    if (event->type == TRACE_EVENT_RESET)
        return call->target && event->as.reset.kind == call->target_kind;
    return call->target && event->type == TRACE_EVENT_CREATE_OBJECT &&
           event->as.created.kind == call->target_kind;
}

static bool creates_the_same(const struct trace_call_failed *call, const struct trace_event *event)
{
    const struct trace_create_image *image = &event->as.create_image;
    if (call->action != TRACE_ACTION_CREATE)
        return false;
    switch (event->type) {
    case TRACE_EVENT_CREATE_BUFFER:
        return call->kind == TRACE_KIND_BUFFER && call->size == event->as.created.size;
    case TRACE_EVENT_CREATE_IMAGE:
        return call->kind == image->kind && call->format == image->format &&
               call->width == image->width && call->height == image->height;
    case TRACE_EVENT_CREATE_OBJECT:
    case TRACE_EVENT_CREATE_POOL:
        return call->kind == event->as.created.kind;
    default:
        return false;
    }
}

static bool is_successful_retry(const struct trace_failure *failure,
                                const struct trace_event *event)
{
    const struct trace_call_failed *call = &failure->call;
    if (trace_failure_is_of_sets(failure))
        return event->type == TRACE_EVENT_SET_LAYOUT &&
               event->as.set_layout.layout == call->layout &&
               !(failure->state.status & TRACE_FAILURE_IGNORED);
    if (call->action == TRACE_ACTION_MAP)
        return event->type == TRACE_EVENT_MAP && event->as.map_memory.handle == call->target;
    if (call->action == TRACE_ACTION_BIND && event->type == TRACE_EVENT_BIND)
        return event->as.bind.handle == call->target && event->as.bind.kind == call->kind;
    if (call->action == TRACE_ACTION_BIND && event->type == TRACE_EVENT_BIND_RANGE)
        return event->as.bind_range.handle == call->target &&
               event->as.bind_range.kind == call->kind;
    return failure->state.status & TRACE_FAILURE_MADE_ROOM && creates_the_same(call, event);
}

/* Once the object is gone, its handle may be given to another. */
static bool destroys_target(const struct trace_call_failed *call, const struct trace_event *event)
{
    return call->action != TRACE_ACTION_CREATE && event->type == TRACE_EVENT_DESTROY &&
           event->as.destroy.handle == call->target && event->as.destroy.kind == call->target_kind;
}

/* An object that the thread creates without having made room is taken for the next one on the
 * program's list, and not for a retry. */
static bool has_moved_on(const struct trace_failure *failure, const struct trace_event *event)
{
    return event->type == TRACE_EVENT_FRAME ||
           (!(failure->state.status & TRACE_FAILURE_MADE_ROOM) &&
            creates_the_same(&failure->call, event));
}

static void follow(struct trace_ledger *ledger, struct trace_failure *failure,
                   const struct trace_event *event)
{
    const bool is_own = failure->thread == event->thread;
    if (event->type == TRACE_EVENT_DESTROY_DEVICE || destroys_target(&failure->call, event) ||
        (is_own && has_moved_on(failure, event))) {
        make_final(ledger, failure);
    } else if (is_own && is_successful_retry(failure, event)) {
        recover(ledger, failure);
    } else if (makes_room(failure, event)) {
        failure->state.status |= TRACE_FAILURE_MADE_ROOM;
        if (is_own && event->type == TRACE_EVENT_CREATE_POOL)
            failure->state.status &= ~TRACE_FAILURE_IGNORED;
    }
}

void failures_follow(struct trace_ledger *ledger, const struct trace_event *event)
{
    for (size_t i = ledger->open_failure_count; i--;) { /* Backwards, as each may be removed. */
        if (ledger->open_failures[i]->device == event->device)
            follow(ledger, ledger->open_failures[i], event);
    }
}

/* ---- New failures --------------------------------------------------------------------------- */

static struct trace_failure *find_open(const struct trace_ledger *ledger,
                                       const struct trace_event *event)
{
    for (size_t i = 0; i < ledger->open_failure_count; i++) {
        struct trace_failure *failure = ledger->open_failures[i];
        if (failure->thread == event->thread && failure->device == event->device &&
            is_same_request(&failure->call, &event->as.call_failed))
            return failure;
    }
    return NULL;
}

/* Returns whether the call was a further try of an open failure, which then stands for it too. */
static bool add_to_open(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_call_failed *call = &event->as.call_failed;
    struct trace_failure *failure = find_open(ledger, event);
    if (!failure)
        return false;

    const bool made_room = failure->state.status & TRACE_FAILURE_MADE_ROOM;
    if (trace_failure_is_of_sets(failure)) {
        /* A program that goes on asking a full pool does without those sets. What it gets later
         * from a pool that it already had is for something else. */
        if (!made_room && call->target == failure->call.target &&
            call->count == failure->call.count)
            failure->state.status |= TRACE_FAILURE_IGNORED;
    } else if (call->action == TRACE_ACTION_CREATE && !made_room) {
        make_final(ledger, failure); /* The new call is for another object. */
        return false;
    }
    failure->state.calls++;
    failure->state.status &= ~TRACE_FAILURE_MADE_ROOM;
    return true;
}

static void read_event(struct trace_failure *failure, const struct trace_event *event)
{
    failure->type = event->type;
    failure->thread = event->thread;
    failure->device = event->device;
    failure->state.calls = 1;
    if (event->type == TRACE_EVENT_ALLOCATE_FAILED) {
        failure->allocation = event->as.allocate_failed;
        failure->size = failure->allocation.size;
        failure->stack = failure->allocation.stack;
        failure->result = failure->allocation.result;
        text_clean(failure->command, sizeof failure->command, "vkAllocateMemory", SIZE_MAX);
    } else {
        failure->call = event->as.call_failed;
        failure->size = failure->call.size;
        failure->stack = failure->call.stack;
        failure->result = failure->call.result;
        text_clean(failure->command, sizeof failure->command, event->tail, event->tail_size);
    }
}

int failure_add(struct trace_ledger *ledger, const struct trace_event *event)
{
    struct trace_failure failure;
    memset(&failure, 0, sizeof failure);
    read_event(&failure, event);
    if (failure.allocation.heap >= TRACE_HEAP_COUNT)
        return -EINVAL;
    failure.place = ledger->totals.now;
    if (ledger->restoring) {
        failure.allocated = ledger->restore.allocated;
        const bool fits = ledger->failure_count < TRACE_MAX_FAILURES + TRACE_MAX_OPEN_FAILURES;
        return fits ? list(ledger, &failure, "") : -EINVAL;
    }

    ledger->totals.failures++;
    if (trace_failure_is_allocation(&failure))
        memory_fail(ledger, failure.allocation.memory_type);
    else if (add_to_open(ledger, event))
        return 0;
    if (failure.call.action != TRACE_ACTION_OTHER)
        failure.state.status = TRACE_FAILURE_OPEN;
    else if (count_final(ledger) >= TRACE_MAX_FAILURES)
        return 0;

    failure.allocated = ledger->totals.live[TRACE_KIND_ALLOCATION].bytes;
    const char *name = failure_measure(ledger, &failure);
    return list(ledger, &failure, name ? name : "");
}

/* Lists the last failure again, with its state. */
int failure_restore(struct trace_ledger *ledger, const struct trace_event *event)
{
    struct trace_failure *last =
        ledger->failure_count ? ledger->failures[ledger->failure_count - 1] : NULL;
    if (!last || last->state.status || !event->as.failure_state.calls)
        return -EINVAL;

    char name[TRACE_MAX_TAIL + 1];
    text_clean(name, sizeof name, event->tail, event->tail_size);
    last->state = event->as.failure_state;
    ledger->failure_count--;
    const int result = list(ledger, last, name);
    free(last);
    return result;
}
