/* The names or sites that hold the most, and how each has changed since a baseline. Similar names
 * count as one, as the objects of a leak tend to have them. */
#pragma once

#include "analysis/model/tree.h"

#define TOP_LIST_SIZE 100

struct top_entry {
    char *key; /* The site, or the name with a # for each number if they vary; or NULL. */
    struct trace_tally tally;
    uint64_t baseline; /* Its bytes then. */
};

struct ranking {
    enum role role;
    bool by_change;
};

/* It must not move once it has a baseline. */
struct top_list {
    enum grouping by;
    struct top_entry at[TOP_LIST_SIZE];
    size_t count;
    struct tree baseline;
};

/* An empty list, by GROUP_BY_NAME or GROUP_BY_SITE. */
struct top_list top_list_make(enum grouping by);

/* The list borrows nothing from the state. */
void top_list_set_baseline(struct top_list *list, const struct state *state);
void top_list_find(struct top_list *list, const struct state *state, struct ranking ranking);

void top_list_free(struct top_list *list);
