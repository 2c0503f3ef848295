/* Descriptor sets as objects. Programs allocate thousands in each frame, so those of one pool and
 * one stack, made between the same two frames or submits, are a single object: a group. A set is an
 * object of its own if it has a name, or if its pool has freed sets one by one. Groups begin in
 * young_sets.c, and most of them never get here. */
#include <errno.h>
#include <stdlib.h>

#include "trace/ledger/private.h"

/* Sets of different devices may have one handle, and Vulkan allows it even on one device. Of the
 * groups that have it, the newest is meant. */
static struct trace_set_member *find_member(const struct trace_ledger *ledger, uint32_t device,
                                            uint64_t handle)
{
    struct trace_set_member *found = NULL;
    for (struct trace_set_member *member = map_get(&ledger->set_members, handle); member;
         member = member->same_handle) {
        if (member->group->device == device && (!found || member->group->id > found->group->id))
            found = member;
    }
    return found;
}

int set_add_member(struct trace_ledger *ledger, struct trace_object *group, uint64_t handle)
{
    struct trace_set_member *member = malloc(sizeof *member);
    if (!member)
        return -ENOMEM;
    *member = (struct trace_set_member){handle, group, map_get(&ledger->set_members, handle),
                                        .next = group->members};
    if (group->members)
        group->members->previous = member;
    group->members = member;
    return map_try_put(&ledger->set_members, handle, member) ? 0 : -ENOMEM;
}

static void remove_member(struct trace_ledger *ledger, struct trace_set_member *member)
{
    struct trace_set_member *first = map_get(&ledger->set_members, member->handle);
    if (first != member) {
        while (first->same_handle != member)
            first = first->same_handle;
        first->same_handle = member->same_handle;
    } else if (member->same_handle) {
        map_try_put(&ledger->set_members, member->handle, member->same_handle);
    } else {
        map_remove(&ledger->set_members, member->handle);
    }

    *(member->previous ? &member->previous->next : &member->group->members) = member->next;
    if (member->next)
        member->next->previous = member->previous;
    free(member);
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

/* The set becomes store.last_created. */
static int create_single(struct trace_ledger *ledger, struct trace_object *pool, uint32_t thread,
                         uint64_t handle, uint32_t stack)
{
    struct trace_event event = {TRACE_EVENT_CREATE_OBJECT, thread, pool->device,
                                .time = ledger->totals.now.time};
    event.as.create_object = (struct trace_create_object){
        .handle = handle, .stack = stack, .kind = TRACE_KIND_DESCRIPTOR_SET};
    const int result = object_create(ledger, &event);
    return result ? result : parts_add(pool, ledger->store.last_created);
}

/* In a checkpoint, the event gives a handle of the group before it. */
static int restore_member(struct trace_ledger *ledger, uint64_t handle)
{
    struct trace_object *group = ledger->store.last_created;
    if (!group || !trace_object_is_group(group) || !group->owner)
        return -EINVAL;
    const int result = group->members ? 0 : young_sets_reopen(group);
    return result ? result : set_add_member(ledger, group, handle);
}

static int add_to_pool(struct trace_ledger *ledger, struct trace_object *pool, uint32_t thread,
                       const struct trace_allocate_set *set)
{
    if (!pool)
        return 0;
    if (pool->as.created.flags & TRACE_FLAG_FREES_SETS)
        return create_single(ledger, pool, thread, set->handle, (uint32_t)set->stack);
    return young_sets_add(ledger, pool, thread, set);
}

int set_allocate(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_allocate_set *set = &event->as.allocate_set;
    if (ledger->restoring)
        return restore_member(ledger, set->handle);
    return add_to_pool(ledger,
                       object_find(ledger, event->device, TRACE_KIND_DESCRIPTOR_POOL, set->pool),
                       event->thread, set);
}

int trace_ledger_apply_sets(struct trace_ledger *ledger, const struct trace_set_run *run)
{
    struct trace_totals *totals = &ledger->totals;
    struct trace_object *pool = NULL;
    int result = 0;
    for (const struct trace_timed_set *at = run->at; !result && at < run->at + run->count; at++) {
        if (at->time < totals->now.time)
            return -EINVAL;
        totals->now.position++;
        totals->now.time = at->time;
        totals->plain_events++;
        if (!pool || pool->as.created.handle != at->set.pool)
            pool = object_find(ledger, run->device, TRACE_KIND_DESCRIPTOR_POOL, at->set.pool);
        result = add_to_pool(ledger, pool, run->thread, &at->set);
    }
    return result;
}

static void leave_group(struct trace_ledger *ledger, struct trace_set_member *member)
{
    struct trace_object *group = member->group;
    if (group->as.object.count == 1) {
        young_sets_close(group);
        object_destroy(ledger, group);
        return;
    }
    remove_member(ledger, member);
    group->as.object.count--;
    group->owner->set_count--;
    ledger->totals.live[TRACE_KIND_DESCRIPTOR_SET].count--;
    notify(ledger, TRACE_CHANGE_UPDATED, group);
}

int set_name(struct trace_ledger *ledger, const struct trace_event *event)
{
    const uint64_t handle = event->as.name.handle;
    int result = trace_ledger_settle(ledger);
    if (result)
        return result;

    struct trace_object *set = find_single(ledger, event->device, handle);
    struct trace_set_member *member = find_member(ledger, event->device, handle);
    if (!set && member && event->tail_size) {
        struct trace_object *pool = member->group->owner;
        const uint32_t stack = member->group->as.created.stack;
        leave_group(ledger, member);
        ledger->totals.created[TRACE_KIND_DESCRIPTOR_SET].count--; /* It is not a new one. */
        if ((result = create_single(ledger, pool, event->thread, handle, stack)))
            return result;
        set = ledger->store.last_created;
    }
    return set ? object_rename(ledger, set, event) : 0;
}

int set_free(struct trace_ledger *ledger, const struct trace_event *event)
{
    const uint64_t handle = event->as.destroy.handle;
    struct trace_object *set = find_single(ledger, event->device, handle);
    if (set) {
        if (set->owner)
            set->owner->as.created.flags |= TRACE_FLAG_FREES_SETS;
        object_destroy(ledger, set);
        return 0;
    }

    const int result = trace_ledger_settle(ledger);
    struct trace_set_member *member = result ? NULL : find_member(ledger, event->device, handle);
    if (member) {
        member->group->owner->as.created.flags |= TRACE_FLAG_FREES_SETS;
        leave_group(ledger, member);
    }
    return result;
}

int sets_reset(struct trace_ledger *ledger, const struct trace_event *event)
{
    if (event->as.reset.kind != TRACE_KIND_DESCRIPTOR_POOL)
        return 0;
    struct trace_object *pool =
        object_find(ledger, event->device, TRACE_KIND_DESCRIPTOR_POOL, event->as.reset.handle);
    const int result = pool && pool->young_sets ? young_sets_reset(ledger, pool) : 0;
    if (pool && !result)
        object_end_parts(ledger, pool);
    return result;
}

void sets_forget(struct trace_ledger *ledger, struct trace_object *object)
{
    if (object->as.created.kind == TRACE_KIND_DESCRIPTOR_POOL)
        young_sets_free(object);
    for (struct trace_set_member *member = object->members, *next; member; member = next) {
        next = member->next;
        remove_member(ledger, member);
    }
}

void sets_clear(struct trace_object *object)
{
    if (object->as.created.kind == TRACE_KIND_DESCRIPTOR_POOL)
        young_sets_free(object);
    for (struct trace_set_member *member; (member = object->members); free(member))
        object->members = member->next;
}
