/* What differs between two states. Handles and addresses play no part. */
#pragma once

#include "cli/analysis/state.h"
#include "trace/util/map.h"

/* X(constant, name in JSON): what the objects of a change have in common, beside their kind. */
#define MATCHES(X)                                                                 \
    X(NAME, "name")                                                                \
    X(SITE, "site")                                                                \
    X(KIND, "kind") /* With no name or site: the format, or the heap of memory. */ \
    X(ORIGIN, "origin")

enum match {
#define X(constant, name) MATCH_##constant,
    MATCHES(X)
#undef X
};

struct change {
    enum match match;
    const char *key; /* The name, site, format or heap; or NULL. */
    struct trace_tally old, new;
    /* The largest on each side, or NULL where there is none. */
    const struct item *old_item, *new_item;
};

/* Borrows from both states. Covers live allocations and resources. */
struct changes {
    struct change *at; /* Greatest gain first, greatest loss last. For the caller to free. */
    size_t count;
    struct trace_tally unchanged; /* Objects whose group has the same count and bytes in both. */
};

/* For states of any two captures. Objects are matched by name. Those without one, and those that
 * were renamed, are matched by site if `use_sites`, and what is left by kind and format. */
struct changes changes_find(const struct state *old, const struct state *new, bool use_sites);

/* The live objects of a ledger summed by origin (groups.h): far smaller than a state. A zeroed one
 * is empty. */
struct origins {
    struct trace_map map;
};

void origins_take(struct origins *origins, const struct trace_ledger *ledger,
                  struct symbols *symbols);
void origins_add(struct origins *origins, struct item item);
void origins_free(struct origins *origins);

/* For two moments of one capture: the origins that gained bytes. Their items are as item_of() gives
 * them. */
struct changes changes_find_gains(const struct origins *old, const struct origins *new);

const char *match_name(enum match match);

static inline const struct item *change_item(const struct change *change)
{
    return change->new_item ? change->new_item : change->old_item;
}

static inline int64_t change_bytes(const struct change *change)
{
    return (int64_t)(change->new.bytes - change->old.bytes);
}
