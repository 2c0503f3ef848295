#include "analysis/model/breakdown.h"

#include "analysis/model/describe.h"
#include "analysis/model/tree.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"
#include "base/text/slice.h"

#define FEW_OBJECTS 4

/* Each key but `name` is one level of the aggregator's tree. That one is two, and idle resources
 * are set apart on a last one. */
enum level {
    LEVEL_FOLDER = BREAKDOWN_KEY_COUNT,
    LEVEL_IDLENESS,
};

_Static_assert(LEVEL_IDLENESS < TREE_DEPTH, "the aggregator has room for every level");

/* One moment, as it is added. */
struct adding {
    struct breakdown *breakdown;
    const struct state *state;
    size_t side;
    bool without_sites;
    uint64_t idle_steps;
    int levels[TREE_DEPTH]; /* enum breakdown_key or enum level */
    size_t level_count;
};

bool breakdown_keys_parse(struct breakdown_keys *keys, const char *text)
{
#define X(constant, name) #name,
    static const char *const names[] = {BREAKDOWN_KEYS(X)};
#undef X
    unsigned seen = 0;
    *keys = (struct breakdown_keys){0};
    for (struct slice rest = slice_of(text); rest.at < rest.end;) {
        const struct slice word = slice_trim(slice_split(&rest, ","));
        size_t key = 0;
        while (key < LENGTH(names) && !slice_is(word, names[key]))
            key++;
        if (key == LENGTH(names) || seen & 1u << key)
            return false;
        seen |= 1u << key;
        keys->at[keys->count++] = key;
    }
    return keys->count;
}

/* ---- Keys ----------------------------------------------------------------------------------- */

static const char *source_file(const struct lifetime *row)
{
    const struct symbol_frame *frame = symbol_stack_site_frame(row->stack);
    return frame ? frame->file : NULL;
}

static bool has_site(const struct lifetime *row, const struct adding *adding)
{
    return !adding->without_sites && symbol_stack_has_site(row->stack);
}

static enum category category_in(const struct adding *adding, const struct lifetime *row)
{
    return adding->state ? category_of(row, adding->state)
                         : ((const struct breakdown_example *)row)->category;
}

static struct group_key category_key(const struct lifetime *row, const void *adding)
{
    return (struct group_key){{category_in(adding, row)}};
}

/* What is left of an allocation belongs to no resource. Least of all to the one that happened to
 * need a new block, whose stack the allocation has. So only its category and heap tell it apart. */
static struct group_key key_unless_memory(const struct lifetime *row, const void *adding,
                                          struct group_key key)
{
    if (!lifetime_is_memory(row))
        return key;
    key = category_key(row, adding);
    key.parts[KEY_PARTS - 1] = UINT64_MAX;
    return key;
}

/* The site is the folder of what has no name. */
static struct group_key folder_key(const struct lifetime *row, const void *adding)
{
    const char *name = lifetime_name(row);
    const size_t length = path_folder_length(name);
    if (!name && has_site(row, adding))
        return key_unless_memory(row, adding, key_by_site(row, NULL));
    return key_unless_memory(row, adding,
                             (struct group_key){.text = length ? name : NULL, .length = length});
}

static struct group_key name_key(const struct lifetime *row, const void *adding)
{
    if (lifetime_name(row))
        return key_by_similar_name(row, NULL);
    return key_unless_memory(
        row, adding,
        (struct group_key){{(uintptr_t)lifetime_kind_name(row), (uintptr_t)lifetime_format(row),
                            row->bytes, lifetime_usage(row)}});
}

static struct group_key site_key(const struct lifetime *row, const void *adding)
{
    return key_unless_memory(row, adding, key_by_site(row, NULL));
}

static struct group_key source_key(const struct lifetime *row, const void *adding)
{
    return key_unless_memory(row, adding, (struct group_key){.text = source_file(row)});
}

static struct group_key format_key(const struct lifetime *row, const void *adding)
{
    return key_unless_memory(row, adding, key_by_format(row, NULL));
}

/* A program that never presents counts its steps in submits. */
static uint64_t step_of(const struct state *state, struct trace_work work)
{
    return state->place.frame ? work.place.frame : work.submit;
}

/* The step after the last one that touched a row whose use is known; or 0. */
static uint64_t idle_since(const struct lifetime *row, const struct state *state)
{
    return lifetime_use_state(row) == USE_NOT_YET ? 0
                                                  : step_of(state, state_last_use(state, row)) + 1;
}

