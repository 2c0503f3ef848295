#include "cli/watch/top_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/ranking.h"
#include "base/program/memory.h"

static struct group_key entry_key(const struct item *item, enum grouping by)
{
    if (by == GROUP_BY_SITE)
        return (struct group_key){{item->role, (uintptr_t)item->stack->path}};
    return (struct group_key){{item->role}, item->name, DIGITS_MASKED};
}

static void group_live(struct grouper *grouper, const struct state *state, enum grouping by)
{
    grouper_clear(grouper);
    state_foreach (item, state) {
        if (item_is_live(item, NULL))
            grouper_add(grouper, entry_key(item, by), item, item->bytes);
    }
}

void top_list_set_baseline(struct top_list *list, const struct state *state)
{
    group_live(&list->baseline, state, list->by);
}

static int compare_sizes(const void *first, const void *second)
{
    const struct top_entry *a = first, *b = second;
    return a->tally.bytes != b->tally.bytes ? GREATER_FIRST(a->tally.bytes, b->tally.bytes)
                                            : strcmp(a->key ? a->key : "", b->key ? b->key : "");
}

static int compare_changes(const void *first, const void *second)
{
    const struct top_entry *a = first, *b = second;
    const int64_t a_change = (int64_t)(a->tally.bytes - a->baseline);
    const int64_t b_change = (int64_t)(b->tally.bytes - b->baseline);
    return a_change != b_change ? GREATER_FIRST(a_change, b_change) : compare_sizes(a, b);
}

void top_list_find(struct top_list *list, const struct state *state, struct ranking ranking)
{
    const enum grouping by = list->by;
    group_live(&list->now, state, by);
    struct top_entry *all = new_array(list->now.count + 1, sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < list->now.count; i++) {
        const struct group *group = list->now.at[i];
        if (group->largest->role == ranking.role)
            all[count++] = (struct top_entry){
                group->names_differ && by == GROUP_BY_NAME ? group_key_text(group)
                                                           : item_property(group->largest, by),
                group_tally(group), group_tally(grouper_match(&list->baseline, group)).bytes};
    }
    list->count = rank_first(all, count, sizeof *all, TOP_LIST_SIZE,
                             ranking.by_change ? compare_changes : compare_sizes);
    memcpy(list->at, all, list->count * sizeof *all);
    free(all);
}

void top_list_free(struct top_list *list)
{
    grouper_clear(&list->now);
    grouper_clear(&list->baseline);
}
