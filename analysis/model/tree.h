/* The aggregator: rows of the table of lifetimes, summed by a list of keys into a tree. Every
 * grouping in a report, a comparison, a limit and `watch` is made here.
 *
 * Each byte has one owner. Where several of the rows that are summed cover a byte, it belongs to
 * the one that starts first in its memory, and of those to the oldest. So children add up to their
 * parent, and the resources in a group never exceed the memory that they lie in. */
#pragma once

#include "analysis/model/id_list.h"
#include "analysis/model/keys.h"
#include "analysis/model/state.h"
#include "base/containers/arithmetic.h"
#include "base/containers/intern.h"

#define TREE_DEPTH 8

struct group {
    /* They are summed apart, as the second lie in the first. Other objects count as resources. */
    struct trace_tally allocations, resources;
    uint64_t shared; /* Bytes of its resources that another resource owns. */
    const struct lifetime *largest;
    bool names_differ;       /* Set only where the key ignores the numbers in names. */
    struct group **children; /* In order of arrival. */
    size_t count;
    struct id_list ids; /* If the tree lists them. */
    void *value;        /* The caller's own, and NULL until it sets one. */

    /* Private. */
    const char *key;
    struct group *latest; /* The child that got the last row. */
};

/* Set the first five members as needed, and leave the rest zero. It must not move once it has a
 * row. */
struct tree {
    key_function *keys[TREE_DEPTH]; /* One for each level. */
    const void *data;               /* For the keys. */
    bool copies_rows; /* Set it if the rows do not outlive the tree. Each `largest` is a copy. */
    bool lists_ids;
    void (*free_value)(void *value); /* For the groups that have one. */
    struct group root;

    /* Private. */
    struct interner groups;
};

/* Of the bytes that a placement covers, those that an earlier one owns. Placements are in order of
 * offset, so it is enough to know how far the earlier ones have `reached`. */
static inline uint64_t take_shared(struct span covered, uint64_t *reached)
{
    const uint64_t shared_end = smaller(*reached, covered.end);
    *reached = larger(covered.end, *reached);
    return excess_over(shared_end, covered.start);
}

/* Adds the chosen rows of a state. */
void tree_add_state(struct tree *tree, const struct state *state, row_filter *filter,
                    const void *data);

/* Adds every allocated byte of a state once: what a resource owns under that, and all else under
 * its allocation. Imported memory counts as a whole. */
void tree_add_allocated(struct tree *tree, const struct state *state);

/* Adds one row with so many bytes, which it owns. Returns its group on the last level. */
struct group *tree_add(struct tree *tree, const struct lifetime *row, uint64_t bytes);

/* The same for a sum of objects like one example. */
struct group *tree_add_tally(struct tree *tree, const struct lifetime *example,
                             struct trace_tally tally);

/* The group on one level of the row that was added last. */
struct group *tree_last(const struct tree *tree, size_t level);

/* The group's value. A missing one is added as `size` zero bytes, to be released by free(). */
void *group_value(struct group *group, size_t size);

/* The child of `parent` that has this key, or the same key as a group of another tree. Each returns
 * an empty group if there is none. */
const struct group *tree_find(const struct tree *tree, const struct group *parent,
                              struct group_key key);
const struct group *tree_match(const struct tree *tree, const struct group *parent,
                               const struct group *other);

/* Leaves it empty, with its keys. */
void tree_clear(struct tree *tree);

/* The larger of its two tallies. A group of one kind has only one. */
static inline struct trace_tally group_tally(const struct group *group)
{
    const bool memory =
        group->allocations.bytes > group->resources.bytes || !group->resources.count;
    return memory ? group->allocations : group->resources;
}

/* The first groups of a state by one key. It borrows from the state. */
struct groups {
    const struct state *state;
    struct group *at; /* For the caller to free. */
    size_t count;
    size_t omitted;    /* The number of groups past the limit. */
    struct group rest; /* Their sum. */
    enum group_order {
        MOST_BYTES,
        MOST_OBJECTS,
        MOST_SLACK, /* Of allocations, whose bytes are then only the unused ones. */
    } order;
};

struct groups groups_find(const struct state *state, row_filter *filter, const void *data,
                          key_function *key, enum group_order order, size_t limit);

/* The same for the first level of a tree. They borrow from its rows, and have no state. */
struct groups groups_of_tree(const struct tree *tree, enum group_order order, size_t limit);
