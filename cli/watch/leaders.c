#include "cli/watch/leaders.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/analysis/ranking.h"
#include "cli/util/maps.h"
#include "trace/util/hash.h"

/* Steps over a character, or over a whole number, for which it gives '#'. */
static char take_letter(const char **name)
{
    if (!isdigit((unsigned char)**name))
        return *(*name)++;
    *name += strspn(*name, "0123456789");
    return '#';
}

static uint64_t identity_of(const struct item *item, enum grouping by)
{
    uint64_t hash = trace_hash_word(item->role + 1);
    if (by == GROUP_BY_SITE)
        return hash + group_identity(item, by);
    for (const char *name = item->name; name && *name;)
        hash = trace_hash_word(hash + (unsigned char)take_letter(&name));
    return hash;
}

void leaders_set_baseline(struct leaders *leaders, const struct state *state, enum grouping by)
{
    trace_map_clear(&leaders->baseline, free);
    for (const struct item *item = state->items; item < state->items + state->count; item++) {
        if (item_is_live(item, NULL))
            *(uint64_t *)map_entry(&leaders->baseline, identity_of(item, by), sizeof item->bytes) +=
                item->bytes;
    }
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
    struct leader *all = new_array(state->count + 1, sizeof *all);
    struct trace_map known = {0};
    size_t count = 0;
    for (const struct item *item = state->items; item < state->items + state->count; item++) {
        if (item->role != ranking.role || !item_is_live(item, NULL))
            continue;
        const uint64_t identity = identity_of(item, by);
        const char *key = by == GROUP_BY_SITE ? item->stack->site : item->name;
        struct leader *leader = trace_map_get(&known, identity);
        if (!leader) {
            const uint64_t *baseline = trace_map_get(&leaders->baseline, identity);
            map_put(&known, identity, leader = &all[count++]);
            *leader = (struct leader){key, .baseline = baseline ? *baseline : 0};
        }
        leader->numbered |= leader->key != key;
        tally_add(&leader->tally, item->bytes);
    }
    leaders->count = rank_first(all, count, sizeof *all, MOST_LEADERS,
                                ranking.by_change ? compare_changes : compare_sizes);
    memcpy(leaders->at, all, leaders->count * sizeof *all);
    trace_map_clear(&known, NULL);
    free(all);
}

void leaders_free(struct leaders *leaders)
{
    trace_map_clear(&leaders->baseline, free);
}

char *leader_label(const struct leader *leader)
{
    char *label = new_text("%s", leader->key), *end = label;
    if (leader->numbered) {
        for (const char *name = leader->key; (*end++ = take_letter(&name));)
            continue;
    }
    return label;
}
