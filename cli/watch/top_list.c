#include "cli/watch/top_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/ranking.h"
#include "base/program/memory.h"

struct candidate {
    const struct group *group;
    struct trace_tally tally;
    uint64_t baseline;
};

struct top_list top_list_make(enum grouping by)
{
    key_function *key = by == GROUP_BY_NAME ? key_by_similar_name : key_by_site;
    return (struct top_list){by, .baseline = {{key}, .copies_rows = true}};
}

void top_list_set_baseline(struct top_list *list, const struct state *state)
{
    tree_clear(&list->baseline);
    tree_add_state(&list->baseline, state, is_allocation_or_resource, NULL);
}

static struct trace_tally tally_of(const struct group *group, enum role role)
{
    return role == ROLE_ALLOCATION ? group->allocations : group->resources;
}

static int compare_sizes(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    if (a->tally.bytes != b->tally.bytes)
        return GREATER_FIRST(a->tally.bytes, b->tally.bytes);
    return GREATER_FIRST(b->group->largest->id, a->group->largest->id);
}

static int compare_changes(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    const int64_t a_change = (int64_t)(a->tally.bytes - a->baseline);
    const int64_t b_change = (int64_t)(b->tally.bytes - b->baseline);
    return a_change != b_change ? GREATER_FIRST(a_change, b_change) : compare_sizes(a, b);
}

static char *copy_key(const struct group *group, enum grouping by)
{
    const char *label = grouping_label(group->largest, by);
    if (!label)
        return NULL;
    return group->names_differ ? mask_numbers(label) : new_text("%s", label);
}

static void clear_entries(struct top_list *list)
{
    while (list->count)
        free(list->at[--list->count].key);
}

void top_list_find(struct top_list *list, const struct state *state, struct ranking ranking)
{
    struct tree now = {{list->baseline.keys[0]}};
    tree_add_state(&now, state, ranking.role == ROLE_ALLOCATION ? is_allocation : is_resource,
                   NULL);
    struct candidate *all = new_array(now.root.count + 1, sizeof *all);
    for (size_t i = 0; i < now.root.count; i++) {
        const struct group *group = now.root.children[i];
        const struct group *then = tree_match(&list->baseline, &list->baseline.root, group);
        all[i] = (struct candidate){group, tally_of(group, ranking.role),
                                    tally_of(then, ranking.role).bytes};
    }

    clear_entries(list);
    list->count = rank_first(all, now.root.count, sizeof *all, TOP_LIST_SIZE,
                             ranking.by_change ? compare_changes : compare_sizes);
    for (size_t i = 0; i < list->count; i++)
        list->at[i] =
            (struct top_entry){copy_key(all[i].group, list->by), all[i].tally, all[i].baseline};
    free(all);
    tree_clear(&now);
}

void top_list_free(struct top_list *list)
{
    clear_entries(list);
    tree_clear(&list->baseline);
}
