/* Descriptor sets that are counted, but are not objects yet.
 *
 * A game may allocate a hundred sets a frame, and reset their pool two frames later. An object and
 * a lifetime for each group of them would take most of a replay, and say nothing that the totals do
 * not. So a pool only lists its new sets, and they *settle* into groups when one may be asked
 * about: at a peak, when a set is named or freed, when they have lived for long, and in
 * trace_ledger_settle(). A group has its id and its birth from its first set, so the ledger is the
 * same whenever that happens. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "trace/ledger/private.h"

#define BUCKETS 128
#define MOST_LISTED 65536 /* Sets of one pool. */

/* How long sets may have lived, and still end without having settled. */
#define YOUNG_STEPS 8
#define YOUNG_SUBMITS 256 /* If frames have passed. */

struct young_group {
    uint64_t id; /* 0 once it takes no more sets. */
    uint64_t handle, time, frame, submit;
    uint32_t stack, thread;
    uint32_t count;              /* Of its sets that have not settled. */
    uint32_t same_bucket;        /* 1 + the index of the group before it in its bucket, or 0. */
    struct trace_object *object; /* Once any have. */
};

struct young_set {
    uint64_t handle;
    uint32_t group;
};

struct trace_young_sets {
    struct young_group *groups; /* Oldest first. */
    struct young_set *sets;
    uint32_t group_count, group_capacity, set_count, set_capacity;

    /* The groups from `first_open` on were begun after the latest frame or submit. They are found
     * by their stack, and stay listed when they settle. */
    uint32_t first_open;
    uint32_t buckets[BUCKETS]; /* 1 + the index of the newest group, or 0. */

    bool was_reset;
    bool is_unsettled; /* It is in the ledger's list of such pools. */
    struct trace_object *next_unsettled;
};

/* Returns the array with room for element `count`, or NULL. The room is kept over a reset. */
static void *make_room(void *array, uint32_t count, uint32_t *capacity, size_t size)
{
    if (count < *capacity)
        return array;
    const uint32_t larger = count ? 2 * count : 4;
    if ((array = reallocarray(array, larger, size)))
        *capacity = larger;
    return array;
}

static struct young_group *find_open(const struct trace_young_sets *young, uint32_t stack)
{
    for (uint32_t at = young->buckets[stack % BUCKETS]; young->groups && at > young->first_open;) {
        struct young_group *group = &young->groups[at - 1];
        if (group->stack == stack && group->id)
            return group;
        at = group->same_bucket;
    }
    return NULL;
}

/* Forgets the groups if all have settled. Otherwise only closes them. */
static void close_all(struct trace_young_sets *young)
{
    if (!young->set_count && young->group_count) {
        young->group_count = 0;
        memset(young->buckets, 0, sizeof young->buckets);
    }
    young->first_open = young->group_count;
}

/* The pool's list, with only the groups of that frame and submit open. NULL if out of memory. */
static inline struct trace_young_sets *list_for(struct trace_object *pool, uint64_t frame,
                                                uint64_t submit)
{
    if (!pool->young_sets && !(pool->young_sets = calloc(1, sizeof *pool->young_sets)))
        return NULL;
    struct trace_young_sets *young = pool->young_sets;
    const struct young_group *last =
        young->group_count ? &young->groups[young->group_count - 1] : NULL;
    if (last && (last->frame != frame || last->submit != submit))
        close_all(young);
    return young;
}

static inline struct young_group *open_group(struct trace_young_sets *young,
                                             struct young_group group)
{
    struct young_group *groups =
        make_room(young->groups, young->group_count, &young->group_capacity, sizeof group);
    if (!groups)
        return NULL;
    young->groups = groups;
    group.same_bucket = young->buckets[group.stack % BUCKETS];
    groups[young->group_count] = group;
    young->buckets[group.stack % BUCKETS] = ++young->group_count;
    return &groups[young->group_count - 1];
}

static int settle_group(struct trace_ledger *ledger, struct trace_object *pool,
                        struct young_group *group)
{
    if (group->object) {
        group->object->as.object.count += group->count;
        notify(ledger, TRACE_CHANGE_UPDATED, group->object);
        return 0;
    }

    const union trace_creation creation = {.object = {.handle = group->handle,
                                                      .stack = group->stack,
                                                      .kind = TRACE_KIND_DESCRIPTOR_SET,
                                                      .count = group->count}};
    int result = store_add(&ledger->store, &creation, pool->device, &group->object);
    if (result)
        return result;
    struct trace_object *object = group->object;
    object->id = group->id;
    object->time = group->time;
    object->frame = group->frame;
    object->submit = group->submit;
    object->thread = group->thread;
    pool->set_count -= group->count; /* They count again as a part. */
    if (!(result = parts_add(pool, object)))
        notify(ledger, TRACE_CHANGE_CREATED, object);
    return result;
}

