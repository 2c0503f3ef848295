#include "analysis/model/groups.h"

#include <stdlib.h>

#include "base/containers/ranking.h"
#include "base/program/maps.h"
#include "base/program/texts.h"
#include "base/text/slice.h"

/* A key as the bytes that are interned. */
struct flat_key {
    uintptr_t parts[3];
    uint64_t size, usage;
    char text[TEXTS_MAX + 1];
};

_Static_assert(TEXTS_MAX >= TRACE_MAX_TAIL, "no name or site is cut");

struct group_with_copy {
    struct group group;
    struct item largest;
};

static const struct group no_group;

/* Returns the size. */
static size_t flatten(struct flat_key *flat, const struct group_key *key)
{
    size_t length = 0;
    memset(flat, 0, offsetof(struct flat_key, text));
    memcpy(flat->parts, key->parts, sizeof flat->parts);
    flat->size = key->size;
    flat->usage = key->usage;
    for (const char *at = key->text; at && *at && length < TEXTS_MAX; at++) {
        if (key->digits == DIGITS_KEPT || !ascii_is_digit(*at))
            flat->text[length++] = *at;
        else if (key->digits == DIGITS_MASKED && !ascii_is_digit(at[1]))
            flat->text[length++] = '#';
    }
    return offsetof(struct flat_key, text) + length;
}

static void count_item(struct group *group, const struct item *item, uint64_t bytes)
{
    struct trace_tally *tally =
        item->role == ROLE_ALLOCATION ? &group->allocations : &group->resources;
    tally->count += item->count;
    tally->bytes += bytes;
}

static const struct item *copy_item(struct grouper *grouper, struct item *copy,
                                    const struct item *item)
{
    intern_release(&grouper->names, copy->name);
    *copy = *item;
    copy->memory = NULL;
    copy->layout = NULL;
    copy->name = intern_text(&grouper->names, item->name);
    return copy;
}

static struct group *group_for(struct grouper *grouper, const struct group_key *key)
{
    struct flat_key flat;
    const size_t size = flatten(&flat, key);
    const struct group *last = grouper->last;
    if (last && intern_size(last->key) == size && !memcmp(last->key, &flat, size))
        return grouper->last;

    const char *stored =
        intern(&grouper->keys, &flat, size,
               grouper->copies_items ? sizeof(struct group_with_copy) : sizeof(struct group));
    struct group *group = intern_value(stored);
    if (!group->key)
        *APPEND(grouper->at, grouper->count) = group;
    group->key = stored;
    return grouper->last = group;
}

struct group *grouper_add(struct grouper *grouper, struct group_key key, const struct item *item,
                          uint64_t bytes)
{
    struct group *group = group_for(grouper, &key);
    count_item(group, item, bytes);
    if (grouper->only_counts)
        return group;
    if (key.digits == DIGITS_MASKED && item->name && group->largest)
        group->names_differ |= strcmp(item->name, group->largest->name) != 0;
    if (!group->largest || item_goes_before(item, group->largest))
        group->largest = grouper->copies_items
                             ? copy_item(grouper, &((struct group_with_copy *)group)->largest, item)
                             : item;
    return group;
}

static const struct group *find_flat(const struct grouper *grouper, const void *key, size_t size)
{
    const char *stored = intern_find(&grouper->keys, key, size);
    return stored ? intern_value(stored) : &no_group;
}

const struct group *grouper_find(const struct grouper *grouper, struct group_key key)
{
    struct flat_key flat;
    const size_t size = flatten(&flat, &key);
    return find_flat(grouper, &flat, size);
}

const struct group *grouper_match(const struct grouper *grouper, const struct group *other)
{
    return find_flat(grouper, other->key, intern_size(other->key));
}

/* Placements are in order of offset, so it is enough to know how far each group has come. */
static void discount_aliases(struct grouper *grouper, const struct layout *layout,
                             item_sorter *sorter, const void *data)
{
    struct map reached = {0};
    struct group_key key;
    for (const struct placement *at = layout->at; at < layout->at + layout->count; at++) {
        if (!at->aliased || !sorter(at->resource, data, &key))
            continue;
        struct group *group = group_for(grouper, &key);
        uint64_t *end = map_entry(&reached, (uintptr_t)group, sizeof *end);
        uint64_t shared = *end > at->offset ? *end - at->offset : 0;
        shared = shared < at->size ? shared : at->size;
        shared = shared < group->resources.bytes ? shared : group->resources.bytes;
        group->resources.bytes -= shared;
        group->shared += shared;
        *end = *end > at->offset + at->size ? *end : at->offset + at->size;
    }
    map_clear(&reached, free);
}

void grouper_add_state(struct grouper *grouper, const struct state *state, item_sorter *sorter,
                       const void *data)
{
    struct group_key key;
    state_foreach (item, state) {
        if (sorter(item, data, &key))
            grouper_add(grouper, key, item, item->bytes);
    }
    state_foreach_memory (item, state) {
        if (item->layout->occupancy.aliased)
            discount_aliases(grouper, item->layout, sorter, data);
    }
}

void grouper_clear(struct grouper *grouper)
{
    intern_clear(&grouper->keys);
    intern_clear(&grouper->names);
    free(grouper->at);
    *grouper = (struct grouper){grouper->copies_items, grouper->only_counts};
}

