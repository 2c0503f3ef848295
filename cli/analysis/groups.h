/* The objects of a state, summed by something they have in common. */
#pragma once

#include "cli/analysis/state.h"

/* X(constant, name) */
#define GROUPINGS(X) \
    X(NAME, "name") X(SITE, "site") X(KIND, "kind") X(FORMAT, "format") X(HEAP, "heap")

enum grouping {
#define X(constant, name) GROUP_BY_##constant,
    GROUPINGS(X)
#undef X
    GROUPING_COUNT,
    /* Objects that one line of the program made for one purpose: the same stack and kind, format or
     * heap, and name but for its digits. Leaks and culprits are listed this way. */
    GROUP_BY_ORIGIN = GROUPING_COUNT,
};

/* Allocations and resources are summed apart, as the second lie in the first. */
struct group {
    const char *key; /* NULL for those without a name, site or format, and by origin. */
    struct trace_tally allocations, resources;
    const struct item *largest;
};

/* Borrows from the state. */
struct groups {
    struct group *at; /* By group_bytes(), largest first. For the caller to free. */
    size_t count;
    size_t omitted;    /* Groups past the limit... */
    struct group rest; /* ...and their sum. */
    bool of_slack;     /* Bytes are only the unused ones. */
};

/* The `limit` largest groups among the items that `filter` chooses. */
struct groups groups_find(const struct state *state, enum grouping by, item_filter *filter,
                          const void *data, size_t limit);

/* The live allocations that have unused bytes, by origin. */
struct groups groups_find_slack(const struct state *state, size_t limit);

/* Equal for items of one group, also across the states of one capture. */
uint64_t group_identity(const struct item *item, enum grouping by);

/* Equal for stacks of one capture that differ only within allocators. */
uint64_t stack_identity(const struct symbol_stack *stack);

const char *grouping_name(enum grouping by);

/* The larger of its two tallies. A group by origin has only one. */
static inline struct trace_tally group_tally(const struct group *group)
{
    bool memory = group->allocations.bytes > group->resources.bytes || !group->resources.count;
    return memory ? group->allocations : group->resources;
}

static inline uint64_t group_bytes(const struct group *group)
{
    return group_tally(group).bytes;
}
