/* The names or sites that hold the most, and how each has changed since a baseline. Names that
 * differ only in their numbers count as one, as the objects of a leak tend to. */
#pragma once

#include "cli/analysis/groups.h"
#include "trace/util/map.h"

#define MOST_LEADERS 100

struct leader {
    const char *key; /* The site, or one of the names; NULL for objects that have none. */
    bool numbered;   /* There are other names. */
    struct trace_tally tally;
    uint64_t baseline; /* Its bytes then. */
};

struct ranking {
    enum role role;
    bool by_change;
};

/* A zeroed one is empty, and has a baseline of nothing. */
struct leaders {
    struct leader at[MOST_LEADERS];
    size_t count;
    struct trace_map baseline;
};

/* `by` is GROUP_BY_NAME or GROUP_BY_SITE, and the same in every call. */
void leaders_set_baseline(struct leaders *leaders, const struct state *state, enum grouping by);

/* The keys are borrowed from the state. */
void leaders_find(struct leaders *leaders, const struct state *state, enum grouping by,
                  struct ranking ranking);

void leaders_free(struct leaders *leaders);

/* The key, with '#' for the numbers if they vary. For the caller to free. */
char *leader_label(const struct leader *leader);
