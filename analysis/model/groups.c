#include "analysis/model/groups.h"

#include <stdlib.h>

#include "base/containers/ranking.h"
#include "base/program/maps.h"
#include "base/program/texts.h"
#include "base/text/slice.h"

/* A key as the bytes that are interned. */
struct flat_key {
    uintptr_t parts[3];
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
    memcpy(flat->parts, key->parts, sizeof flat->parts);
    for (const char *at = key->text; at && *at && length < TEXTS_MAX; at++) {
        if (key->digits == DIGITS_KEPT || !ascii_is_digit(*at))
            flat->text[length++] = *at;
        else if (key->digits == DIGITS_MASKED && !ascii_is_digit(at[1]))
            flat->text[length++] = '#';
    }
    return sizeof flat->parts + length;
}

static void count_item(struct group *group, const struct item *item, uint64_t bytes)
{
    tally_add(item->role == ROLE_ALLOCATION ? &group->allocations : &group->resources, bytes);
}

static const struct item *copy_item(struct grouper *grouper, struct item *copy,
                                    const struct item *item)
{
    intern_release(&grouper->names, copy->name);
    *copy = *item;
    copy->name = intern_text(&grouper->names, item->name);
    return copy;
}

struct group *grouper_add(struct grouper *grouper, struct group_key key, const struct item *item,
                          uint64_t bytes)
{
    struct flat_key flat;
    const size_t size = flatten(&flat, &key);
    const char *stored =
        intern(&grouper->keys, &flat, size,
               grouper->copies_items ? sizeof(struct group_with_copy) : sizeof(struct group));
    struct group *group = intern_value(stored);
    if (!group->key)
        *APPEND(grouper->at, grouper->count) = group;
    group->key = stored;

    count_item(group, item, bytes);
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

void grouper_clear(struct grouper *grouper)
{
    intern_clear(&grouper->keys);
    intern_clear(&grouper->names);
    free(grouper->at);
    *grouper = (struct grouper){grouper->copies_items};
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
        return item->stack->site;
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
    if (by != GROUP_BY_ORIGIN) /* Equal ones are the same pointer. */
        return (struct group_key){{(uintptr_t)item_property(item, by)}};

    const char *detail = item_property(item, item->layout ? GROUP_BY_HEAP : GROUP_BY_FORMAT);
    return (struct group_key){
        {(uintptr_t)item->stack->identity, (uintptr_t)item_kind_name(item), (uintptr_t)detail},
        item->name,
        DIGITS_DROPPED};
}

static uint64_t slack_of(const struct item *item)
{
    return item->bytes - item->layout->occupancy.used;
}

static bool has_slack(const struct item *item, const void *data)
{
    return item_is_live_allocation(item, NULL) && slack_of(item);
}

static int compare_groups(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    uint64_t a_bytes = group_tally(a).bytes, b_bytes = group_tally(b).bytes;
    return a_bytes != b_bytes ? GREATER_FIRST(a_bytes, b_bytes)
                              : GREATER_FIRST(b->largest->id, a->largest->id);
}

static void subtract(struct trace_tally *tally, const struct trace_tally *part)
{
    tally->count -= part->count;
    tally->bytes -= part->bytes;
}

struct groups groups_find(const struct state *state, enum grouping by, item_filter *filter,
                          const void *data, size_t limit)
{
    struct groups groups = {.of_slack = filter == has_slack};
    struct grouper grouper = {0};
    for (const struct item *item = state->items; item < state->items + state->count; item++) {
        if (!filter(item, data))
            continue;
        uint64_t bytes = groups.of_slack ? slack_of(item) : item->bytes;
        grouper_add(&grouper, group_key(item, by), item, bytes);
        count_item(&groups.rest, item, bytes);
    }

    groups.at = new_array(grouper.count + 1, sizeof *groups.at);
    for (size_t i = 0; i < grouper.count; i++)
        groups.at[i] = *grouper.at[i];
    groups.count = rank_first(groups.at, grouper.count, sizeof *groups.at, limit, compare_groups);
    groups.omitted = grouper.count - groups.count;
    grouper_clear(&grouper);

    for (size_t i = 0; i < groups.count; i++) {
        subtract(&groups.rest.allocations, &groups.at[i].allocations);
        subtract(&groups.rest.resources, &groups.at[i].resources);
    }
    return groups;
}

struct groups groups_find_slack(const struct state *state, size_t limit)
{
    return groups_find(state, GROUP_BY_ORIGIN, has_slack, NULL, limit);
}
