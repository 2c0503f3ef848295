#include "analysis/model/changes.h"

#include <string.h>

#include "analysis/model/describe.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/memory.h"

#define MOST_STACK_PAIRS 10000 /* That are compared to find a new line. */

/* What one of two states has. A path is all the function names of a stack. */
struct side {
    const struct state *state;
    const struct side *other;
    bool use_sites;
    struct tree names, paths;
    struct tree lone_paths; /* By site: the paths that the other side lacks. */
    struct tree unnamed;    /* By place. */
    struct tree kept_names; /* By place: the objects whose names the other side has too. */
    struct tree lone_names; /* By place: the objects whose names the other side lacks. */
    struct tree matches;    /* By match, then by path, then by size, then by stack. */
};

struct example {
    const struct lifetime *row;
    const struct symbol_frame *line; /* The frame that only this side has, if one stands out. */
};

const char *change_key(const struct change *change)
{
    const struct lifetime *row = change_example(change);
    if (change->names)
        return change->names;
    return change->match == GROUP_BY_KIND ? kind_detail(row) : grouping_label(row, change->match);
}

/* The keys of two captures are compared, so texts stand in them by their letters. */
static struct group_key key_of(const struct lifetime *row, enum grouping match, const char *text)
{
    return (struct group_key){{match, (uintptr_t)lifetime_kind_name(row)}, text};
}

static struct group_key name_key(const struct lifetime *row, const void *side)
{
    return key_of(row, GROUP_BY_NAME, lifetime_name(row));
}

static struct group_key path_key(const struct lifetime *row, const void *side)
{
    return key_of(row, GROUP_BY_SITE, row->stack->path);
}

static struct group_key site_key(const struct lifetime *row, const void *side)
{
    return key_of(row, GROUP_BY_SITE, row->stack->site);
}

static struct group_key stack_key(const struct lifetime *row, const void *side)
{
    return (struct group_key){{(uintptr_t)row->stack->identity}};
}

static uint64_t count_in(const struct tree *tree, struct group_key key)
{
    return group_tally(tree_find(tree, &tree->root, key)).count;
}

/* Where an object was made: its whole path. If each side has one path at a site that the other
 * lacks, the callers have been rearranged, and the site stands for both. */
static struct group_key maker_key(const struct lifetime *row, const void *data)
{
    const struct side *side = data;
    const struct group_key path = path_key(row, side);
    struct group_key site = site_key(row, side);
    if (!side->lone_paths.root.count || count_in(&side->other->paths, path) ||
        count_in(&side->lone_paths, site) != 1 || count_in(&side->other->lone_paths, site) != 1)
        return path;
    site.parts[2] = true; /* Another path may be as short as the site. */
    return site;
}

/* The stack of such a block is that of whichever resource happened to need a new one. */
static bool is_shared_block(const struct side *side, const struct lifetime *row)
{
    if (row->role != ROLE_ALLOCATION || lifetime_name(row))
        return false;
    const struct layout *layout = state_layout(side->state, row->id);
    return layout->count > 1 || (layout->count && layout->at->size < row->bytes / 2);
}

static bool has_site(const struct side *side, const struct lifetime *row)
{
    return side->use_sites && symbol_stack_has_site(row->stack) && !is_shared_block(side, row);
}

/* Whether only its place can match it with an object of the other side. */
static bool needs_maker(const struct side *side, const struct lifetime *row)
{
    return has_site(side, row) &&
           !(lifetime_name(row) && count_in(&side->other->names, name_key(row, side)));
}

static bool is_asset(const struct lifetime *row)
{
    return lifetime_name(row) && strpbrk(lifetime_name(row), PATH_SEPARATORS);
}

/* Whether the names that each side alone has at a place may be of the same objects. One loader
 * makes many unrelated things, so where other names have stayed, only a single pair can be. */
static bool may_be_renamed(const struct side *side, struct group_key place)
{
    const uint64_t own = count_in(&side->lone_names, place);
    const uint64_t others = count_in(&side->other->lone_names, place);
    const bool some_stayed =
        count_in(&side->kept_names, place) || count_in(&side->other->kept_names, place);
    return others && (!some_stayed || (own == 1 && others == 1));
}

/* A name that one side lacks is a renaming if that side has objects to spare from the same place.
 * Otherwise it is something added or removed, and its name says the most about it. A name that is a
 * file's path is never a renaming, as another file is another asset. */
static struct group_key match_key(const struct lifetime *row, const void *data)
{
    const struct side *side = data;
    if (needs_maker(side, row)) {
        const struct group_key place = maker_key(row, side);
        if (!lifetime_name(row) || (!is_asset(row) && may_be_renamed(side, place)) ||
            count_in(&side->other->unnamed, place) > count_in(&side->unnamed, place))
            return place;
    }
    if (lifetime_name(row))
        return name_key(row, side);

