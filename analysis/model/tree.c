#include "analysis/model/tree.h"

#include "analysis/model/contents.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"

/* A group's parent and key, as the bytes that are interned. */
struct flat_key {
    const struct group *parent;
    uint64_t parts[KEY_PARTS];
    char text[TRACE_MAX_TAIL + 1];
};

static const struct group no_group;

/* Returns the size. */
static size_t flatten(struct flat_key *flat, const struct group *parent,
                      const struct group_key *key)
{
    memset(flat, 0, offsetof(struct flat_key, text));
    flat->parent = parent;
    memcpy(flat->parts, key->parts, sizeof flat->parts);
    return offsetof(struct flat_key, text) + key_copy_text(key, flat->text, sizeof flat->text);
}

static bool has_key(const struct group *group, const struct group_key *key)
{
    const struct flat_key *own = (const struct flat_key *)group->key;
    const size_t own_length = intern_size(group->key) - offsetof(struct flat_key, text);
    for (size_t i = 0; i < KEY_PARTS; i++) {
        if (own->parts[i] != key->parts[i])
            return false;
    }
    if (!key->text)
        return !own_length;
    char text[sizeof own->text];
    return key_copy_text(key, text, sizeof text) == own_length &&
           memcmp(text, own->text, own_length) == 0;
}

static struct group *child_for(struct tree *tree, struct group *parent, const struct group_key *key)
{
    if (parent->latest && has_key(parent->latest, key)) /* Neighbouring rows are often alike. */
        return parent->latest;

    struct flat_key flat;
    const size_t size = flatten(&flat, parent, key);
    const char *stored = intern(&tree->groups, &flat, size, sizeof *parent);
    struct group *group = intern_value(stored);
    if (!group->key)
        *APPEND(parent->children, parent->count) = group;
    group->key = stored;
    return parent->latest = group;
}

static void free_copy(const struct lifetime *copy)
{
    if (copy)
        lifetime_release((struct lifetime *)copy);
    free((struct lifetime *)copy);
}

static void offer_example(const struct tree *tree, struct group *group, const struct lifetime *row)
{
    if (group->largest && !lifetime_goes_before(row, group->largest))
        return;
    if (tree->copies_rows) {
        struct lifetime *copy = new_array(1, sizeof *copy);
        *copy = lifetime_copy(row);
        free_copy(group->largest);
        row = copy;
    }
    group->largest = row;
}

static bool names_differ(const struct lifetime *a, const struct lifetime *b)
{
    return a->name != b->name && (!a->name || !b->name || strcmp(a->name, b->name) != 0);
}

/* Adds `tally` to each group of the row, less the `shared` bytes that another row owns. */
static struct group *add(struct tree *tree, const struct lifetime *row, struct trace_tally tally,
                         uint64_t shared)
{
    struct group *group = &tree->root;
    for (size_t level = 0;; level++) {
        struct trace_tally *sum =
            row->role == ROLE_ALLOCATION ? &group->allocations : &group->resources;
        sum->count += tally.count;
        sum->bytes += tally.bytes - shared;
        group->shared += shared;
        if (level == TREE_DEPTH || !tree->keys[level])
            return group;

        const struct group_key key = tree->keys[level](row, tree->data);
        group = child_for(tree, group, &key);
        if (key.ignores_numbers && group->largest)
            group->names_differ |= names_differ(row, group->largest);
        offer_example(tree, group, row);
        if (tree->lists_ids)
            id_list_add(&group->ids, row->id);
    }
}

struct group *tree_add(struct tree *tree, const struct lifetime *row, uint64_t bytes)
{
    return add(tree, row, (struct trace_tally){row->count, bytes}, 0);
}

struct group *tree_add_tally(struct tree *tree, const struct lifetime *example,
                             struct trace_tally tally)
{
    return add(tree, example, tally, 0);
}

struct group *tree_last(const struct tree *tree, size_t level)
{
    struct group *group = tree->root.latest;
    while (level--)
        group = group->latest;
    return group;
}

void *group_value(struct group *group, size_t size)
{
    if (!group->value)
        group->value = new_array(1, size);
    return group->value;
}

static void add_placed(struct tree *tree, const struct layout *layout, row_filter *filter,
                       const void *data)
{
    uint64_t reached = 0;
    for (const struct placement *at = layout->at; at < layout->at + layout->count; at++) {
        const struct lifetime *row = at->resource;
        if (!filter(row, data))
            continue;
        const uint64_t shared = take_shared(
            covered_span(at->offset, at->size, layout->memory->as.created.size), &reached);

        /* A resource with ranges has been added whole already. */
        if (row->placed)
            add(tree, row, (struct trace_tally){row->count, row->bytes}, shared);
        else if (shared)
            add(tree, row, (struct trace_tally){0}, shared);
    }
}

static void add_allocation(struct tree *tree, const struct layout *layout, struct map *counted)
{
    const bool is_imported = layout_is_imported(layout);
    uint64_t reached = 0, rest = layout->occupancy.size;
    for (size_t i = 0; i < layout->count && !is_imported; i++) {
        const struct placement *at = &layout->at[i];
        const struct lifetime *row = at->resource;
        const struct span span = covered_span(at->offset, at->size, layout->memory->bytes);
        const uint64_t shared = take_shared(span, &reached);
        const bool is_new = row->placed || !map_get(counted, row->id);
        if (!row->placed)
            map_put(counted, row->id, (void *)row);
        add(tree, row, (struct trace_tally){is_new, span.end - span.start}, shared);
        rest -= span.end - span.start - shared;
    }
    if (rest || is_imported)
        tree_add(tree, layout->memory, rest);
}

