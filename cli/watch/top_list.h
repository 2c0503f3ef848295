/* The names or sites that hold the most, and how each has changed since a baseline. Names that
 * differ only in their numbers count as one, as the objects of a leak tend to. */
#pragma once

#include "analysis/model/groups.h"

#define TOP_LIST_SIZE 100

struct top_entry {
    const char *key; /* The site, or the name with a # for each number if they vary; or NULL. */
    struct trace_tally tally;
    uint64_t baseline; /* Its bytes then. */
};

struct ranking {
    enum role role;
    bool by_change;
};

/* Set `by` and leave the rest zero: it is then empty, and has a baseline of nothing. */
struct top_list {
    enum grouping by; /* GROUP_BY_NAME or GROUP_BY_SITE */
    struct top_entry at[TOP_LIST_SIZE];
    size_t count;
    struct grouper now, baseline;
};

void top_list_set_baseline(struct top_list *list, const struct state *state);

/* The keys are borrowed from the state. */
void top_list_find(struct top_list *list, const struct state *state, struct ranking ranking);

void top_list_free(struct top_list *list);
