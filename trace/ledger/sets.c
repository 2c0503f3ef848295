/* Descriptor sets. Programs allocate thousands in each frame, so those of one pool and one stack
 * are a single object, a group, until the next frame or submit. A set is an object of its own if it
 * has a name, if another set has its handle, or if its pool has freed sets one by one. */
#include <errno.h>

#include "base/containers/array.h"
#include "trace/ledger/private.h"

static struct trace_object *group_of(const struct trace_ledger *ledger, uint32_t device,
                                     uint64_t handle)
{
    struct trace_object *group = map_get(&ledger->set_groups, handle);
    return group && group->device == device && !trace_object_leaked(group) ? group : NULL;
}

/* The newest set with this handle that is an object of its own. */
static struct trace_object *find_single(struct trace_ledger *ledger, uint32_t device,
                                        uint64_t handle)
{
    struct trace_object *set = object_find(ledger, device, TRACE_KIND_DESCRIPTOR_SET, handle);
    while (set && trace_object_is_group(set))
        set = set->older;
    return set && trace_object_leaked(set) && !ledger->restoring ? NULL : set;
}

static int add_handle(struct trace_ledger *ledger, struct trace_object *group, uint64_t handle)
{
    const size_t count = group->sets ? group->sets->count : 0;
    _Static_assert(sizeof *group->sets <= sizeof handle, "the count takes one element's room");
    struct trace_set_handles *sets = array_try_grow(group->sets, 1 + count, sizeof handle);
    if (!sets)
        return -ENOMEM;
    sets->at[count] = handle;
    sets->count = count + 1;
    group->sets = sets;
    return map_try_put(&ledger->set_groups, handle, group) ? 0 : -ENOMEM;
}

/* Makes a group of one set, or else a single set. It becomes store.last_created. */
static int create(struct trace_ledger *ledger, const struct trace_event *cause,
                  struct trace_object *pool, uint32_t stack, bool group)
{
    struct trace_event event = {TRACE_EVENT_CREATE_OBJECT, cause->thread, cause->device,
                                .time = cause->time};
    event.as.create_object = (struct trace_create_object){.handle = cause->as.created.handle,
                                                          .stack = stack,
                                                          .kind = TRACE_KIND_DESCRIPTOR_SET,
                                                          .count = group};
    const int result = object_create(ledger, &event);
    return result ? result : parts_add(pool, ledger->store.last_created);
}

int set_allocate(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_allocate_set *set = &event->as.allocate_set;
    const bool taken = map_get(&ledger->set_groups, set->handle);
    if (ledger->restoring) {
        struct trace_object *last = ledger->store.last_created;
        if (!last || !trace_object_is_group(last) || !last->owner)
            return -EINVAL;
        return taken ? 0 : add_handle(ledger, last, set->handle);
    }

    struct trace_object *pool =
        object_find(ledger, event->device, TRACE_KIND_DESCRIPTOR_POOL, set->pool);
    if (!pool)
        return 0;
    if (taken || pool->as.created.flags & TRACE_FLAG_FREES_SETS)
        return create(ledger, event, pool, set->stack, false);

    struct trace_object *group = parts_find_group(pool, set->stack, &ledger->totals);
    if (!group) {
        const int result = create(ledger, event, pool, set->stack, true);
        return result ? result : add_handle(ledger, ledger->store.last_created, set->handle);
    }
    group->as.object.count++;
    pool->set_count++;
    ledger->totals.created[TRACE_KIND_DESCRIPTOR_SET].count++;
    ledger->totals.live[TRACE_KIND_DESCRIPTOR_SET].count++;
    notify(ledger, TRACE_CHANGE_UPDATED, group);
    return add_handle(ledger, group, set->handle);
}

static void leave_group(struct trace_ledger *ledger, struct trace_object *group, uint64_t handle)
{
    map_remove(&ledger->set_groups, handle);
    if (group->as.object.count == 1) {
        object_destroy(ledger, group);
        return;
    }
    group->as.object.count--;
    if (group->owner)
        group->owner->set_count--;
    ledger->totals.live[TRACE_KIND_DESCRIPTOR_SET].count--;
    notify(ledger, TRACE_CHANGE_UPDATED, group);
}

int set_name(struct trace_ledger *ledger, const struct trace_event *event)
{
    const uint64_t handle = event->as.name.handle;
    struct trace_object *set = find_single(ledger, event->device, handle);
    struct trace_object *group = group_of(ledger, event->device, handle);
    if (!set && group && event->tail_size) {
        struct trace_object *pool = group->owner;
        const uint32_t stack = group->as.created.stack;
        leave_group(ledger, group, handle);
        ledger->totals.created[TRACE_KIND_DESCRIPTOR_SET].count--; /* It is not a new one. */
        const int result = create(ledger, event, pool, stack, false);
        if (result)
            return result;
        set = ledger->store.last_created;
    }
    return set ? object_rename(ledger, set, event) : 0;
}

int set_free(struct trace_ledger *ledger, const struct trace_event *event)
{
    const uint64_t handle = event->as.destroy.handle;
    struct trace_object *set = find_single(ledger, event->device, handle);
    struct trace_object *found = set ? set : group_of(ledger, event->device, handle);
    if (found && found->owner)
        found->owner->as.created.flags |= TRACE_FLAG_FREES_SETS;
    if (set)
        object_destroy(ledger, set);
    else if (found)
        leave_group(ledger, found, handle);
    return 0;
}

void sets_reset(struct trace_ledger *ledger, const struct trace_event *event)
{
    if (event->as.reset.kind != TRACE_KIND_DESCRIPTOR_POOL)
        return;
    struct trace_object *pool =
        object_find(ledger, event->device, TRACE_KIND_DESCRIPTOR_POOL, event->as.reset.handle);
    if (pool)
        object_end_parts(ledger, pool);
}

void sets_forget(struct trace_ledger *ledger, struct trace_object *group)
{
    for (size_t i = 0; i < group->sets->count; i++) {
        if (map_get(&ledger->set_groups, group->sets->at[i]) == group)
            map_remove(&ledger->set_groups, group->sets->at[i]);
    }
    free(group->sets);
    group->sets = NULL;
}