uint64_t lifetime_idle_after(const struct lifetime *row, bool by_submits, uint64_t idle_steps)
{
    const enum use_state use = lifetime_use_state(row);
    if (use == USE_IDLE)
        return (by_submits ? row->use->seen.last_submit : row->use->seen.last.frame) + 1 +
               idle_steps;
    if (use != USE_NOT_YET)
        return 0;
    const uint64_t born = by_submits ? row->use->born_submit : row->frame;
    return (born == UINT64_MAX ? 0 : born) + idle_steps;
}

static bool is_idle(const struct lifetime *row, const struct adding *adding)
{
    if (!adding->idle_steps)
        return false;
    const struct state *state = adding->state;
    const uint64_t after = lifetime_idle_after(row, !state->place.frame, adding->idle_steps);
    return after && step_of(state, state->latest_work) > after;
}

static struct group_key idleness_key(const struct lifetime *row, const void *data)
{
    const struct adding *adding = data;
    return (struct group_key){{is_idle(row, adding) ? 1 + idle_since(row, adding->state) : 0}};
}

static key_function *const level_keys[] = {
    [BREAK_BY_CATEGORY] = category_key, [BREAK_BY_NAME] = name_key,
    [BREAK_BY_SITE] = site_key,         [BREAK_BY_SOURCE] = source_key,
    [BREAK_BY_HEAP] = key_by_heap,      [BREAK_BY_FORMAT] = format_key,
    [LEVEL_FOLDER] = folder_key,        [LEVEL_IDLENESS] = idleness_key,
};

/* ---- From groups to branches ---------------------------------------------------------------- */

/* Branches of the two moments are one if their parents are, and their keys are the same text. */
static struct branch *branch_for(struct adding *adding, struct branch *parent, struct slice key)
{
    const size_t size = sizeof parent + slice_length(key);
    char *bytes = new_array(size, 1);
    memcpy(mempcpy(bytes, &parent, sizeof parent), key.at, slice_length(key));
    struct branch *branch = intern_entry(&adding->breakdown->branches, bytes, size, sizeof *branch);
    free(bytes);
    if (!branch->label) {
        branch->label = must(strndup(key.at, slice_length(key)));
        *APPEND(parent->children, parent->count) = branch;
    }
    return branch;
}

static void add_group(struct adding *adding, struct branch *branch, const struct group *group)
{
    struct trace_tally *tally = &branch->sides[adding->side];
    const bool is_first = !adding->side || !branch->sides[0].count;
    tally->count += group->resources.count + group->allocations.count;
    tally->bytes += group->resources.bytes + group->allocations.bytes;
    if (group->largest && is_first &&
        (!branch->example || lifetime_goes_before(group->largest, branch->example)))
        branch->example = group->largest;
}

static struct branch *descend(struct adding *adding, struct branch *parent,
                              const struct group *group, struct slice key)
{
    struct branch *branch = branch_for(adding, parent, key);
    add_group(adding, branch, group);
    return branch;
}

/* A branch for each part of a path. Each keeps its separator, and so does not mix with a name. */
static struct branch *descend_path(struct adding *adding, struct branch *branch,
                                   const struct group *group, struct slice path)
{
    for (struct slice part = {path.at, path.at}; part.at < path.end; part.at = part.end) {
        while (part.end < path.end && !strchr(PATH_SEPARATORS, *part.end))
            part.end++;
        while (part.end < path.end && strchr(PATH_SEPARATORS, *part.end))
            part.end++;
        branch = descend(adding, branch, group, part);
    }
    return branch;
}

static struct branch *descend_site(struct adding *adding, struct branch *parent,
                                   const struct group *group)
{
    const char *path = group->largest->stack->path;
    struct branch *branch = descend(adding, parent, group, slice_of(path ? path : "(no stack)"));
    branch->is_site = path != NULL;
    return branch;
}

/* Similar names of the two moments meet under their mask, though each may have only one. */
static struct branch *descend_name(struct adding *adding, struct branch *parent,
                                   const struct group *group, const char *name)
{
    char *masked = mask_numbers(name);
    struct branch *branch = descend(adding, parent, group, slice_of(masked));
    const bool is_new = !branch->is_leaf_of_names;
    const bool is_one_name = !group->names_differ && (is_new || strcmp(branch->label, name) == 0);
    free(branch->label);
    branch->label = new_text("%s", is_one_name ? name : masked);
    branch->is_leaf_of_names = true;
    free(masked);
    return branch;
}

static struct branch *descend_unnamed(struct adding *adding, struct branch *parent,
                                      const struct group *group)
{
    const struct lifetime *row = group->largest;
    const char *format = lifetime_format(row);
    const struct phrase details = format ? phrase("%s", format) : lifetime_describe(row);
    const struct phrase label =
        phrase("%s%s of %s%s%s", parent->is_site ? "" : "unnamed ", lifetime_kind_name(row),
               show_bytes(row->bytes).text, details.text[0] ? ", " : "", details.text);
    struct branch *branch = descend(adding, parent, group, slice_of(label.text));
    branch->is_description = true;
    return branch;
}