void tree_add_allocated(struct tree *tree, const struct state *state)
{
    struct map counted = {0}; /* The resources with ranges. */
    state_foreach_layout (layout, state) {
        if (layout->memory->role == ROLE_ALLOCATION)
            add_allocation(tree, layout, &counted);
    }
    map_clear(&counted, NULL);
}

void tree_add_state(struct tree *tree, const struct state *state, row_filter *filter,
                    const void *data)
{
    state_foreach (row, state) {
        if (!row->placed && filter(row, data))
            tree_add(tree, row, row->bytes);
    }
    state_foreach_layout (layout, state)
        add_placed(tree, layout, filter, data);
}

static const struct group *find_flat(const struct tree *tree, const struct flat_key *flat,
                                     size_t size)
{
    const char *stored = intern_find(&tree->groups, flat, size);
    return stored ? intern_value(stored) : &no_group;
}

const struct group *tree_find(const struct tree *tree, const struct group *parent,
                              struct group_key key)
{
    struct flat_key flat;
    const size_t size = flatten(&flat, parent, &key);
    return find_flat(tree, &flat, size);
}

const struct group *tree_match(const struct tree *tree, const struct group *parent,
                               const struct group *other)
{
    struct flat_key flat;
    const size_t size = intern_size(other->key);
    memcpy(&flat, other->key, size);
    flat.parent = parent;
    return find_flat(tree, &flat, size);
}

static void free_group(const struct tree *tree, struct group *group)
{
    for (size_t i = 0; i < group->count; i++)
        free_group(tree, group->children[i]);
    free(group->children);
    free(group->ids.at);
    if (group->value && tree->free_value)
        tree->free_value(group->value);
    if (tree->copies_rows)
        free_copy(group->largest);
}

void tree_clear(struct tree *tree)
{
    free_group(tree, &tree->root);
    intern_clear(&tree->groups);
    tree->root = no_group;
}

/* ---- The first groups of one level ---------------------------------------------------------- */

static int compare_bytes(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    const uint64_t a_bytes = group_tally(a).bytes, b_bytes = group_tally(b).bytes;
    return a_bytes != b_bytes ? GREATER_FIRST(a_bytes, b_bytes)
                              : GREATER_FIRST(b->largest->id, a->largest->id);
}

static int compare_counts(const void *first, const void *second)
{
    const uint64_t a = group_tally(first).count, b = group_tally(second).count;
    return a != b ? GREATER_FIRST(a, b) : compare_bytes(first, second);
}

static void subtract(struct trace_tally *sum, struct trace_tally part)
{
    sum->count -= part.count;
    sum->bytes -= part.bytes;
}

static void add_slack(struct tree *tree, const struct state *state, row_filter *filter,
                      const void *data)
{
    state_foreach_layout (layout, state) {
        const uint64_t slack = occupancy_slack(&layout->occupancy);
        if (slack && filter(layout->memory, data))
            tree_add(tree, layout->memory, slack);
    }
}

struct groups groups_of_tree(const struct tree *tree, enum group_order order, size_t limit)
{
    struct groups groups = {
        .at = new_array(tree->root.count + 1, sizeof *groups.at),
        .rest = {tree->root.allocations, tree->root.resources},
        .order = order,
    };
    for (size_t i = 0; i < tree->root.count; i++)
        groups.at[i] = *tree->root.children[i];
    groups.count = rank_first(groups.at, tree->root.count, sizeof *groups.at, limit,
                              order == MOST_OBJECTS ? compare_counts : compare_bytes);
    groups.omitted = tree->root.count - groups.count;
    for (size_t i = 0; i < groups.count; i++) {
        subtract(&groups.rest.allocations, groups.at[i].allocations);
        subtract(&groups.rest.resources, groups.at[i].resources);
    }
    return groups;
}

/* Moves their ids behind the groups, so that they outlive the tree and are freed with them. */
static void keep_ids(struct groups *groups)
{
    size_t count = 0;
    for (size_t i = 0; i < groups->count; i++)
        count += groups->at[i].ids.count;
    groups->at = must(
        realloc(groups->at, (groups->count + 1) * sizeof *groups->at + count * sizeof(uint64_t)));
    uint64_t *ids = (uint64_t *)(groups->at + groups->count);
    for (struct group *group = groups->at; group < groups->at + groups->count; group++) {
        group->ids.at = memcpy(ids, group->ids.at, group->ids.count * sizeof *ids);
        ids += group->ids.count;
    }
}

struct groups groups_find(const struct state *state, row_filter *filter, const void *data,
                          key_function *key, enum group_order order, size_t limit)
{
    struct tree tree = {{key}, .lists_ids = true};
    if (order == MOST_SLACK)
        add_slack(&tree, state, filter, data);
    else
        tree_add_state(&tree, state, filter, data);
    struct groups groups = groups_of_tree(&tree, order, limit);
    groups.state = state;
    keep_ids(&groups);
    tree_clear(&tree);
    return groups;
}
