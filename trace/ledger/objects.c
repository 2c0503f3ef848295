/* The life of an object, and the totals that follow from it. */
#include <errno.h>
#include <string.h>

#include "base/text/utf8.h"
#include "trace/ledger/private.h"

struct trace_object *object_find(struct trace_ledger *ledger, uint32_t device, uint64_t kind,
                                 uint64_t handle)
{
    struct trace_object *object = trace_ledger_find(ledger, device, (uint32_t)kind, handle);
    if (!ledger->restoring)
        return object && trace_object_leaked(object) ? NULL : object;

    for (struct trace_object *older = object; older && ledger->restore.id; older = older->older) {
        if (older->id == ledger->restore.id)
            return older;
    }
    return object;
}

/* What the object's stack has created of its kind, or NULL. Also NULL while restoring, as the
 * checkpoint stores these tallies itself. */
static struct trace_tally *stack_tally(struct trace_ledger *ledger,
                                       const struct trace_created *created)
{
    if (!created->stack || !trace_kind_is_core(created->kind) || ledger->restoring)
        return NULL;
    struct trace_call_stack *stack = map_get(&ledger->stacks_by_id, created->stack);
    return stack ? &stack->created[created->kind] : NULL;
}

static void count_creation(struct trace_ledger *ledger, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    ledger->totals.created[created->kind].count += trace_object_count(object);
    ledger->totals.created[created->kind].bytes += created->size;
    ledger->totals.live[created->kind].count += trace_object_count(object);
    ledger->totals.live[created->kind].bytes += trace_object_counted_size(object);

    struct trace_tally *of_stack = stack_tally(ledger, created);
    if (of_stack)
        tally_add(of_stack, created->size);
    if (created->kind != TRACE_KIND_ALLOCATION)
        return;
    memory_allocate(ledger, &object->as.memory);
    tally_add(&ledger->totals.heap_created[object->as.memory.heap], created->size);
    raise_to(&ledger->totals.most_allocations, ledger->totals.live[TRACE_KIND_ALLOCATION].count);
    if (created->flags & TRACE_FLAG_IMPORTED)
        tally_add(&ledger->totals.imported, created->size);
}

static void count_destruction(struct trace_ledger *ledger, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    ledger->totals.live[created->kind].count -= trace_object_count(object);
    ledger->totals.live[created->kind].bytes -= trace_object_counted_size(object);
    if (created->kind != TRACE_KIND_ALLOCATION)
        return;
    memory_free(ledger, &object->as.memory);
    if (trace_object_has_source(object))
        sharing_remove(ledger, object);
}

static bool is_valid_memory(const struct trace_create_memory *memory)
{
    return memory->heap < TRACE_HEAP_COUNT &&
           memory->shared <= (trace_memory_has_source(memory) ? memory->size : 0) &&
           memory->size <= UINT64_MAX - memory->host_pointer;
}

static bool is_valid_creation(const struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_created *created = &event->as.created;
    return created->kind < TRACE_KIND_COUNT && created->kind != TRACE_KIND_RANGE &&
           trace_kind_create_event(created->kind) == event->type &&
           (ledger->restoring || !(created->flags & TRACE_FLAG_LEAKED)) &&
           (event->type != TRACE_EVENT_CREATE_MEMORY ||
            is_valid_memory(&event->as.create_memory)) &&
           ledger->totals.objects != UINT64_MAX && event->device <= TRACE_MAX_DEVICE;
}

int object_create(struct trace_ledger *ledger, const struct trace_event *event)
{
    struct trace_object *object;
    if (!is_valid_creation(ledger, event))
        return -EINVAL;
    _Static_assert(sizeof object->as <= sizeof event->as, "an object keeps its create event");
    int result =
        store_add(&ledger->store, (const union trace_creation *)&event->as, event->device, &object);
    if (result)
        return result;
    object->id = ++ledger->totals.objects;
    object->time = event->time;
    object->frame = ledger->totals.now.frame;
    object->submit = ledger->restoring ? ledger->restore.submit - 1 : ledger->totals.submits;
    object->thread = event->thread;
    ledger->restore.id = 0;
    if (trace_object_has_source(object) && !trace_object_leaked(object) &&
        (result = sharing_add(ledger, object)))
        return result;
    count_creation(ledger, object);
    notify(ledger, TRACE_CHANGE_CREATED, object);
    return 0;
}

