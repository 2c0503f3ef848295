#include "analysis/model/changes.h"

#include <stdlib.h>

#include "base/containers/ranking.h"
#include "base/program/memory.h"

/* What one of two states has. */
struct side {
    const struct state *state;
    const struct side *other;
    bool use_sites;
    struct grouper names;
    bool *name_in_both;                  /* By item. Only if sites are used. */
    struct grouper unnamed, named_apart; /* By site. The other side lacks the names of the last. */
    struct grouper matches;
};

static const char *match_text(const struct item *item, enum grouping by)
{
    if (by == GROUP_BY_KIND)
        by = item->role == ROLE_ALLOCATION ? GROUP_BY_HEAP : GROUP_BY_FORMAT;
    return item_property(item, by);
}

const char *change_key(const struct change *change)
{
    return match_text(change_item(change), change->match);
}

static struct group_key match_key(const struct item *item, enum grouping by)
{
    return (struct group_key){{by, (uintptr_t)item_kind_name(item)}, match_text(item, by)};
}

static uint64_t count_like(const struct grouper *grouper, const struct item *item, enum grouping by)
{
    return group_tally(grouper_find(grouper, match_key(item, by))).count;
}

static bool *name_in_both(const struct side *side, const struct item *item)
{
    return &side->name_in_both[item - side->state->items];
}

static void count_name(struct side *side, const struct item *item)
{
    if (item->name && side->use_sites)
        grouper_add(&side->names, match_key(item, GROUP_BY_NAME), item, 0);
}

static void count_site(struct side *side, const struct item *item)
{
    if (!side->use_sites || !item->stack->site)
        return;
    *name_in_both(side, item) = item->name && count_like(&side->other->names, item, GROUP_BY_NAME);
    if (!*name_in_both(side, item))
        grouper_add(item->name ? &side->named_apart : &side->unnamed,
                    match_key(item, GROUP_BY_SITE), item, 0);
}

/* A name that one side lacks is a renaming if that side has objects to spare at the same site.
 * Otherwise it is something added or removed, and its name says the most about it. */
static enum grouping choose_match(const struct side *side, const struct item *item)
{
    const enum grouping site = GROUP_BY_SITE;
    if (side->use_sites && item->stack->site && !*name_in_both(side, item) &&
        (!item->name || count_like(&side->other->named_apart, item, site) ||
         count_like(&side->other->unnamed, item, site) > count_like(&side->unnamed, item, site)))
        return site;
    return item->name ? GROUP_BY_NAME : GROUP_BY_KIND;
}

static bool sort_by_match(const struct item *item, const void *side, struct group_key *key)
{
    if (!item_is_live(item, NULL))
        return false;
    *key = match_key(item, choose_match(side, item));
    return true;
}

static void visit(struct side sides[2], void (*visitor)(struct side *, const struct item *))
{
    for (struct side *side = sides; side < sides + 2; side++) {
        for (size_t i = 0; i < side->state->count; i++) {
            if (item_is_live(&side->state->items[i], NULL))
                visitor(side, &side->state->items[i]);
        }
    }
}

struct changes changes_find(const struct state *old, const struct state *new, bool use_sites)
{
    struct side sides[2] = {{old, &sides[1], use_sites}, {new, &sides[0], use_sites}};
    for (struct side *side = sides; side < sides + 2; side++)
        side->name_in_both = new_array(side->state->count, sizeof *side->name_in_both);
    visit(sides, count_name);
    visit(sides, count_site);
    for (struct side *side = sides; side < sides + 2; side++)
        grouper_add_state(&side->matches, side->state, sort_by_match, side);

    const struct changes changes = changes_between(&sides[0].matches, &sides[1].matches);
    for (struct side *side = sides; side < sides + 2; side++) {
        free(side->name_in_both);
        grouper_clear(&side->names);
        grouper_clear(&side->unnamed);
        grouper_clear(&side->named_apart);
        grouper_clear(&side->matches);
    }
    return changes;
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    if (change_bytes(a) != change_bytes(b))
        return GREATER_FIRST(change_bytes(a), change_bytes(b));
    if (!a->new_item != !b->new_item)
        return a->new_item ? -1 : 1;
    return GREATER_FIRST(change_item(b)->id, change_item(a)->id);
}

static void add_change(struct changes *changes, const struct group *old, const struct group *new)
{
    const struct change change = {group_tally(old), group_tally(new), old->largest, new->largest,
                                  (enum grouping)group_key_part(new->largest ? new : old, 0)};
    if (change_bytes(&change) || change.old.count != change.new.count) {
        changes->at[changes->count++] = change;
    } else {
        changes->unchanged.count += change.new.count;
        changes->unchanged.bytes += change.new.bytes;
    }
}

struct changes changes_between(const struct grouper *old, const struct grouper *new)
{
    struct changes changes = {new_array(old->count + new->count + 1, sizeof *changes.at)};
    size_t paired = 0;
    for (size_t i = 0; i < new->count; i++) {
        const struct group *before = grouper_match(old, new->at[i]);
        paired += before->largest != NULL;
        add_change(&changes, before, new->at[i]);
    }
    for (size_t i = 0; paired < old->count && i < old->count; i++) {
        const struct group *now = grouper_match(new, old->at[i]);
        if (!now->largest)
            add_change(&changes, old->at[i], now);
    }
    qsort(changes.at, changes.count, sizeof *changes.at, compare_changes);
    return changes;
}
