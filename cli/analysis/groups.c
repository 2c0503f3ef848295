#include "cli/analysis/groups.h"

#include <ctype.h>
#include <stdlib.h>

#include "cli/analysis/ranking.h"
#include "cli/util/maps.h"
#include "trace/util/hash.h"

const char *grouping_name(enum grouping by)
{
#define X(constant, name) name,
    static const char *const names[] = {GROUPINGS(X) "origin"};
#undef X
    return names[by];
}

static const char *group_key(const struct item *item, enum grouping by)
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

static uint64_t mix(uint64_t hash, const void *pointer)
{
    return trace_hash_word(hash + (uintptr_t)pointer);
}

uint64_t stack_identity(const struct symbol_stack *stack)
{
    uint64_t hash = (uintptr_t)stack->site;
    for (size_t i = stack->site_frame; i < stack->count; i++)
        hash = trace_hash_word(hash + stack->frames[i].address);
    return hash;
}

uint64_t group_identity(const struct item *item, enum grouping by)
{
    if (by == GROUP_BY_NAME)
        return item->name ? trace_hash_bytes(0, item->name, strlen(item->name)) : 0;
    if (by != GROUP_BY_ORIGIN)
        return (uintptr_t)group_key(item, by);

    uint64_t hash = mix(mix(stack_identity(item->stack), item_kind_name(item)),
                        item->layout ? trace_heap_name(item->heap) : item_format(item));
    for (const char *at = item->name; at && *at; at++) {
        if (!isdigit((unsigned char)*at))
            hash = trace_hash_word(hash + (unsigned char)*at);
    }
    return hash;
}

static uint64_t slack_of(const struct item *item)
{
    return item->bytes - item->layout->occupancy.used;
}

static bool has_slack(const struct item *item, const void *data)
{
    return item_is_live_allocation(item, NULL) && slack_of(item);
}

static void group_add(struct group *group, const struct item *item, uint64_t bytes)
{
    tally_add(item->role == ROLE_ALLOCATION ? &group->allocations : &group->resources, bytes);
    if (!group->largest || item_goes_before(item, group->largest))
        group->largest = item;
}

static int compare_groups(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    uint64_t a_bytes = group_bytes(a), b_bytes = group_bytes(b);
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
    /* Room for the worst case, so that groups never move. Pages that stay unused cost nothing. */
    struct groups groups = {new_array(state->count + 1, sizeof *groups.at),
                            .of_slack = filter == has_slack};
    struct trace_map known = {0};
    size_t count = 0;

    for (const struct item *item = state->items; item < state->items + state->count; item++) {
        if (!filter(item, data))
            continue;
        uint64_t identity = group_identity(item, by);
        struct group *group = trace_map_get(&known, identity);
        if (!group) {
            group = &groups.at[count++];
            group->key = group_key(item, by);
            map_put(&known, identity, group);
        }
        uint64_t bytes = groups.of_slack ? slack_of(item) : item->bytes;
        group_add(group, item, bytes);
        group_add(&groups.rest, item, bytes);
    }
    trace_map_clear(&known, NULL);

    groups.count = rank_first(groups.at, count, sizeof *groups.at, limit, compare_groups);
    groups.omitted = count - groups.count;
    groups.rest.largest = NULL;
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