    struct group_key key = key_of(row, GROUP_BY_KIND, kind_detail(row));
    if (side->use_sites && row->stack->says_nothing) {
        key.parts[3] = row->bytes;
        key.parts[4] = lifetime_usage(row);
    }
    return key;
}

static void count_names_and_paths(struct side *side)
{
    state_foreach (row, side->state) {
        if (row->role != ROLE_OTHER && side->use_sites && lifetime_name(row))
            tree_add(&side->names, row, 0);
        if (row->role != ROLE_OTHER && has_site(side, row))
            tree_add(&side->paths, row, 0);
    }
}

static void count_lone_paths(struct side *side)
{
    const struct tree *others = &side->other->paths;
    for (size_t i = 0; i < side->paths.root.count; i++) {
        const struct group *path = side->paths.root.children[i];
        if (!tree_match(others, &others->root, path)->largest)
            tree_add(&side->lone_paths, path->largest, 0);
    }
}

static void count_places(struct side *side)
{
    state_foreach (row, side->state) {
        if (row->role == ROLE_OTHER || !has_site(side, row) || is_asset(row))
            continue;
        if (!lifetime_name(row))
            tree_add(&side->unnamed, row, 0);
        else
            tree_add(needs_maker(side, row) ? &side->lone_names : &side->kept_names, row, 0);
    }
}

static void count_matches(struct side *side)
{
    tree_add_state(&side->matches, side->state, is_allocation_or_resource, NULL);
}

static int64_t excess(const struct group *own, const struct group *other)
{
    return (int64_t)(group_tally(own).bytes - group_tally(other).bytes);
}

/* How many frames of a stack, from its site outwards, have the lines of some stack of `others`. */
static size_t known_frames(const struct symbol_stack *stack, const struct group *others)
{
    size_t most = 0;
    for (size_t i = 0; i < others->count; i++) {
        const struct symbol_stack *other = others->children[i]->largest->stack;
        size_t same = 0;
        while (stack->site_frame + same < stack->count && other->site_frame + same < other->count &&
               stack->frames[stack->site_frame + same].line ==
                   other->frames[other->site_frame + same].line)
            same++;
        most = larger(same, most);
    }
    return most;
}

/* Of objects alike that one function makes on several lines, the one whose stack parts soonest from
 * those of the other side. A new line also moves those below it, but they are further out. If an
 * edit has moved every line, none stands out. */
static struct example choose_line(const struct group *own, const struct group *others)
{
    struct example example = {own->largest};
    size_t fewest = SIZE_MAX;
    if (own->count < 2 || !others->count || own->count * others->count > MOST_STACK_PAIRS)
        return example;
    for (size_t i = 0; i < own->count; i++) {
        const struct lifetime *row = own->children[i]->largest;
        const size_t known = known_frames(row->stack, others);
        const size_t frame = row->stack->site_frame + known;
        if (known == fewest)
            example = (struct example){own->largest};
        if (known < fewest && frame < row->stack->count)
            example = (struct example){row, &row->stack->frames[frame]};
        fewest = smaller(known, fewest);
    }
    return example;
}

/* The largest object of a match need not be one that changed. So this is one of the path, and there
 * of the size, that this side has most in excess. `counterpart` is the other side's match. */
static struct example choose_example(const struct side *side, const struct group *match,
                                     const struct group *counterpart)
{
    const struct tree *others = &side->other->matches;
    const struct group *best = NULL, *other_best = NULL;
    int64_t best_of_path = 0, best_of_size = 0;
    for (size_t i = 0; i < match->count; i++) {
        const struct group *path = match->children[i];
        const struct group *other_path = tree_match(others, counterpart, path);
        const int64_t of_path = excess(path, other_path);
        for (size_t j = 0; j < path->count; j++) {
            const struct group *size = path->children[j];
            const int64_t of_size = excess(size, tree_match(others, other_path, size));
            bool is_better = !best || lifetime_goes_before(size->largest, best->largest);
            if (best && of_path != best_of_path)
                is_better = of_path > best_of_path;
            else if (best && of_size != best_of_size)
                is_better = of_size > best_of_size;
            if (is_better) {
                best = size;
                other_best = tree_match(others, other_path, size);
                best_of_path = of_path;
                best_of_size = of_size;
            }
        }
    }
    return best ? choose_line(best, other_best) : (struct example){0};
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    if (change_bytes(a) != change_bytes(b))
        return GREATER_FIRST(change_bytes(a), change_bytes(b));
    if (!a->new_example != !b->new_example)
        return a->new_example ? -1 : 1;
    return GREATER_FIRST(change_example(b)->id, change_example(a)->id);
}

