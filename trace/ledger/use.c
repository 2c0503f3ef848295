/* What submitted work does with each buffer and image. The layer records only transitions: a
 * resource becomes active, gains a bit or goes idle. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "trace/ledger/private.h"

_Static_assert(sizeof(struct trace_object_use) == 80, "on-disk layout");

/* Video commands are not followed, and an address that is replayed need never be asked for. */
static uint32_t unknown_by_creation(const struct trace_object *object)
{
    enum { /* Of VkBufferUsageFlags, VkImageUsageFlags and VkBufferCreateFlags. */
        VIDEO_BUFFER = 0x1e000,
        VIDEO_IMAGE = 0x600fc00,
        REPLAYED_ADDRESS = 0x10,
    };
    const struct trace_create_buffer *buffer = &object->as.buffer;
    if (object->as.created.kind != TRACE_KIND_BUFFER)
        return trace_object_has_use(object) && object->as.image.usage & VIDEO_IMAGE
                   ? TRACE_UNKNOWN_COMMAND
                   : 0;
    return (buffer->usage & VIDEO_BUFFER ? TRACE_UNKNOWN_COMMAND : 0) |
           (buffer->create_flags & REPLAYED_ADDRESS ? TRACE_UNKNOWN_DEVICE_ADDRESS : 0);
}

struct trace_object_use trace_object_use(const struct trace_ledger *ledger,
                                         const struct trace_object *object)
{
    const struct trace_object_use *recorded = map_get(&ledger->uses, object->id);
    const struct trace_use_totals *totals = &ledger->totals.use;
    const uint32_t flags = object->as.created.flags;
    struct trace_object_use use = recorded ? *recorded : (struct trace_object_use){0};

    if (use.active) {
        use.last = totals->latest.place;
        use.last_submit = totals->latest.submit;
    }
    use.how |=
        flags & TRACE_FLAG_EVER_MAPPED && trace_host_can_read(&object->as) ? TRACE_USE_HOST : 0;
    use.unknown |= flags & TRACE_FLAG_EVER_EXTERNAL ? TRACE_UNKNOWN_EXTERNAL : 0;
    use.unknown |= (uint32_t)totals->all_unknown | unknown_by_creation(object);
    return use;
}

enum trace_use_class trace_use_classify(const struct trace_object_use *use)
{
    if (use->unknown)
        return TRACE_USE_CLASS_UNKNOWN;
    if (!trace_use_is_submitted(use))
        return TRACE_USE_CLASS_NEVER_USED;
    return use->how & (TRACE_USE_READ | TRACE_USE_HOST) ? TRACE_USE_CLASS_NEEDED
                                                        : TRACE_USE_CLASS_NEVER_READ;
}

struct trace_tally trace_use_tally(const struct trace_ledger *ledger, enum trace_use_class of_class)
{
    struct trace_tally tally = ledger->totals.use.destroyed[of_class];
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (!trace_object_has_use(object) || !(object->as.created.flags & TRACE_FLAG_EVER_BOUND))
            continue;
        const struct trace_object_use use = trace_object_use(ledger, object);
        if (trace_use_classify(&use) == of_class)
            tally_add(&tally, object->as.created.size);
    }
    return tally;
}

static void make_all_unknown(struct trace_ledger *ledger, uint32_t reasons)
{
    const struct trace_object *object;
    if (!(reasons & ~ledger->totals.use.all_unknown))
        return;
    ledger->totals.use.all_unknown |= reasons;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (trace_object_has_use(object))
            notify(ledger, TRACE_CHANGE_USE, object);
    }
}

/* Returns NULL when out of memory. */
static struct trace_object_use *record_of(struct trace_ledger *ledger,
                                          const struct trace_object *object)
{
    struct trace_object_use *use = map_get(&ledger->uses, object->id);
    if (use)
        return use;
    if ((use = calloc(1, sizeof *use)) && map_try_put(&ledger->uses, object->id, use))
        return use;
    free(use);
    return NULL;
}

void use_note_work(struct trace_ledger *ledger)
{
    ledger->totals.use.latest = (struct trace_work){ledger->totals.now, ledger->totals.submits};
}

static void set_last(struct trace_object_use *use, const struct trace_work *work)
{
    if (work->place.position < use->last.position)
        return;
    use->last = work->place;
    use->last_submit = work->submit;
}

int use_apply(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_use *given = &event->as.use;
    struct trace_use_totals *totals = &ledger->totals.use;
    if (!given->handle) {
        make_all_unknown(ledger, given->unknown);
        return 0;
    }
    struct trace_object *object = object_find(ledger, event->device, given->kind, given->handle);
    if (!object || !trace_object_has_use(object))
        return 0;
    struct trace_object_use *use = record_of(ledger, object);
    if (!use)
        return -ENOMEM;

    if (given->active) {
        use_note_work(ledger);
        set_last(use, &totals->latest);
        if (!use->first.position) {
            use->first = use->last;
            use->first_submit = use->last_submit;
        }
    } else if (use->active) {
        set_last(use, &totals->step);
    }
    use->how |= given->how;
    use->unknown |= given->unknown;
    use->active = given->active != 0;
    notify(ledger, TRACE_CHANGE_USE, object);
    return 0;
}

int use_restore(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_use_state *target = &event->as.use_state;
    struct trace_object *object = object_find(ledger, event->device, target->kind, target->handle);
    if (!object || event->tail_size != sizeof(struct trace_object_use))
        return -EINVAL;
    struct trace_object_use *use = record_of(ledger, object);
    if (!use)
        return -ENOMEM;
    memcpy(use, event->tail, sizeof *use);
    return 0;
}

void use_inherit(struct trace_ledger *ledger, struct trace_object *tenant)
{
    const struct trace_created *memory = &tenant->host->as.created;
    struct trace_object *resource = trace_object_is_range(tenant) ? tenant->owner : tenant;
    uint16_t flags = memory->flags & TRACE_FLAG_EVER_MAPPED;
    if (memory->flags & (TRACE_FLAG_IMPORTED | TRACE_FLAG_EXTERNAL | TRACE_FLAG_EXPORTED) ||
        memory->kind == TRACE_KIND_SWAPCHAIN_MEMORY)
        flags |= TRACE_FLAG_EVER_EXTERNAL;

    if (!trace_object_has_use(resource) || !(flags & ~resource->as.created.flags))
        return;
    resource->as.created.flags |= flags;
    notify(ledger, TRACE_CHANGE_USE, resource);
}

void use_flag_memory(struct trace_ledger *ledger, struct trace_object *memory, uint16_t flag)
{
    if (memory->as.created.flags & flag)
        return;
    memory->as.created.flags |= flag;
    trace_foreach_tenant (tenant, memory)
        use_inherit(ledger, tenant);
}

void use_end(struct trace_ledger *ledger, const struct trace_object *object)
{
    if (ledger->records_use && trace_object_has_use(object) &&
        object->as.created.flags & TRACE_FLAG_EVER_BOUND) {
        const struct trace_object_use use = trace_object_use(ledger, object);
        tally_add(&ledger->totals.use.destroyed[trace_use_classify(&use)], object->as.created.size);
    }
    if (ledger->uses.count)
        free(map_remove(&ledger->uses, object->id));
}
