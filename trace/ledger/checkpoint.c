#include "trace/ledger/checkpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "trace/ledger/private.h"

struct checkpoint_writer {
    const struct trace_ledger *ledger;
    int (*put)(void *data, const struct trace_event *event);
    void *data;
    int result;
    struct trace_event event; /* Its time, thread and device carry over from one to the next. */
    uint64_t tail[TRACE_MAX_TAIL / 8];
};

static void put(struct checkpoint_writer *writer, enum trace_event_type type, const void *fields,
                const void *tail, size_t tail_size)
{
    struct trace_event *event = &writer->event;
    event->type = type;
    event->tail = tail;
    event->tail_size = (uint32_t)tail_size;
    memset(&event->as, 0, sizeof event->as);
    memcpy(&event->as, fields, trace_event_layouts[type].size);
    if (!writer->result)
        writer->result = writer->put(writer->data, event);
}

static void put_place(struct checkpoint_writer *writer, const struct trace_place *place,
                      uint64_t allocated)
{
    const struct trace_restore restore = {0, allocated, place->position, place->frame};
    writer->event.time = place->time;
    put(writer, TRACE_EVENT_RESTORE, &restore, NULL, 0);
}

static void put_module(struct checkpoint_writer *writer, const struct trace_code_module *module)
{
    const size_t id_size = module->segment.build_id_size, length = strlen(module->path);
    memcpy(writer->tail, module->build_id, id_size);
    memcpy((char *)writer->tail + id_size, module->path, length);
    put(writer, TRACE_EVENT_MODULE, &module->segment, writer->tail, id_size + length);
}

/* Modules and stacks are written in their original order. A stack's addresses belong to the modules
 * recorded before it, and a later module may have been loaded at the same place. */
static void put_stacks(struct checkpoint_writer *writer)
{
    const struct trace_ledger *ledger = writer->ledger;
    size_t modules = 0;
    for (size_t i = 0; i < ledger->stack_count; i++) {
        const struct trace_call_stack *stack = ledger->stacks[i];
        while (modules < stack->modules_known)
            put_module(writer, ledger->modules[modules++]);
        for (uint32_t frame = 0; frame < stack->depth; frame++)
            writer->tail[frame] = stack->frames[frame].address;
        struct trace_stack event = {stack->id, stack->extent};
        put(writer, TRACE_EVENT_STACK, &event, writer->tail, 8 * stack->depth);
    }
    while (modules < ledger->module_count)
        put_module(writer, ledger->modules[modules++]);
}

static void put_stack_totals(struct checkpoint_writer *writer, const struct trace_call_stack *stack)
{
    for (uint32_t kind = 0; kind < TRACE_CORE_KINDS; kind++) {
        const struct trace_tally *tally = &stack->created[kind];
        const struct trace_stack_totals totals = {stack->id, kind, tally->count, tally->bytes};
        if (tally->count)
            put(writer, TRACE_EVENT_STACK_TOTALS, &totals, NULL, 0);
    }
}

static void put_failure(struct checkpoint_writer *writer, const struct trace_failure *failure)
{
    writer->event.thread = failure->thread;
    writer->event.device = failure->device;
    put_place(writer, &failure->place, failure->allocated);
    if (trace_failure_is_allocation(failure))
        put(writer, failure->type, &failure->allocation, NULL, 0);
    else
        put(writer, failure->type, &failure->call, failure->command, strlen(failure->command));
    put(writer, TRACE_EVENT_FAILURE_STATE, &failure->state, failure->name, strlen(failure->name));
}

static void put_notes(struct checkpoint_writer *writer)
{
    const struct trace_ledger *ledger = writer->ledger;
    const struct map *threads = &ledger->threads;
    put(writer, TRACE_EVENT_CREATE_DEVICE,
        &(struct trace_create_device){.translators = ledger->translators}, ledger->application,
        strlen(ledger->application));
    for (size_t i = 0; i < threads->capacity; i++) {
        const struct map_slot *slot = &threads->slots[i];
        if (slot->value)
            put(writer, TRACE_EVENT_THREAD, &(struct trace_thread){slot->key}, slot->value,
                strlen(slot->value));
    }

    const size_t count = ledger->snapshot_count;
    for (size_t i = excess_over(count, TRACE_CHECKPOINT_SNAPSHOTS); i < count; i++) {
        const struct trace_named_moment *snapshot = ledger->snapshots[i];
        put_place(writer, &snapshot->place, 0);
        put(writer, TRACE_EVENT_SNAPSHOT, &(struct trace_snapshot){snapshot->trigger},
            snapshot->name, strlen(snapshot->name));
    }
    for (size_t i = 0; i < ledger->failure_count; i++)
        put_failure(writer, ledger->failures[i]);
}

/* Returns the handle of an earlier object, for the event that is written next. Live objects may
 * share a handle; a `restore` event then goes first, to say by id which of them is meant. */
static uint64_t refer_to(struct checkpoint_writer *writer, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    const struct trace_object *newest =
        trace_ledger_find(writer->ledger, object->device, created->kind, created->handle);
    if (newest->older)
        put(writer, TRACE_EVENT_RESTORE, &(struct trace_restore){.id = object->id}, NULL, 0);
    return created->handle;
}