/* The branch that stands for a group on one level, which may be `parent` itself. `has_category` is
 * set once the category of memory has been named, as the first key that it has nothing for does. */
static struct branch *descend_level(struct adding *adding, struct branch *parent,
                                    const struct group *group, int level, bool *has_category)
{
    const struct lifetime *row = group->largest;
    const char *name = lifetime_name(row), *file = source_file(row), *format = lifetime_format(row);
    if (level == BREAK_BY_HEAP)
        return descend(adding, parent, group, slice_of(heap_word(row->heap)));
    if (level == BREAK_BY_CATEGORY || lifetime_is_memory(row)) {
        if (!*has_category)
            parent =
                descend(adding, parent, group, slice_of(category_name(category_in(adding, row))));
        *has_category = true;
        return level == BREAK_BY_NAME && name ? descend_name(adding, parent, group, name) : parent;
    }

    switch (level) {
    case LEVEL_FOLDER:
        if (name)
            return descend_path(adding, parent, group,
                                (struct slice){name, name + path_folder_length(name)});
        return has_site(row, adding) ? descend_site(adding, parent, group) : parent;
    case BREAK_BY_NAME:
        return name ? descend_name(adding, parent, group, name + path_folder_length(name))
                    : descend_unnamed(adding, parent, group);
    case BREAK_BY_SITE:
        return descend_site(adding, parent, group);
    case BREAK_BY_SOURCE:
        return descend_path(adding, parent, group, slice_of(file ? file : "(no source file)"));
    default:
        return descend(adding, parent, group, slice_of(format ? format : "(no format)"));
    }
}

static void add_idle(struct idle *sum, struct idle more)
{
    sum->bytes += more.bytes;
    if (more.bytes && more.since > sum->since)
        sum->since = more.since;
}

static void add_children(struct adding *adding, struct branch *branch, const struct group *group,
                         size_t depth, bool has_category)
{
    const int level = adding->levels[depth];
    for (size_t i = 0; i < group->count; i++) {
        struct group *child = group->children[i];
        bool named = has_category;
        if (level != LEVEL_IDLENESS) {
            struct branch *below = descend_level(adding, branch, child, level, &named);
            add_children(adding, below, child, depth + 1, named);
        } else if (!adding->state) { /* The rows are examples, which ask for their branches. */
            child->value = branch;
        } else if (is_idle(child->largest, adding)) {
            add_idle(&branch->idle, (struct idle){child->resources.bytes,
                                                  idle_since(child->largest, adding->state)});
        }
    }
}

static void add_state(struct adding *adding)
{
    struct tree allocated = {.data = adding}, beside = {.data = adding};
    for (size_t i = 0; i < adding->level_count; i++)
        allocated.keys[i] = beside.keys[i] = level_keys[adding->levels[i]];
    tree_add_allocated(&allocated, adding->state);
    state_foreach_layout (layout, adding->state) {
        if (layout->memory->role != ROLE_ALLOCATION)
            tree_add(&beside, layout->memory, layout->memory->bytes);
    }

    add_group(adding, &adding->breakdown->allocated, &allocated.root);
    add_children(adding, &adding->breakdown->allocated, &allocated.root, 0, false);
    add_group(adding, &adding->breakdown->beside, &beside.root);
    add_children(adding, &adding->breakdown->beside, &beside.root, 0, false);
    tree_clear(&allocated);
    tree_clear(&beside);
}

/* ---- Finishing ------------------------------------------------------------------------------ */

static int compare_branches(const void *first, const void *second)
{
    const struct branch *a = *(struct branch *const *)first, *b = *(struct branch *const *)second;
    for (size_t side = 0; side < 2; side++) {
        if (a->sides[side].bytes != b->sides[side].bytes)
            return GREATER_FIRST(a->sides[side].bytes, b->sides[side].bytes);
    }
    return strcmp(a->label, b->label);
}

/* Objects that end at a branch which also has children, such as the unnamed blocks among the named
 * ones of slack, get a child of their own. */
static void add_remainder(struct adding *adding, struct branch *branch)
{
    struct trace_tally rest[2] = {branch->sides[0], branch->sides[1]};
    for (size_t i = 0; i < branch->count; i++) {
        for (size_t side = 0; side < 2; side++) {
            rest[side].count -= branch->children[i]->sides[side].count;
            rest[side].bytes -= branch->children[i]->sides[side].bytes;
        }
    }
    if (branch->count && (rest[0].count || rest[1].count))
        memcpy(branch_for(adding, branch, slice_of("(unnamed)"))->sides, rest, sizeof rest);
}

