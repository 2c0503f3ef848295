/* Hands each event to the part of the ledger that it concerns, and tracks the peak. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text/utf8.h"
#include "trace/ledger/private.h"

/* The first release stored lists of this many kinds in its totals, without storing their length. */
#define FIRST_RELEASE_KINDS 48

_Static_assert(sizeof(struct trace_totals) == 736 + TRACE_KIND_COUNT * 3 * 16, "on-disk layout");
_Static_assert(sizeof(struct trace_totals) <= TRACE_MAX_TAIL, "the totals are one event's tail");

struct trace_ledger *trace_ledger_create(void)
{
    return calloc(1, sizeof(struct trace_ledger));
}

void trace_ledger_destroy(struct trace_ledger **handle)
{
    struct trace_ledger *ledger = *handle;
    if (!ledger)
        return;
    trace_ledger_detach(ledger);
    sharing_clear(ledger);
    store_clear(&ledger->store);
    intern_clear(&ledger->names);
    map_clear(&ledger->set_members, NULL);
    notes_clear(ledger);
    failures_clear(ledger);
    map_clear(&ledger->uses, free);
    map_clear(&ledger->mappings, free);
    spans_clear(&ledger->pages.mapped);
    free(ledger);
    *handle = NULL;
}

static void track_peak(struct trace_totals *totals, enum trace_event_type type)
{
    const uint64_t bytes = totals->live[TRACE_KIND_ALLOCATION].bytes;
    if (bytes > totals->peak_bytes ||
        (bytes == totals->peak_bytes && totals->bound > totals->peak_bound)) {
        totals->peak_bytes = bytes;
        totals->peak_bound = totals->bound;
        totals->peak = totals->now;
        totals->at_peak = true;
    } else if (bytes != totals->peak_bytes || totals->bound != totals->peak_bound) {
        totals->at_peak = false;
    } else if (totals->at_peak && type == TRACE_EVENT_NAME) {
        totals->peak = totals->now;
    }
}

/* An earlier release stored shorter lists by kind, and may have stored fewer fields. */
static int restore_totals(struct trace_totals *totals, const struct trace_event *event)
{
    const uint64_t kinds = event->as.run_totals.id ? event->as.run_totals.id : FIRST_RELEASE_KINDS;
    const size_t head = offsetof(struct trace_totals, created);
    const size_t rest = sizeof *totals - offsetof(struct trace_totals, never_bound);
    const size_t list = kinds * sizeof(struct trace_tally);
    char stored[sizeof *totals] = {0};
    if (kinds > TRACE_KIND_COUNT || !event->tail_size || event->tail_size > head + 3 * list + rest)
        return -EINVAL;

    memcpy(stored, event->tail, event->tail_size);
    *totals = (struct trace_totals){0};
    memcpy(totals, stored, head);
    memcpy(totals->created, stored + head, list);
    memcpy(totals->live, stored + head + list, list);
    memcpy(totals->leaked, stored + head + 2 * list, list);
    memcpy((char *)totals + sizeof *totals - rest, stored + head + 3 * list, rest);
    return 0;
}

static int restore(struct trace_ledger *ledger, const struct trace_event *event)
{
    struct trace_totals *totals = &ledger->totals;
    if (event->type == TRACE_EVENT_RESTORE) {
        ledger->restoring = true;
        ledger->restore = event->as.restore;
        totals->objects = event->as.restore.id - 1;
        totals->now.position = event->as.restore.position - 1;
        totals->now.frame = event->as.restore.frame;
    } else if (event->type == TRACE_EVENT_STACK_TOTALS) {
        const struct trace_stack_totals *given = &event->as.stack_totals;
        struct trace_call_stack *stack = map_get(&ledger->stacks_by_id, given->id);
        if (!stack || !trace_kind_is_core(given->kind))
            return -EINVAL;
        stack->created[given->kind] = (struct trace_tally){given->count, given->bytes};
    } else if (event->type == TRACE_EVENT_MEMORY_TOTALS) {
        return memory_restore(ledger, event);
    } else if (event->type == TRACE_EVENT_USE_STATE) {
        return use_restore(ledger, event);
    } else if (event->type == TRACE_EVENT_FAILURE_STATE) {
        return failure_restore(ledger, event);
    } else {
        ledger->restoring = false;
        return restore_totals(totals, event);
    }
    return 0;
}

static void add_device(struct trace_ledger *ledger, const struct trace_event *event)
{
    ledger->translators |= event->as.create_device.translators;
    ledger->totals.devices++;
    ledger->totals.devices_with_addresses += event->as.create_device.real_addresses != 0;
    if (event->tail_size)
        text_clean(ledger->application, sizeof ledger->application, event->tail, event->tail_size);
}

static int destroy_device(struct trace_ledger *ledger, uint32_t device)
{
    const int result = trace_ledger_settle(ledger);
    ledger->totals.devices_destroyed++;
    if (!result)
        objects_destroy_device(ledger, device);
    return result;
}

static int destroy(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_destroy *target = &event->as.destroy;
    if (target->kind == TRACE_KIND_DESCRIPTOR_SET)
        return set_free(ledger, event);

    const int result = target->kind == TRACE_KIND_DESCRIPTOR_POOL ? trace_ledger_settle(ledger) : 0;
    struct trace_object *object = object_find(ledger, event->device, target->kind, target->handle);
    if (object && !result)
        object_destroy(ledger, object);
    return result;
}