uintptr_t group_key_part(const struct group *group, size_t index)
{
    uintptr_t part;
    memcpy(&part, group->key + index * sizeof part, sizeof part);
    return part;
}

const char *group_key_text(const struct group *group)
{
    return group->key + offsetof(struct flat_key, text);
}

const char *grouping_name(enum grouping by)
{
#define X(constant, name) name,
    static const char *const names[] = {GROUPINGS(X) "origin"};
#undef X
    return names[by];
}

const char *item_property(const struct item *item, enum grouping by)
{
    switch (by) {
    case GROUP_BY_NAME:
        return item->name;
    case GROUP_BY_SITE:
        return symbol_stack_label(item->stack);
    case GROUP_BY_KIND:
        return item_kind_name(item);
    case GROUP_BY_FORMAT:
        return item_format(item);
    case GROUP_BY_HEAP:
        return trace_heap_name(item->heap);
    default:
        return NULL;
    }
}

struct group_key group_key(const struct item *item, enum grouping by)
{
    if (by == GROUP_BY_NAME)
        return (struct group_key){.text = item->name};
    if (by == GROUP_BY_SITE)
        return (struct group_key){{(uintptr_t)item->stack->path}};
    if (by != GROUP_BY_ORIGIN) /* Equal ones are the same pointer. */
        return (struct group_key){{(uintptr_t)item_property(item, by)}};

    const char *detail = item_property(
        item, trace_kind_is_memory(item_kind(item)) ? GROUP_BY_HEAP : GROUP_BY_FORMAT);
    return (struct group_key){
        {(uintptr_t)item->stack->identity, (uintptr_t)item_kind_name(item), (uintptr_t)detail},
        item->name,
        DIGITS_DROPPED,
        item->stack->says_nothing ? item->bytes : 0,
        item->stack->says_nothing ? item_usage(item) : 0};
}

static int compare_groups(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    uint64_t a_bytes = group_tally(a).bytes, b_bytes = group_tally(b).bytes;
    return a_bytes != b_bytes ? GREATER_FIRST(a_bytes, b_bytes)
                              : GREATER_FIRST(b->largest->id, a->largest->id);
}

static int compare_counts(const void *first, const void *second)
{
    const uint64_t a = group_tally(first).count, b = group_tally(second).count;
    return a != b ? GREATER_FIRST(a, b) : compare_groups(first, second);
}

static void add_group(struct group *sum, const struct group *group, int sign)
{
    sum->allocations.count += sign * group->allocations.count;
    sum->allocations.bytes += sign * group->allocations.bytes;
    sum->resources.count += sign * group->resources.count;
    sum->resources.bytes += sign * group->resources.bytes;
}

/* Fills in the list, and clears the grouper. */
static struct groups rank(struct groups groups, struct grouper *grouper, size_t limit)
{
    groups.at = new_array(grouper->count + 1, sizeof *groups.at);
    for (size_t i = 0; i < grouper->count; i++) {
        groups.at[i] = *grouper->at[i];
        add_group(&groups.rest, &groups.at[i], 1);
    }
    groups.count = rank_first(groups.at, grouper->count, sizeof *groups.at, limit,
                              groups.by_count ? compare_counts : compare_groups);
    groups.omitted = grouper->count - groups.count;
    for (size_t i = 0; i < groups.count; i++)
        add_group(&groups.rest, &groups.at[i], -1);
    grouper_clear(grouper);
    return groups;
}

struct choice {
    enum grouping by;
    item_filter *filter;
    const void *data;
};

static bool sort_chosen(const struct item *item, const void *data, struct group_key *key)
{
    const struct choice *choice = data;
    if (!choice->filter(item, choice->data))
        return false;
    *key = group_key(item, choice->by);
    return true;
}

struct groups groups_find(const struct state *state, enum grouping by, item_filter *filter,
                          const void *data, size_t limit)
{
    struct grouper grouper = {0};
    if (by == GROUP_BY_SITE || by == GROUP_BY_ORIGIN) {
        grouper_add_state(&grouper, state, sort_chosen, &(struct choice){by, filter, data});
    } else {
        state_foreach (item, state) {
            if (filter(item, data))
                grouper_add(&grouper, group_key(item, by), item, item->bytes);
        }
    }
    return rank((struct groups){0}, &grouper, limit);
}

struct groups groups_find_by_count(const struct state *state, item_filter *filter, const void *data,
                                   size_t limit)
{
    struct grouper grouper = {0};
    grouper_add_state(&grouper, state, sort_chosen,
                      &(struct choice){GROUP_BY_ORIGIN, filter, data});
    return rank((struct groups){.by_count = true}, &grouper, limit);
}

struct groups groups_find_slack(const struct state *state, size_t limit)
{
    struct grouper grouper = {0};
    state_foreach_memory (item, state) {
        if (item_is_live_allocation(item, NULL) && occupancy_slack(&item->layout->occupancy))
            grouper_add(&grouper, group_key(item, GROUP_BY_ORIGIN), item,
                        occupancy_slack(&item->layout->occupancy));
    }
    return rank((struct groups){.of_slack = true}, &grouper, limit);
}