static void free_branch(struct branch *branch)
{
    for (size_t i = 0; i < branch->count; i++)
        free_branch(branch->children[i]);
    free(branch->children);
    free(branch->label);
}

static void finish_branch(struct adding *adding, struct branch *branch)
{
    add_remainder(adding, branch);
    for (size_t i = 0; i < branch->count; i++) {
        finish_branch(adding, branch->children[i]);
        add_idle(&branch->idle, branch->children[i]->idle);
    }

    /* Descriptions tell a few objects of a site apart. Of many they are only noise. */
    const bool is_few =
        branch->sides[0].count <= FEW_OBJECTS && branch->sides[1].count <= FEW_OBJECTS;
    bool is_plain = branch->is_site && (branch->count == 1 || !is_few);
    for (size_t i = 0; i < branch->count; i++)
        is_plain &= branch->children[i]->is_description && !branch->children[i]->count;
    while (is_plain && branch->count)
        free_branch(branch->children[--branch->count]);
    if (branch->count)
        qsort(branch->children, branch->count, sizeof *branch->children, compare_branches);
}

static struct adding begin_adding(struct breakdown_keys keys)
{
    if (!keys.count)
        keys = (struct breakdown_keys){{BREAK_BY_CATEGORY, BREAK_BY_NAME}, 2, keys.without_sites};
    struct adding adding = {new_array(1, sizeof(struct breakdown)),
                            .without_sites = keys.without_sites};
    for (size_t i = 0; i < keys.count; i++) {
        adding.without_sites |= keys.at[i] == BREAK_BY_SITE; /* That level has them. */
        if (keys.at[i] == BREAK_BY_NAME)
            adding.levels[adding.level_count++] = LEVEL_FOLDER;
        adding.levels[adding.level_count++] = (int)keys.at[i];
    }
    adding.levels[adding.level_count++] = LEVEL_IDLENESS;
    return adding;
}

struct breakdown *breakdown_make(const struct state *first, const struct state *second,
                                 struct breakdown_keys keys, uint64_t idle_steps)
{
    struct adding adding = begin_adding(keys);
    struct breakdown *breakdown = adding.breakdown;
    adding.state = first;
    adding.idle_steps = idle_steps;
    add_state(&adding);
    if (second) {
        adding.state = second;
        adding.side = 1;
        adding.idle_steps = 0;
        add_state(&adding);
    }
    finish_branch(&adding, &breakdown->allocated);
    finish_branch(&adding, &breakdown->beside);
    return breakdown;
}

struct breakdown *breakdown_of_examples(const struct breakdown_example *examples, size_t count,
                                        struct breakdown_keys keys, const struct branch **leaves)
{
    struct adding adding = begin_adding(keys);
    struct tree tree = {.data = &adding};
    for (size_t i = 0; i < adding.level_count; i++)
        tree.keys[i] = level_keys[adding.levels[i]];

    const struct group **groups = new_array(count + 1, sizeof *groups);
    for (size_t i = 0; i < count; i++)
        groups[i] = tree_add(&tree, &examples[i].row, examples[i].weight);
    add_children(&adding, &adding.breakdown->allocated, &tree.root, 0, false);
    for (size_t i = 0; i < count; i++)
        leaves[i] = groups[i]->value;
    free(groups);
    tree_clear(&tree);
    return adding.breakdown;
}

void breakdown_free(struct breakdown **breakdown)
{
    if (!*breakdown)
        return;
    free_branch(&(*breakdown)->allocated);
    free_branch(&(*breakdown)->beside);
    intern_clear(&(*breakdown)->branches);
    free(*breakdown);
    *breakdown = NULL;
}

void breakdown_categories(const struct state *state, uint64_t bytes[CATEGORY_COUNT])
{
    const struct adding adding = {.state = state};
    struct tree tree = {{category_key}, &adding};
    tree_add_allocated(&tree, state);
    memset(bytes, 0, CATEGORY_COUNT * sizeof *bytes);
    for (size_t i = 0; i < tree.root.count; i++) {
        const struct group *group = tree.root.children[i];
        bytes[category_of(group->largest, state)] = group_tally(group).bytes;
    }
    bytes[CATEGORY_SWAPCHAIN] = state->kinds[TRACE_KIND_SWAPCHAIN_MEMORY].bytes;
    bytes[CATEGORY_DRIVER] = state->kinds[TRACE_KIND_DRIVER_MEMORY].bytes;
    tree_clear(&tree);
}