static int dispatch(struct trace_ledger *ledger, const struct trace_event *event)
{
    struct trace_totals *totals = &ledger->totals;

    switch (event->type) {
    case TRACE_EVENT_CREATE_MEMORY:
    case TRACE_EVENT_CREATE_BUFFER:
    case TRACE_EVENT_CREATE_IMAGE:
    case TRACE_EVENT_CREATE_OBJECT:
    case TRACE_EVENT_CREATE_POOL:
        return object_create(ledger, event);
    case TRACE_EVENT_ALLOCATE_SET:
        return set_allocate(ledger, event);
    case TRACE_EVENT_RESET:
        return sets_reset(ledger, event);
    case TRACE_EVENT_DESTROY:
        return destroy(ledger, event);
    case TRACE_EVENT_NAME:
        if (event->as.name.kind == TRACE_KIND_DESCRIPTOR_SET)
            return set_name(ledger, event);
        return object_update(ledger, event);
    case TRACE_EVENT_MAP:
    case TRACE_EVENT_UNMAP:
    case TRACE_EVENT_EXPORT:
    case TRACE_EVENT_PRIORITY:
        return object_update(ledger, event);
    case TRACE_EVENT_ADOPT:
        return object_adopt(ledger, event);
    case TRACE_EVENT_BIND:
        return bind_whole(ledger, event);
    case TRACE_EVENT_BIND_RANGE:
        return bind_range(ledger, event);
    case TRACE_EVENT_BIND_TILES:
        return bind_tiles(ledger, event);
    case TRACE_EVENT_ALLOCATE_FAILED:
    case TRACE_EVENT_CALL_FAILED:
        return failure_add(ledger, event);
    case TRACE_EVENT_SUBMIT:
        use_note_work(ledger);
        totals->submits++;
        return 0;
    case TRACE_EVENT_USE:
        return use_apply(ledger, event);
    case TRACE_EVENT_USE_STEP:
        totals->use.step = totals->use.latest;
        return 0;
    case TRACE_EVENT_USE_BUFFER:
        return use_apply_amounts(ledger, event);
    case TRACE_EVENT_TOUCH:
        return use_apply_touch(ledger, event);
    case TRACE_EVENT_USE_WAIT:
        use_note_wait(ledger, event);
        return 0;
    case TRACE_EVENT_FRAME:
        totals->now.frame++;
        return 0;
    case TRACE_EVENT_SNAPSHOT:
        return note_snapshot(ledger, event);
    case TRACE_EVENT_SAMPLE:
        note_sample(ledger, &event->as.sample);
        return 0;
    case TRACE_EVENT_HEAP_SAMPLE:
        memory_sample(ledger, &event->as.heap_sample);
        return 0;
    case TRACE_EVENT_VULKAN_HEAP:
        return memory_add_heap(ledger, &event->as.vulkan_heap);
    case TRACE_EVENT_MEMORY_TYPE:
        return memory_add_type(ledger, &event->as.memory_type);
    case TRACE_EVENT_CREATE_DEVICE:
        add_device(ledger, event);
        return 0;
    case TRACE_EVENT_DESTROY_DEVICE:
        return destroy_device(ledger, event->device);
    case TRACE_EVENT_THREAD:
        return note_thread(ledger, event);
    case TRACE_EVENT_MODULE:
        return note_module(ledger, event);
    case TRACE_EVENT_STACK:
        return note_stack(ledger, event);
    case TRACE_EVENT_PAGE_TABLE:
        return trace_pages_apply(&ledger->pages, &event->as.page_table);
    default:
        return 0; /* It leaves nothing behind. */
    }
}

int trace_ledger_apply(struct trace_ledger *ledger, const struct trace_event *event)
{
    if (trace_event_restores(event->type))
        return restore(ledger, event);

    if (event->type != TRACE_EVENT_ALLOCATE_SET)
        young_sets_announce(ledger);
    ledger->totals.now.position++;
    ledger->totals.now.time = event->time;
    ledger->totals.plain_events += trace_event_is_plain(event);
    if (ledger->open_failure_count && !ledger->restoring)
        failures_follow(ledger, event);
    const int result = dispatch(ledger, event);
    track_peak(&ledger->totals, event->type);
    const bool is_peak = ledger->totals.peak.position == ledger->totals.now.position;
    return is_peak && !result ? trace_ledger_settle(ledger) : result;
}

static void announce_state(struct trace_consumer *to, const struct trace_object *object)
{
    if (object->host)
        tell(to, TRACE_CHANGE_BOUND, object);
    trace_foreach_range (range, object)
        tell(to, TRACE_CHANGE_BOUND, range);
    if (object->name)
        tell(to, TRACE_CHANGE_NAMED, object);
    if (object->as.created.flags & TRACE_FLAG_MAPPED)
        tell(to, TRACE_CHANGE_MAPPED, object);
}

int trace_ledger_attach(struct trace_ledger *ledger, struct trace_consumer *consumer)
{
    consumer->ledger = ledger;
    if (consumer->change && !consumer->changes)
        consumer->changes = TRACE_USUAL_CHANGES;
    const int result = store_add_consumer(&ledger->store, consumer);
    if (result || !consumer->change)
        return result;

    size_t count;
    struct trace_object **objects = trace_ledger_list(ledger, &count);
    if (!objects)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        if (!trace_object_leaked(objects[i]))
            tell(consumer, TRACE_CHANGE_CREATED, objects[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (!trace_object_leaked(objects[i]))
            announce_state(consumer, objects[i]);
    }
    free(objects);
    return 0;
}

void trace_ledger_detach(struct trace_ledger *ledger)
{
    struct trace_store *store = &ledger->store;
    for (; store->consumers; store->consumers = store->consumers->next) {
        free(store->consumers->states);
        store->consumers->states = NULL;
    }
}
