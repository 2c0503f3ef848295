/* Where the memory of a running program is, and how that has changed since a baseline: the tree of
 * a report, as lines that stay valid while the ledger moves on. */
#pragma once

#include "analysis/model/analysis.h"
#include "analysis/report/outline.h"

/* One way to divide the tree. */
struct tree_view {
    const char *title;  /* "By site" */
    const char *action; /* For the key that leads to it. */
    struct breakdown_keys keys;
};

/* The view after this one, in a circle. NULL gives the first. */
const struct tree_view *tree_view_next(const struct tree_view *view);

struct tree_request {
    const struct tree_view *view;
    bool by_change; /* The largest change comes first, and what has not changed stays closed. */
    size_t most_lines;
};

struct live_line {
    char *label;
    unsigned depth;
    bool is_rest; /* It sums the branches that have no line of their own. */
    struct trace_tally now;
    uint64_t baseline; /* Its bytes then. */
};

/* A zeroed one is empty and has no baseline. */
struct live_tree {
    struct live_line *lines;
    size_t count;
    struct live_line allocated, beside; /* The totals, as in a breakdown. They have no labels. */
    struct state *baseline;             /* Or NULL. It owns its rows, and borrows the symbols. */

    /* Private: what the lines were made for. */
    struct tree_request request;
    uint64_t position;
};

/* Takes what is live now as the baseline. */
void live_tree_set_baseline(struct live_tree *tree, const struct analysis *analysis);

/* Takes time in proportion to the objects that are live now and at the baseline, unless nothing has
 * changed since the last call. */
void live_tree_refresh(struct live_tree *tree, struct analysis *analysis,
                       struct tree_request request);

/* Leaves it zeroed. */
void live_tree_clear(struct live_tree *tree);