void object_resize(struct trace_ledger *ledger, struct trace_object *object, uint64_t size)
{
    struct trace_created *created = &object->as.created;
    ledger->totals.created[created->kind].bytes += size - created->size;
    ledger->totals.live[created->kind].bytes += size - created->size;
    struct trace_tally *of_stack = stack_tally(ledger, created);
    if (of_stack)
        of_stack->bytes += size - created->size;
    created->size = size;
    notify(ledger, TRACE_CHANGE_UPDATED, object);
}

/* Ends an object that owns nothing. */
static void destroy_alone(struct trace_ledger *ledger, struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    while (object->first_tenant)
        tenant_unbind(ledger, object->first_tenant);
    notify(ledger, TRACE_CHANGE_DESTROYED, object);

    count_destruction(ledger, object);
    use_end(ledger, object);
    if ((created->kind == TRACE_KIND_BUFFER || created->kind == TRACE_KIND_IMAGE) &&
        !(created->flags & TRACE_FLAG_EVER_BOUND))
        tally_add(&ledger->totals.never_bound[created->kind], created->size);
    if (object->host)
        tenant_detach(ledger, object);
    if (object->owner)
        parts_remove(object);
    if (object->members)
        sets_forget(ledger, object);
    intern_release(&ledger->names, object->name);
    store_unindex(&ledger->store, object);
    store_release(&ledger->store, object);
}

/* Command memory lasts until the driver reports its end. What a freed command buffer still has is
 * kept by its pool. */
static void pass_on(struct trace_ledger *ledger, struct trace_object *memory)
{
    struct trace_object *heir = memory->owner->owner;
    parts_remove(memory);
    if (heir) /* Should this fail for want of memory, it has no owner. */
        parts_add(heir, memory);
    notify(ledger, TRACE_CHANGE_UPDATED, memory);
}

void object_end_parts(struct trace_ledger *ledger, struct trace_object *object)
{
    while (object->parts) {
        struct trace_object *part = parts_last_up_to(object, UINT64_MAX);
        if (trace_object_is_range(part))
            tenant_unbind(ledger, part);
        else if (part->as.created.kind == TRACE_KIND_DRIVER_MEMORY)
            pass_on(ledger, part);
        else
            object_destroy(ledger, part);
    }
}

void object_destroy(struct trace_ledger *ledger, struct trace_object *object)
{
    object_end_parts(ledger, object);
    destroy_alone(ledger, object);
}

static bool may_own(uint32_t owner, uint32_t part)
{
    switch (owner) {
    case TRACE_KIND_COMMAND_POOL:
        return part == TRACE_KIND_COMMAND_BUFFER || part == TRACE_KIND_DRIVER_MEMORY;
    case TRACE_KIND_COMMAND_BUFFER:
        return part == TRACE_KIND_DRIVER_MEMORY;
    case TRACE_KIND_DESCRIPTOR_POOL:
        return part == TRACE_KIND_DESCRIPTOR_SET;
    case TRACE_KIND_SWAPCHAIN:
        return part == TRACE_KIND_SWAPCHAIN_IMAGE || part == TRACE_KIND_SWAPCHAIN_MEMORY;
    default:
        return false;
    }
}

int object_adopt(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_adopt *adopt = &event->as.adopt;
    struct trace_object *part = object_find(ledger, event->device, adopt->kind, adopt->handle);
    struct trace_object *owner =
        object_find(ledger, event->device, adopt->owner_kind, adopt->owner);
    if (!part || !owner || part->owner || !may_own(owner->as.created.kind, part->as.created.kind))
        return 0;
    const int result = parts_add(owner, part);
    if (!result)
        notify(ledger, TRACE_CHANGE_UPDATED, part);
    return result;
}

int object_rename(struct trace_ledger *ledger, struct trace_object *object,
                  const struct trace_event *event)
{
    const char *old = object->name;
    char text[TRACE_MAX_TAIL + 1];
    const size_t size = text_clean(text, sizeof text, event->tail, event->tail_size);
    object->name = size ? intern_try(&ledger->names, text, size, 0) : NULL;
    if (size && !object->name)
        return -ENOMEM;
    if (object->name != old)
        notify(ledger, TRACE_CHANGE_NAMED, object);
    intern_release(&ledger->names, old);
    return 0;
}

static void set_mapped(struct trace_ledger *ledger, struct trace_object *memory, bool mapped)
{
    if (mapped == !!(memory->as.created.flags & TRACE_FLAG_MAPPED))
        return;
    memory->as.created.flags ^= TRACE_FLAG_MAPPED;
    use_flag_memory(ledger, memory, TRACE_FLAG_EVER_MAPPED);
    notify(ledger, TRACE_CHANGE_MAPPED, memory);
}

