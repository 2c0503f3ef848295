/* What differs between two sets of objects. Handles and addresses play no part. */
#pragma once

#include "analysis/model/groups.h"

struct change {
    struct trace_tally old, new;
    const struct item *old_item, *new_item; /* The largest on each side, or NULL. */
    /* Of two states: what the objects share beside their kind. By kind it is the format, or the
     * heap of memory. */
    enum grouping match;
};

struct changes {
    struct change *at; /* Greatest gain first, greatest loss last. For the caller to free. */
    size_t count;
    struct trace_tally unchanged; /* Objects whose group has the same count and bytes in both. */
};

/* Pairs groups with equal keys, and borrows their items. */
struct changes changes_between(const struct grouper *old, const struct grouper *new);

/* For the live allocations and resources in states of any two captures. Objects are matched by
 * name. Those without one, and those that were renamed, are matched by site if `use_sites`, and
 * what is left by kind and format. */
struct changes changes_find(const struct state *old, const struct state *new, bool use_sites);

/* The name, site, format or heap by which the change's objects were matched; or NULL. */
const char *change_key(const struct change *change);

static inline const struct item *change_item(const struct change *change)
{
    return change->new_item ? change->new_item : change->old_item;
}

static inline int64_t change_bytes(const struct change *change)
{
    return (int64_t)(change->new.bytes - change->old.bytes);
}
