/* The names or sites that hold the most, and how each has changed since a baseline. Names that
 * differ only in their numbers count as one, as the objects of a leak tend to. */
#pragma once

#include "analysis/model/groups.h"

#define MOST_LEADERS 100

struct leader {
    const char *key; /* The site, or the name with a # for each number if they vary; or NULL. */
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
    struct grouper now, baseline;
};

/* `by` is GROUP_BY_NAME or GROUP_BY_SITE, and the same in every call. */
void leaders_set_baseline(struct leaders *leaders, const struct state *state, enum grouping by);

/* The keys are borrowed from the state. */
void leaders_find(struct leaders *leaders, const struct state *state, enum grouping by,
                  struct ranking ranking);

void leaders_free(struct leaders *leaders);
