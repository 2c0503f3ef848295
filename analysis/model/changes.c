#include "analysis/model/changes.h"

#include <stdlib.h>

#include "base/containers/ranking.h"
#include "base/program/maps.h"

/* What one of two states has. */
struct side {
    const struct state *state;
    const struct side *other;
    bool use_sites;
    struct grouper names, paths;
    struct grouper lone_paths;           /* By site: the paths that the other side lacks. */
    bool *name_in_both;                  /* By item. Only if sites are used. */
    struct grouper unnamed, named_apart; /* By place. The other side lacks the names of the last. */
    struct grouper matches;
    struct grouper match_paths, match_sizes; /* Parts of matches: by path, and by that and size. */
};

/* Without a name or a site to go by. */
static const char *kind_detail(const struct item *item)
{
    return item_property(item, item->role == ROLE_ALLOCATION ? GROUP_BY_HEAP : GROUP_BY_FORMAT);
}

const char *change_key(const struct change *change)
{
    const struct item *item = change_item(change);
    if (change->names)
        return change->names;
    return change->match == GROUP_BY_KIND ? kind_detail(item) : item_property(item, change->match);
}

static struct group_key key_of(const struct item *item, enum grouping match, const char *text)
{
    return (struct group_key){{match, (uintptr_t)item_kind_name(item)}, text};
}

static uint64_t count_in(const struct grouper *grouper, struct group_key key)
{
    return group_tally(grouper_find(grouper, key)).count;
}

static bool has_site(const struct side *side, const struct item *item)
{
    return side->use_sites && item->stack->site && !item->stack->says_nothing;
}

static bool *name_in_both(const struct side *side, const struct item *item)
{
    return &side->name_in_both[item - side->state->items];
}

static void count_name_and_path(struct side *side, const struct item *item)
{
    if (side->use_sites && item->name)
        grouper_add(&side->names, key_of(item, GROUP_BY_NAME, item->name), item, 0);
    if (has_site(side, item))
        grouper_add(&side->paths, key_of(item, GROUP_BY_SITE, item->stack->path), item, 0);
}

static void count_lone_paths(struct side *side)
{
    for (size_t i = 0; i < side->paths.count; i++) {
        const struct item *item = side->paths.at[i]->largest;
        if (!grouper_match(&side->other->paths, side->paths.at[i])->largest)
            grouper_add(&side->lone_paths, key_of(item, GROUP_BY_SITE, item->stack->site), item, 0);
    }
}

/* Where an object was made: its whole path. If each side has one path at a site that the other
 * lacks, the callers have been rearranged, and the site stands for both. */
static struct group_key place_of(const struct side *side, const struct item *item)
{
    const struct group_key path = key_of(item, GROUP_BY_SITE, item->stack->path);
    struct group_key site = key_of(item, GROUP_BY_SITE, item->stack->site);
    if (!side->lone_paths.count || count_in(&side->other->paths, path) ||
        count_in(&side->lone_paths, site) != 1 || count_in(&side->other->lone_paths, site) != 1)
        return path;
    site.parts[2] = true; /* Another path may be as short as the site. */
    return site;
}

static void count_place(struct side *side, const struct item *item)
{
    if (!has_site(side, item))
        return;
    *name_in_both(side, item) =
        item->name && count_in(&side->other->names, key_of(item, GROUP_BY_NAME, item->name));
    if (!*name_in_both(side, item))
        grouper_add(item->name ? &side->named_apart : &side->unnamed, place_of(side, item), item,
                    0);
}

/* A name that one side lacks is a renaming if that side has objects to spare from the same place.
 * Otherwise it is something added or removed, and its name says the most about it. */
static struct group_key match_of(const struct side *side, const struct item *item)
{
    if (has_site(side, item) && !*name_in_both(side, item)) {
        const struct group_key place = place_of(side, item);
        if (!item->name || count_in(&side->other->named_apart, place) ||
            count_in(&side->other->unnamed, place) > count_in(&side->unnamed, place))
            return place;
    }
    struct group_key key = item->name ? key_of(item, GROUP_BY_NAME, item->name)
                                      : key_of(item, GROUP_BY_KIND, kind_detail(item));
    if (!item->name && side->use_sites && item->stack->says_nothing) {
        key.size = item->bytes;
        key.usage = item_usage(item);
    }
    return key;
}

static bool sort_by_match(const struct item *item, const void *side, struct group_key *key)
{
    if (!item_is_live(item, NULL))
        return false;
    *key = match_of(side, item);
    return true;
}

/* `match` is the same group for both sides. */
static struct group_key part_key(uintptr_t match, const struct item *item, bool by_size)
{
    return (struct group_key){{match}, item->stack->path, .size = by_size ? item->bytes : 0};
}

static void count_parts(struct side *side, const struct item *item)
{
    const struct group *own = grouper_find(&side->matches, match_of(side, item));
    const struct group *other = grouper_match(&side->other->matches, own);
    if (group_tally(own).count < 2 && group_tally(other).count < 2)
        return;
    const uintptr_t match = (uintptr_t)(other->largest && side > side->other ? other : own);
    grouper_add(&side->match_paths, part_key(match, item, false), item, item->bytes);
    grouper_add(&side->match_sizes, part_key(match, item, true), item, item->bytes);
}