static void add_change(struct changes *changes, const struct side *old_side,
                       const struct group *old, const struct group *new)
{
    const struct side *new_side = old_side->other;
    struct change change = {group_tally(old), group_tally(new)};
    if (!change_bytes(&change) && change.old.count == change.new.count) {
        changes->unchanged.count += change.new.count;
        changes->unchanged.bytes += change.new.bytes;
        return;
    }
    const struct example example = choose_example(new_side, new, old);
    change.old_example = choose_example(old_side, old, new).row;
    change.new_example = example.row;
    change.new_line = example.line && example.line->line ? example.line : NULL;
    const struct group_key key =
        new->largest ? match_key(new->largest, new_side) : match_key(old->largest, old_side);
    change.match = (enum grouping)key.parts[0];
    *APPEND(changes->at, changes->count) = change;
}

static void sort_changes(struct changes *changes)
{
    if (changes->count)
        qsort(changes->at, changes->count, sizeof *changes->at, compare_changes);
}

static struct changes subtract(const struct side *old_side)
{
    const struct tree *old = &old_side->matches, *new = &old_side->other->matches;
    struct changes changes = {0};
    for (size_t i = 0; i < new->root.count; i++) {
        const struct group *now = new->root.children[i];
        add_change(&changes, old_side, tree_match(old, &old->root, now), now);
    }
    for (size_t i = 0; i < old->root.count; i++) {
        const struct group *before = old->root.children[i];
        const struct group *now = tree_match(new, &new->root, before);
        if (!now->largest)
            add_change(&changes, old_side, before, now);
    }
    sort_changes(&changes);
    return changes;
}

static void open_side(struct side *side, const struct state *state, const struct side *other,
                      bool use_sites)
{
    *side = (struct side){
        .state = state,
        .other = other,
        .use_sites = use_sites,
        .names = {{name_key}},
        .paths = {{path_key}},
        .lone_paths = {{site_key}},
        .unnamed = {{maker_key}, side},
        .kept_names = {{maker_key}, side},
        .lone_names = {{maker_key}, side},
        .matches = {{match_key, path_key, key_by_size, stack_key}, side},
    };
}

static void close_side(struct side *side)
{
    tree_clear(&side->names);
    tree_clear(&side->paths);
    tree_clear(&side->lone_paths);
    tree_clear(&side->unnamed);
    tree_clear(&side->kept_names);
    tree_clear(&side->lone_names);
    tree_clear(&side->matches);
}

struct changes changes_find(const struct state *old, const struct state *new, bool use_sites)
{
    /* Each step needs the one before it to be done on both sides. */
    static void (*const steps[])(struct side *) = {count_names_and_paths, count_lone_paths,
                                                   count_places, count_matches};
    struct side old_side, new_side;
    open_side(&old_side, old, &new_side, use_sites);
    open_side(&new_side, new, &old_side, use_sites);
    for (size_t i = 0; i < LENGTH(steps); i++) {
        steps[i](&old_side);
        steps[i](&new_side);
    }
    const struct changes changes = subtract(&old_side);
    close_side(&old_side);
    close_side(&new_side);
    return changes;
}

static void merge(struct change *sum, const struct change *one)
{
    const bool is_greater = llabs(change_bytes(one)) > llabs(change_bytes(sum));
    if (one->old_example && (is_greater || !sum->old_example))
        sum->old_example = one->old_example;
    if (one->new_example && (is_greater || !sum->new_example))
        sum->new_example = one->new_example;
    sum->old.count += one->old.count;
    sum->old.bytes += one->old.bytes;
    sum->new.count += one->new.count;
    sum->new.bytes += one->new.bytes;
    if (!sum->names)
        sum->names = mask_numbers(change_example(one)->name);
}

/* Its data is the change that the row is the example of. */
static struct group_key merge_key(const struct lifetime *row, const void *change)
{
    struct group_key key = key_by_similar_name(row, NULL);
    key.parts[0] = (change_bytes(change) > 0) - (change_bytes(change) < 0);
    key.parts[1] = (uintptr_t)lifetime_kind_name(row);
    key.parts[2] = (uintptr_t)row->stack->path;
    return key;
}

struct changes changes_merge_similar(const struct changes *changes)
{
    struct changes all = {new_array(changes->count + 1, sizeof *all.at), 0, changes->unchanged};
    struct tree similar = {{merge_key}}; /* A group's value is its change. */
    for (const struct change *one = changes->at; one < changes->at + changes->count; one++) {
        similar.data = one;
        struct group *group =
            one->match == GROUP_BY_NAME ? tree_add(&similar, change_example(one), 0) : NULL;
        if (group && group->value) {
            merge(group->value, one);
            continue;
        }
        if (group)
            group->value = &all.at[all.count];
        all.at[all.count++] = *one;
    }
    tree_clear(&similar);
    sort_changes(&all);
    return all;
}

void changes_free(struct changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        free(changes->at[i].names);
    free(changes->at);
}
