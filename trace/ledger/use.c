/* What submitted work does with each buffer and image. The layer records only transitions: a
 * resource becomes active, gains a bit or goes idle. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "trace/ledger/private.h"

_Static_assert(sizeof(struct trace_object_use) == 304, "on-disk layout");
_Static_assert(sizeof(struct trace_mapping) == 32, "on-disk layout");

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

struct trace_mapping trace_memory_mapping(const struct trace_ledger *ledger,
                                          const struct trace_object *memory)
{
    const struct trace_mapping *recorded = map_get(&ledger->mappings, memory->id);
    const uint64_t size = memory->as.created.size;
    return recorded ? *recorded : (struct trace_mapping){.end = size, .ever_end = size};
}

static bool was_ever_mapped(const struct trace_ledger *ledger, const struct trace_object *resource)
{
    if (!(resource->as.created.flags & TRACE_FLAG_EVER_MAPPED))
        return false;
    if (!resource->host)
        return true;
    const struct trace_mapping mapping = trace_memory_mapping(ledger, resource->host);
    return resource->offset < mapping.ever_end &&
           mapping.ever_start < resource->offset + resource->as.created.size;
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
        if (ledger->totals.latest_full_wait.place.position > use.last.position)
            use.finished = ledger->totals.latest_full_wait;
    }
    if (use.touch.pages.active)
        use.touch.last = (struct trace_work){ledger->totals.now, ledger->totals.submits};
    if (trace_host_can_read(&object->as) && was_ever_mapped(ledger, object))
        use.how |= TRACE_USE_HOST;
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

/* A missing record is added as zeros. Returns NULL when out of memory. */
static void *record_of(struct map *records, const struct trace_object *object, size_t size)
{
    void *record = map_get(records, object->id);
    if (record)
        return record;
    if ((record = calloc(1, size)) && map_try_put(records, object->id, record))
        return record;
    free(record);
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

static uint32_t longer_pause(uint32_t longest, uint64_t from, uint64_t to)
{
    const uint64_t pause = excess_over(to, from);
    return (uint32_t)larger(longest, smaller(pause, UINT32_MAX));
}

static void note_pause(struct trace_object_use *use, const struct trace_totals *totals)
{
    use->pause_frames = longer_pause(use->pause_frames, use->last.frame, totals->now.frame);
    use->pause_submits = longer_pause(use->pause_submits, use->last_submit, totals->submits);
}

/* The last use may be dated later than it was, and so after the wait. */
static void note_finish(struct trace_object_use *use, const struct trace_work *wait)
{
    use->finished = wait->place.position > use->last.position
                        ? *wait
                        : (struct trace_work){use->last, use->last_submit};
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
    struct trace_object_use *use = record_of(&ledger->uses, object, sizeof *use);
    if (!use)
        return -ENOMEM;

    if (given->active) {
        if (!use->active && use->first.position)
            note_pause(use, &ledger->totals);
        use->finished = (struct trace_work){0};
        use_note_work(ledger);
        set_last(use, &totals->latest);
        if (!use->first.position) {
            use->first = use->last;
            use->first_submit = use->last_submit;
        }
    } else if (use->active) {
        set_last(use, &totals->step);
    }
    if (given->traits & TRACE_TRAIT_FINISHED && !use->finished.place.position)
        note_finish(use, &ledger->totals.latest_wait);
    use->extent = (struct trace_use_extent){given->unnamed_parts, given->unwritten_parts,
                                            given->named_end, given->unnamed_levels, given->traits};
    use->how |= given->how;
    use->unknown |= given->unknown;
    use->active = given->active != 0;
    notify(ledger, TRACE_CHANGE_USE, object);
    return 0;
}

int use_apply_amounts(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_use_buffer *given = &event->as.use_buffer;
    const struct trace_object *buffer =
        object_find(ledger, event->device, TRACE_KIND_BUFFER, given->handle);
    if (!buffer)
        return 0;
    struct trace_object_use *use = record_of(&ledger->uses, buffer, sizeof *use);
    if (!use)
        return -ENOMEM;
    use->amounts =
        (struct trace_use_amounts){given->most, given->usual, given->refilled, given->uncompacted};
    return 0;
}

int use_apply_touch(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_touch *given = &event->as.touch;
    const struct trace_object *object =
        object_find(ledger, event->device, given->kind, given->handle);
    if (!object || !trace_object_has_use(object))
        return 0;
    struct trace_object_use *use = record_of(&ledger->uses, object, sizeof *use);
    if (!use)
        return -ENOMEM;

    struct trace_object_touch *touch = &use->touch;
    const struct trace_work now = {ledger->totals.now, ledger->totals.submits};
    if (!touch->pages.touched_bytes)
        touch->first = now;
    if (given->active || touch->pages.active)
        touch->last = now;
    touch->pages = *given;
    notify(ledger, TRACE_CHANGE_USE, object);
    return 0;
}

/* The event speaks of one device, so it says nothing of all work while there are several. */
void use_note_wait(struct trace_ledger *ledger, const struct trace_event *event)
{
    struct trace_totals *totals = &ledger->totals;
    totals->latest_wait = (struct trace_work){totals->now, totals->submits};
    if (event->as.use_wait.id && totals->devices - totals->devices_destroyed <= 1)
        totals->latest_full_wait = totals->latest_wait;
}

int use_note_mapping(struct trace_ledger *ledger, const struct trace_object *memory,
                     const struct trace_map_memory *range)
{
    if (!ledger->records_use)
        return 0;
    const uint64_t size = memory->as.created.size;
    const uint64_t start = smaller(range->offset, size);
    const uint64_t end = range->size && range->size < size - start ? start + range->size : size;
    struct trace_mapping now = {start, end, start, end};
    if (memory->as.created.flags & TRACE_FLAG_EVER_MAPPED) {
        const struct trace_mapping before = trace_memory_mapping(ledger, memory);
        now.ever_start = smaller(before.ever_start, start);
        raise_to(&now.ever_end, before.ever_end);
    }

    struct trace_mapping *mapping = record_of(&ledger->mappings, memory, sizeof *mapping);
    if (!mapping)
        return -ENOMEM;
    *mapping = now;
    return 0;
}

/* An earlier release stored fewer fields. */
int use_restore(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_use_state *target = &event->as.use_state;
    struct trace_object *object = object_find(ledger, event->device, target->kind, target->handle);
    const bool is_memory = target->kind == TRACE_KIND_ALLOCATION;
    const size_t size = is_memory ? sizeof(struct trace_mapping) : sizeof(struct trace_object_use);
    if (!object || !event->tail_size || event->tail_size > size)
        return -EINVAL;
    void *record = record_of(is_memory ? &ledger->mappings : &ledger->uses, object, size);
    if (!record)
        return -ENOMEM;
    memcpy(record, event->tail, event->tail_size);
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
    if (trace_object_has_use(object))
        free(map_remove(&ledger->uses, object->id));
    else if (object->as.created.kind == TRACE_KIND_ALLOCATION)
        free(map_remove(&ledger->mappings, object->id));
}