static int settle(struct trace_ledger *ledger, struct trace_object *pool)
{
    struct trace_young_sets *young = pool->young_sets;
    int result = 0;
    for (uint32_t i = 0; !result && i < young->set_count; i++) {
        struct young_group *group = &young->groups[young->sets[i].group];
        if (group->count)
            result = settle_group(ledger, pool, group);
        group->count = 0;
        if (!result)
            result = set_add_member(ledger, group->object, young->sets[i].handle);
    }
    young->set_count = 0;
    return result;
}

int trace_ledger_settle(struct trace_ledger *ledger)
{
    int result = 0;
    young_sets_announce(ledger);
    while (!result && ledger->unsettled_pools) {
        struct trace_object *pool = ledger->unsettled_pools;
        ledger->unsettled_pools = pool->young_sets->next_unsettled;
        pool->young_sets->is_unsettled = false;
        result = settle(ledger, pool);
    }
    return result;
}

int young_sets_add(struct trace_ledger *ledger, struct trace_object *pool, uint32_t thread,
                   const struct trace_allocate_set *set)
{
    struct trace_totals *totals = &ledger->totals;
    struct trace_young_sets *young = list_for(pool, totals->now.frame, totals->submits);
    if (!young)
        return -ENOMEM;
    struct young_group *group = find_open(young, (uint32_t)set->stack);
    if (!group && totals->objects == UINT64_MAX)
        return -EINVAL;
    if (!group)
        group =
            open_group(young, (struct young_group){++totals->objects, set->handle, totals->now.time,
                                                   totals->now.frame, totals->submits,
                                                   (uint32_t)set->stack, thread});
    struct young_set *sets =
        make_room(young->sets, young->set_count, &young->set_capacity, sizeof *sets);
    if (sets)
        young->sets = sets;
    if (!group || !sets)
        return -ENOMEM;

    sets[young->set_count++] = (struct young_set){set->handle, (uint32_t)(group - young->groups)};
    group->count++;
    pool->set_count++;
    totals->created[TRACE_KIND_DESCRIPTOR_SET].count++;
    totals->live[TRACE_KIND_DESCRIPTOR_SET].count++;
    ledger->unannounced_pool = pool;
    if (!young->is_unsettled) {
        young->is_unsettled = true;
        young->next_unsettled = ledger->unsettled_pools;
        ledger->unsettled_pools = pool;
    }
    return young->set_count < MOST_LISTED ? 0 : trace_ledger_settle(ledger);
}

static bool is_young(const struct young_group *group, const struct trace_totals *now)
{
    const uint64_t frames = now->now.frame - group->frame;
    return frames <= YOUNG_STEPS &&
           now->submits - group->submit <= (frames ? YOUNG_SUBMITS : YOUNG_STEPS);
}

static bool are_all_wanted(const struct trace_ledger *ledger)
{
    const struct trace_consumer *consumer = ledger->store.consumers;
    while (consumer && !consumer->wants_young_sets)
        consumer = consumer->next;
    return consumer;
}

/* A first reset may be a program's cleaning up, after sets have piled up over many pools. */
int young_sets_reset(struct trace_ledger *ledger, struct trace_object *pool)
{
    struct trace_young_sets *young = pool->young_sets;
    int result = 0;
    if (young->set_count && (!young->was_reset || pool->parts || are_all_wanted(ledger) ||
                             !is_young(young->groups, &ledger->totals)))
        result = settle(ledger, pool);

    pool->set_count -= young->set_count;
    ledger->totals.live[TRACE_KIND_DESCRIPTOR_SET].count -= young->set_count;
    if (young->set_count)
        notify(ledger, TRACE_CHANGE_SETS, pool);
    young->set_count = 0;
    young->was_reset = true;
    close_all(young);
    return result;
}

int young_sets_reopen(struct trace_object *group)
{
    struct trace_young_sets *young = list_for(group->owner, group->frame, group->submit);
    const struct young_group open = {.id = group->id,
                                     .frame = group->frame,
                                     .submit = group->submit,
                                     .stack = group->as.created.stack,
                                     .object = group};
    return young && open_group(young, open) ? 0 : -ENOMEM;
}

void young_sets_close(const struct trace_object *group)
{
    const struct trace_young_sets *young = group->owner->young_sets;
    for (uint32_t at = young->buckets[group->as.created.stack % BUCKETS]; at > young->first_open;
         at = young->groups[at - 1].same_bucket) {
        if (young->groups[at - 1].object == group)
            young->groups[at - 1].id = 0;
    }
}

void young_sets_free(struct trace_object *pool)
{
    if (pool->young_sets) {
        free(pool->young_sets->groups);
        free(pool->young_sets->sets);
    }
    free(pool->young_sets);
    pool->young_sets = NULL;
}
