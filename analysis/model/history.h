/* A capture as seen from some moments, its stops: the totals at each, and every object that is live
 * at any. It is a table of lifetimes that keeps every row which holds at a stop.
 *
 * An object that changes (it is named, bound, mapped) is a series of versions, each unchanged over
 * a run of stops. What is live at a stop is exactly the versions that cover it. One more stop,
 * after the end, stands for no moment: the leaked objects cover it. Objects of the plain kinds,
 * such as views, come by the thousand and hold no memory, so they have a version only there. */
#pragma once

#include "analysis/model/analysis.h"
#include "analysis/model/timeline.h"

/* The classes of resource that have sums of their own. */
enum family {
    FAMILY_TARGET,
    FAMILY_IMAGE,
    FAMILY_BUFFER,
    FAMILY_OTHER,
    FAMILY_COUNT,
};

enum family lifetime_family(const struct lifetime *row);

struct version {
    const struct lifetime *row; /* Its use may be that of any of these stops. */
    uint32_t from, to;          /* It covers the stops from the first up to, but not, the second. */
    uint32_t gone;              /* The first stop without the object. */
    bool leaked;                /* The object is gone only because its device is. */
};

/* The use of a buffer or image over a run of stops. It may change every frame, so it makes no
 * version of its own. */
struct use_span {
    const struct lifetime *row;
    uint32_t from, to;
};

struct history_stop {
    struct trace_place place;
    uint64_t last_id; /* Objects with a greater one do not exist yet. */
    uint64_t created; /* Allocations, buffers and images so far. */
    uint64_t submits;
    bool ends_frame;

    /* Sums of the sizes of the versions that cover it. */
    struct trace_tally roles[ROLE_OTHER + 1];
    uint64_t heaps[TRACE_HEAP_COUNT]; /* Of allocations. */
    uint64_t families[FAMILY_COUNT];  /* Of resources. */
};

/* It must not move once it follows a replay. */
struct history {
    struct lifetimes table;
    struct history_stop *stops; /* With the one for leaks. */
    struct version *versions;
    struct use_span *uses; /* None unless use is recorded. */
    size_t stop_count, version_count, use_count;

    /* Private. */
    struct trace_consumer stopper;
    struct analysis *analysis;
    struct positions wanted;
    size_t next_wanted;
    size_t first_replayed;        /* 1 if the first stop is a folded peak. */
    struct lifetimes folded_peak; /* What is live there. */
    bool ends_frame;
};

/* The analysis's next replay will make the stops. They are the positions, which the history takes
 * over: sorted, and with the end. A moment of the analysis that has none yet is added. */
void history_follow(struct history *history, struct analysis *analysis, struct positions positions);

/* After that replay: makes the versions and the sums. */
void history_finish(struct history *history);

/* The index of the stop at a position. */
size_t history_find(const struct history *history, uint64_t position);

/* Accepts a zeroed history. */
void history_free(struct history *history);