static void put_range(struct checkpoint_writer *writer, const struct trace_object *range)
{
    const struct trace_bind_range bind = {
        .handle = range->owner->as.created.handle,
        .kind = range->owner->as.created.kind,
        .memory = refer_to(writer, range->host),
        .offset = range->offset,
        .size = range->as.created.size,
        .resource_offset = range->as.range.resource_offset,
    };
    put(writer, TRACE_EVENT_BIND_RANGE, &bind, NULL, 0);
}

static void put_object(struct checkpoint_writer *writer, const struct trace_object *object)
{
    const uint64_t handle = object->as.created.handle;
    const uint32_t kind = object->as.created.kind;
    writer->event.time = object->time;
    writer->event.thread = object->thread;
    writer->event.device = object->device;
    const struct trace_restore birth = {
        .id = object->id, .frame = object->frame, .submit = object->submit + 1};
    put(writer, TRACE_EVENT_RESTORE, &birth, NULL, 0);
    put(writer, trace_kind_create_event(kind), &object->as, NULL, 0);

    if (object->name)
        put(writer, TRACE_EVENT_NAME, &(struct trace_name){handle, kind}, object->name,
            strlen(object->name));
    const struct trace_object_use *use = map_get(&writer->ledger->uses, object->id);
    if (use)
        put(writer, TRACE_EVENT_USE_STATE, &(struct trace_use_state){handle, kind}, use,
            sizeof *use);
    const struct trace_mapping *mapping = map_get(&writer->ledger->mappings, object->id);
    if (mapping)
        put(writer, TRACE_EVENT_USE_STATE, &(struct trace_use_state){handle, kind}, mapping,
            sizeof *mapping);
    if (object->owner && kind != TRACE_KIND_DRIVER_MEMORY) {
        const struct trace_adopt adopt = {handle, refer_to(writer, object->owner), kind,
                                          object->owner->as.created.kind};
        put(writer, TRACE_EVENT_ADOPT, &adopt, NULL, 0);
    }
    trace_foreach_part (part, object) {
        if (part->as.created.kind != TRACE_KIND_DRIVER_MEMORY)
            continue;
        const struct trace_adopt adopt = {refer_to(writer, part), handle, TRACE_KIND_DRIVER_MEMORY,
                                          kind};
        put(writer, TRACE_EVENT_ADOPT, &adopt, NULL, 0);
    }
    if (object->host) {
        const struct trace_bind bind = {
            .handle = handle,
            .kind = kind,
            .host = refer_to(writer, object->host),
            .host_kind = object->host->as.created.kind,
            .offset = object->offset,
        };
        put(writer, TRACE_EVENT_BIND, &bind, NULL, 0);
    }
    trace_foreach_range (range, object)
        put_range(writer, range);
    if (!trace_object_is_group(object))
        return;
    for (const struct trace_set_member *set = object->members; set; set = set->next)
        put(writer, TRACE_EVENT_ALLOCATE_SET, &(struct trace_allocate_set){set->handle}, NULL, 0);
}

/* Owners and hosts come before what refers to them, but command memory before its owner. */
enum stage {
    STAGE_SWAPCHAINS,
    STAGE_MEMORY,
    STAGE_HOLDERS,
    STAGE_REST,
    STAGE_COUNT
};

static enum stage stage_of(uint32_t kind)
{
    if (kind == TRACE_KIND_SWAPCHAIN)
        return STAGE_SWAPCHAINS;
    if (trace_kind_is_memory(kind))
        return STAGE_MEMORY;
    const bool holds_others = kind == TRACE_KIND_BUFFER || kind == TRACE_KIND_COMMAND_POOL ||
                              kind == TRACE_KIND_DESCRIPTOR_POOL;
    return holds_others ? STAGE_HOLDERS : STAGE_REST;
}

int trace_checkpoint_write(struct trace_ledger *ledger,
                           int (*put_event)(void *data, const struct trace_event *event),
                           void *data)
{
    struct checkpoint_writer writer = {.ledger = ledger, .put = put_event, .data = data};
    if ((writer.result = trace_ledger_settle(ledger)))
        return writer.result;
    size_t count;
    struct trace_object **objects = trace_ledger_list(ledger, &count);
    if (!objects)
        return -ENOMEM;

    put_stacks(&writer);
    put_notes(&writer);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < count && !writer.result; i++) {
            if (stage_of(objects[i]->as.created.kind) == stage)
                put_object(&writer, objects[i]);
        }
    }
    free(objects);
    for (size_t i = 0; i < ledger->stack_count; i++)
        put_stack_totals(&writer, ledger->stacks[i]);
    put(&writer, TRACE_EVENT_MEMORY_TOTALS, &(struct trace_memory_totals){0}, &ledger->memory,
        sizeof ledger->memory);
    put(&writer, TRACE_EVENT_TOTALS, &(struct trace_run_totals){TRACE_KIND_COUNT}, &ledger->totals,
        sizeof ledger->totals);
    return writer.result;
}
