/* What differs between two sets of objects. Handles and addresses play no part. */
#pragma once

#include "analysis/model/tree.h"

struct change {
    struct trace_tally old, new;
    /* An example of what each side has more of, or NULL. */
    const struct lifetime *old_example, *new_example;
    /* The frame of new_example's stack that the old side lacks; or NULL. */
    const struct symbol_frame *new_line;
    char *names; /* Of merged changes: their name with a '#' for each number. Or NULL. */
    /* What the objects share beside their kind. By kind it is the format, or the heap of memory. */
    enum grouping match;
};

struct changes {
    struct change *at; /* Greatest gain first, greatest loss last. */
    size_t count;
    struct trace_tally unchanged; /* Objects whose group has the same count and bytes in both. */
};

/* For the allocations and resources in states of any two captures. Objects are matched by name.
 * Those without one, and those that were renamed, are matched by site if `use_sites`, and what is
 * left by kind and format. */
struct changes changes_find(const struct state *old, const struct state *new, bool use_sites);

/* For people to read: changes in one direction to objects from one stack with similar names become
 * one. */
struct changes changes_merge_similar(const struct changes *changes);

/* Accepts zeroed changes. */
void changes_free(struct changes *changes);

/* The name, site, format or heap by which the change's objects were matched; or NULL. */
const char *change_key(const struct change *change);

static inline int64_t change_bytes(const struct change *change)
{
    return (int64_t)(change->new.bytes - change->old.bytes);
}

/* An example of what changed. Of several objects that shrank, it is on the old side. */
static inline const struct lifetime *change_example(const struct change *change)
{
    const bool is_old = !change->new_example || (change_bytes(change) < 0 && change->old.count > 1);
    return is_old ? change->old_example : change->new_example;
}