int object_update(struct trace_ledger *ledger, const struct trace_event *event)
{
    /* All these events start as `name` does, but for the kind of a map. */
    const struct trace_name *target = &event->as.name;
    const uint32_t kind = event->type == TRACE_EVENT_NAME ? target->kind : TRACE_KIND_ALLOCATION;
    struct trace_object *object = object_find(ledger, event->device, kind, target->handle);
    if (!object)
        return 0;

    if (event->type == TRACE_EVENT_NAME)
        return object_rename(ledger, object, event);
    if (event->type == TRACE_EVENT_MAP || event->type == TRACE_EVENT_UNMAP) {
        const bool maps = event->type == TRACE_EVENT_MAP;
        const int result = maps ? use_note_mapping(ledger, object, &event->as.map_memory) : 0;
        set_mapped(ledger, object, maps);
        return result;
    }
    if (event->type == TRACE_EVENT_EXPORT) {
        const int result = sharing_export(ledger, object, &event->as.export_memory);
        if (result)
            return result;
        use_flag_memory(ledger, object, TRACE_FLAG_EXPORTED);
    } else {
        object->as.memory.priority = target->value;
    }
    notify(ledger, TRACE_CHANGE_UPDATED, object);
    return 0;
}

uint64_t trace_object_bytes(const struct trace_object *object)
{
    uint64_t bytes = object->as.created.size;
    trace_foreach_part (part, object) {
        if (trace_kind_is_memory(part->as.created.kind) ||
            part->as.created.kind == TRACE_KIND_COMMAND_BUFFER)
            bytes += trace_object_bytes(part);
    }
    return bytes;
}

static void leak(struct trace_ledger *ledger, struct trace_object *object)
{
    trace_foreach_tenant (tenant, object)
        ledger->totals.bound -= bytes_bound_by(tenant);
    object->as.created.flags |= TRACE_FLAG_LEAKED;
    notify(ledger, TRACE_CHANGE_DESTROYED, object);
    count_destruction(ledger, object);
    tally_add(&ledger->totals.leaked[object->as.created.kind], trace_object_counted_size(object));
}

/* Leaks an allocation, and those of its device that follow it in its source. The last goes first,
 * so that none takes over bytes from another that is going too. */
static void leak_shared(struct trace_ledger *ledger, struct trace_object *object)
{
    while (!trace_object_leaked(object)) {
        struct trace_object *last = sharing_last_on_device(ledger, object);
        sharing_confine_to_device(ledger, last);
        leak(ledger, last);
    }
}

/* The order in which a device's objects go: nothing outlives what it lies in or belongs to. */
enum stage {
    STAGE_PARTS,
    STAGE_OWNED_MEMORY,
    STAGE_RESOURCES,
    STAGE_BUFFERS,
    STAGE_MEMORY,
    STAGE_COUNT
};

static enum stage stage_of(const struct trace_object *object)
{
    if (object->owner)
        return trace_kind_is_memory(object->as.created.kind) ? STAGE_OWNED_MEMORY : STAGE_PARTS;
    if (trace_kind_is_memory(object->as.created.kind))
        return STAGE_MEMORY;
    return object->as.created.kind == TRACE_KIND_BUFFER ? STAGE_BUFFERS : STAGE_RESOURCES;
}

void objects_destroy_device(struct trace_ledger *ledger, uint32_t device)
{
    for (enum stage stage = 0; stage < STAGE_COUNT && ledger->store.indexed; stage++) {
        struct trace_object *object;
        for (size_t cursor = 0; (object = store_next_of(&ledger->store, device, &cursor));) {
            if (stage_of(object) != stage)
                continue;
            /* What leaks keeps the bytes of the memory that it owned. */
            if (stage == STAGE_OWNED_MEMORY)
                object_resize(ledger, object->owner,
                              object->owner->as.created.size + object->as.created.size);

            /* Only what the program had to destroy itself can leak. */
            if (object->owner ||
                (stage == STAGE_MEMORY && object->as.created.kind != TRACE_KIND_ALLOCATION))
                object_destroy(ledger, object);
            else if (trace_object_has_source(object))
                leak_shared(ledger, object);
            else
                leak(ledger, object);
        }
    }
    store_forget_device(&ledger->store, device);
}