/* How many more bytes this side has than the other, in the item's part of a match. */
static int64_t excess(const struct side *side, uintptr_t match, const struct item *item,
                      bool by_size)
{
    const struct group_key key = part_key(match, item, by_size);
    const struct grouper *own = by_size ? &side->match_sizes : &side->match_paths;
    const struct grouper *other = by_size ? &side->other->match_sizes : &side->other->match_paths;
    return (int64_t)(group_tally(grouper_find(own, key)).bytes -
                     group_tally(grouper_find(other, key)).bytes);
}

/* The largest object of a match need not be one that changed. In its place comes one of the path,
 * and there of the size, that this side has most in excess. */
static void choose_examples(struct side *side)
{
    for (size_t i = 0; i < side->match_sizes.count; i++) {
        const uintptr_t match = group_key_part(side->match_sizes.at[i], 0);
        const struct item *item = side->match_sizes.at[i]->largest;
        struct group *own = (struct group *)grouper_find(&side->matches, match_of(side, item));
        const bool by_size =
            excess(side, match, item, false) == excess(side, match, own->largest, false);
        if (excess(side, match, item, by_size) > excess(side, match, own->largest, by_size))
            own->largest = item;
    }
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
                                  .match =
                                      (enum grouping)group_key_part(new->largest ? new : old, 0)};
    if (change_bytes(&change) || change.old.count != change.new.count) {
        changes->at[changes->count++] = change;
    } else {
        changes->unchanged.count += change.new.count;
        changes->unchanged.bytes += change.new.bytes;
    }
}

/* Pairs groups with equal keys, and borrows their items. */
static struct changes changes_between(const struct grouper *old, const struct grouper *new)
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

struct changes changes_find(const struct state *old, const struct state *new, bool use_sites)
{
    struct side sides[2] = {{old, &sides[1], use_sites}, {new, &sides[0], use_sites}};
    for (struct side *side = sides; side < sides + 2; side++)
        side->name_in_both = new_array(side->state->count, sizeof *side->name_in_both);
    visit(sides, count_name_and_path);
    count_lone_paths(&sides[0]);
    count_lone_paths(&sides[1]);
    visit(sides, count_place);
    for (struct side *side = sides; side < sides + 2; side++)
        grouper_add_state(&side->matches, side->state, sort_by_match, side);
    visit(sides, count_parts);
    choose_examples(&sides[0]);
    choose_examples(&sides[1]);

    const struct changes changes = changes_between(&sides[0].matches, &sides[1].matches);
    for (struct side *side = sides; side < sides + 2; side++) {
        free(side->name_in_both);
        grouper_clear(&side->names);
        grouper_clear(&side->paths);
        grouper_clear(&side->lone_paths);
        grouper_clear(&side->unnamed);
        grouper_clear(&side->named_apart);
        grouper_clear(&side->matches);
        grouper_clear(&side->match_paths);
        grouper_clear(&side->match_sizes);
    }
    return changes;
}

static void merge(struct change *sum, const struct change *one, const char *names)
{
    const bool is_greater = llabs(change_bytes(one)) > llabs(change_bytes(sum));
    if (is_greater || !sum->old_item)
        sum->old_item = one->old_item ? one->old_item : sum->old_item;
    if (is_greater || !sum->new_item)
        sum->new_item = one->new_item ? one->new_item : sum->new_item;
    sum->old =
        (struct trace_tally){sum->old.count + one->old.count, sum->old.bytes + one->old.bytes};
    sum->new =
        (struct trace_tally){sum->new.count + one->new.count, sum->new.bytes + one->new.bytes};
    sum->names = names;
}

struct changes changes_merge_numbered(const struct changes *changes)
{
    struct changes all = {new_array(changes->count + 1, sizeof *all.at), 0, changes->unchanged};
    struct map places = {0}; /* From a group to its change. */
    for (const struct change *one = changes->at; one < changes->at + changes->count; one++) {
        if (one->match != GROUP_BY_NAME) {
            all.at[all.count++] = *one;
            continue;
        }
        const struct item *item = change_item(one);
        const unsigned direction = (change_bytes(one) > 0) + (change_bytes(one) >= 0);
        const struct group_key key = {
            {direction, (uintptr_t)item_kind_name(item), (uintptr_t)item->stack->path},
            item->name,
            DIGITS_MASKED};
        const struct group *group = grouper_add(&all.merged, key, item, 0);
        struct change *sum = map_get(&places, (uintptr_t)group);
        if (sum) {
            merge(sum, one, group_key_text(group));
        } else {
            all.at[all.count] = *one;
            map_put(&places, (uintptr_t)group, &all.at[all.count++]);
        }
    }
    map_clear(&places, NULL);
    qsort(all.at, all.count, sizeof *all.at, compare_changes);
    return all;
}

void changes_free(struct changes *changes)
{
    free(changes->at);
    grouper_clear(&changes->merged);
}
