/* A finding is one thing that can be said of a capture, such as its leaks. Each is a file in
 * analysis/findings/ that fills in a struct finding, and a row of the table there. Every view,
 * `check`, `check --init` and `diff` go through that table. */
#pragma once

#include <stdlib.h>

#include "analysis/report/fields.h"
#include "analysis/report/limit.h"
#include "base/program/memory.h"

/* What a finding is asked about, and how much it is to say. */
struct view {
    const struct analysis *analysis;
    const struct trace_totals *totals; /* At the end. */
    const struct state *at;
    const char *moment; /* The title of `at`. */
    void *data;         /* The finding's own. */
    size_t top, few;    /* Entries in a list, and in one of lesser interest. */
    size_t depth;       /* Frames under an entry. */
    unsigned groupings; /* A bit for each enum grouping that was asked for. */
};

struct headline {
    /* A row of the summary, such as {TONE_BAD, "Leaked", "1.83 MiB", "1 image outlived the
     * device"}. Without a title there is none. */
    enum tone tone;
    const char *title;
    struct phrase figure, remark;

    /* For the sentence that sums up the run. At most one of them is set. */
    struct phrase fault; /* "1.83 MiB leaked" */
    struct phrase doubt; /* A sentence on why the run is not called clean. */
    const char *absent;  /* What was looked for and is not there: "leaks". */

    const char *limit; /* If something is amiss: the key of the limit that would judge it. */
};

/* A figure on the two sides of a comparison. */
struct total {
    struct phrase title;
    uint64_t old, new;
    enum tone tone;  /* A plain one is left out where both are 0. */
    bool of_the_run; /* And not of the moment, so two moments of one run have the same. */
    const char *key; /* In each side's JSON; or NULL. */
    bool is_count;   /* And not bytes. */
    bool unknown[2]; /* On the old side, and on the new. */
};

struct totals {
    struct total *at;
    size_t count;
};

/* Any member may be zero. */
struct finding {
    /* Its data for one capture starts with a copy of this consumer, which follows the first
     * replay if it has `change` or `after`. The rest of the data starts as zeros. */
    struct trace_consumer consumer;
    size_t data_size;
    void (*release)(void *data);

    /* Before the first replay, to attach other consumers. */
    void (*prepare)(void *data, struct analysis *analysis);

    /* After the first replay, to work out what the rest needs. */
    void (*conclude)(void *data, const struct analysis *analysis);

    /* Between the replays, to ask the analysis for the moments that it will describe. */
    void (*revisit)(void *data, struct analysis *analysis);

    /* These two need only the first replay, and have no `at`. `run` prints them. */
    struct headline (*headline)(const struct view *view);
    void (*brief)(const struct view *view, struct document *document);

    void (*section)(const struct view *view, struct document *document);

    /* Adds to the capture's JSON object, and to its member for the moment. */
    void (*fields)(const struct view *view, json_object *capture, json_object *at);

    void (*compare)(const struct view *old, const struct view *new, struct totals *totals);

    const struct limit_type *limits;
};

#define TOTALS_ADD(totals, ...) \
    (*APPEND((totals)->at, (totals)->count) = (struct total){__VA_ARGS__})
