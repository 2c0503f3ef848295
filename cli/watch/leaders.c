#include "cli/watch/leaders.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/ranking.h"
#include "base/program/memory.h"

static struct group_key leader_key(const struct item *item, enum grouping by)
{
    if (by == GROUP_BY_SITE)
        return (struct group_key){{item->role, (uintptr_t)item->stack->site}};
    return (struct group_key){{item->role}, item->name, DIGITS_MASKED};
}

static void group_live(struct grouper *grouper, const struct state *state, enum grouping by)
{
    grouper_clear(grouper);
    for (const struct item *item = state->items; item < state->items + state->count; item++) {
        if (item_is_live(item, NULL))
            grouper_add(grouper, leader_key(item, by), item, item->bytes);
    }
}

void leaders_set_baseline(struct leaders *leaders, const struct state *state, enum grouping by)
{
    group_live(&leaders->baseline, state, by);
}

static int compare_sizes(const void *first, const void *second)
{
    const struct leader *a = first, *b = second;
    return a->tally.bytes != b->tally.bytes ? GREATER_FIRST(a->tally.bytes, b->tally.bytes)
                                            : strcmp(a->key ? a->key : "", b->key ? b->key : "");
}

static int compare_changes(const void *first, const void *second)
{
    const struct leader *a = first, *b = second;
    const int64_t a_change = (int64_t)(a->tally.bytes - a->baseline);
    const int64_t b_change = (int64_t)(b->tally.bytes - b->baseline);
    return a_change != b_change ? GREATER_FIRST(a_change, b_change) : compare_sizes(a, b);
}

void leaders_find(struct leaders *leaders, const struct state *state, enum grouping by,
                  struct ranking ranking)
{
    group_live(&leaders->now, state, by);
    struct leader *all = new_array(leaders->now.count + 1, sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < leaders->now.count; i++) {
        const struct group *group = leaders->now.at[i];
        if (group->largest->role == ranking.role)
            all[count++] = (struct leader){
                group->names_differ && by == GROUP_BY_NAME ? group_key_text(group)
                                                           : item_property(group->largest, by),
                group_tally(group), group_tally(grouper_match(&leaders->baseline, group)).bytes};
    }
    leaders->count = rank_first(all, count, sizeof *all, MOST_LEADERS,
                                ranking.by_change ? compare_changes : compare_sizes);
    memcpy(leaders->at, all, leaders->count * sizeof *all);
    free(all);
}

void leaders_free(struct leaders *leaders)
{
    grouper_clear(&leaders->now);
    grouper_clear(&leaders->baseline);
}
