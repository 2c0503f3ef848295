/* Objects, summed by something they have in common. */
#pragma once

#include "analysis/model/state.h"
#include "base/containers/intern.h"

/* X(constant, name) */
#define GROUPINGS(X) \
    X(NAME, "name") X(SITE, "site") X(KIND, "kind") X(FORMAT, "format") X(HEAP, "heap")

enum grouping {
#define X(constant, name) GROUP_BY_##constant,
    GROUPINGS(X)
#undef X
    GROUPING_COUNT,
    /* Objects that one line of the program made for one purpose: the same stack and kind, format or
     * heap, and name but for its digits; and size and usage, if the stack says nothing. Leaks and
     * culprits are listed this way. */
    GROUP_BY_ORIGIN = GROUPING_COUNT,
};

/* What the objects of a group have in common. Any part may be zero. */
struct group_key {
    uintptr_t parts[3]; /* Numbers, or pointers that are compared as such. */
    const char *text;   /* Compared by its letters... */
    enum digits {
        DIGITS_KEPT,
        DIGITS_DROPPED,
        DIGITS_MASKED, /* Each number counts as a '#'. */
    } digits;          /* ...after this. */
    uint64_t size, usage;
};

/* Allocations and resources are summed apart, as the second lie in the first. */
struct group {
    struct trace_tally allocations, resources;
    uint64_t shared; /* Bytes left out of `resources`, as several of them cover the same. */
    const struct item *largest;
    bool names_differ; /* In their digits, if the key masks those. */
    const char *key;   /* Private. */
};

/* Gathers groups. A zeroed one is empty, and borrows the items that are added. */
struct grouper {
    bool copies_items; /* Set it if they do not outlive it. A copy has no `memory` or `layout`. */
    bool only_counts;  /* Set it if no group needs its `largest`. */
    struct group **at; /* In order of arrival. */
    size_t count;
    struct group *last; /* Neighbours are often alike. */
    struct interner keys, names;
};

/* Counts the item, with so many bytes, in the group of that key. */
struct group *grouper_add(struct grouper *grouper, struct group_key key, const struct item *item,
                          uint64_t bytes);

/* Gives an item's key, or returns false to leave it out. */
typedef bool item_sorter(const struct item *item, const void *data, struct group_key *key);

/* Adds the items of a state. Bytes that several resources of one group cover count once. */
void grouper_add_state(struct grouper *grouper, const struct state *state, item_sorter *sorter,
                       const void *data);

/* Each returns an empty group if there is none: with that key, or with that of another's group. */
const struct group *grouper_find(const struct grouper *grouper, struct group_key key);
const struct group *grouper_match(const struct grouper *grouper, const struct group *other);

void grouper_clear(struct grouper *grouper);

/* Equal for the items of one group, also across the states of one capture. */
struct group_key group_key(const struct item *item, enum grouping by);

uintptr_t group_key_part(const struct group *group, size_t index);

/* The text of its key, with its digits as they were compared. */
const char *group_key_text(const struct group *group);

/* The item's name, site, kind, format or heap. NULL if it has none, and by origin. */
const char *item_property(const struct item *item, enum grouping by);

const char *grouping_name(enum grouping by);

/* The largest groups of a state, from which it borrows. */
struct groups {
    struct group *at; /* Largest first. For the caller to free. */
    size_t count;
    size_t omitted;    /* Groups past the limit... */
    struct group rest; /* ...and their sum. */
    bool of_slack;     /* Bytes are only the unused ones. */
    bool by_count;
};

/* The `limit` largest groups among the items that `filter` chooses. Sites and origins count
 * each byte once. */
struct groups groups_find(const struct state *state, enum grouping by, item_filter *filter,
                          const void *data, size_t limit);

/* The same by origin, with the most objects first. */
struct groups groups_find_by_count(const struct state *state, item_filter *filter, const void *data,
                                   size_t limit);

/* The live allocations that have unused bytes, by origin. */
struct groups groups_find_slack(const struct state *state, size_t limit);

/* The larger of its two tallies. A group of one kind has only one. */
static inline struct trace_tally group_tally(const struct group *group)
{
    bool memory = group->allocations.bytes > group->resources.bytes || !group->resources.count;
    return memory ? group->allocations : group->resources;
}
