/* A capture as seen from some moments, its stops: the figures at each, and every object that is
 * live at any.
 *
 * An object that changes (it is named, bound, mapped) is a series of versions, each unchanged over
 * a run of stops. What is live at a stop is exactly the versions that cover it. One more stop,
 * after the end, stands for no moment: the leaked objects cover it. Objects of the plain kinds,
 * such as views, come by the thousand and hold no memory, so they have a version only there. */
#pragma once

#include "analysis/model/analysis.h"
#include "analysis/model/timeline.h"
#include "base/containers/intern.h"

struct version {
    struct item item;  /* Of a bound range: only its kind and bytes, and its resource's id. */
    uint64_t host;     /* The id of its memory, or 0. */
    uint64_t offset;   /* In that, if `placed`. */
    uint32_t from, to; /* It covers the stops from the first up to, but not, the second. */
    uint32_t gone;     /* The first stop without the object. */
    uint32_t previous; /* 1 + the index of the object's version before this, or 0. */
    bool placed;       /* It takes up its bytes in the memory; a sparse resource does not. */
    bool leaked;       /* The object is gone only because its device is. */
};

/* The use of a buffer or image over a run of stops. It may change every frame, so it makes no
 * version of its own, and that in a version's item is not to be relied on. */
struct use_span {
    uint64_t id;
    uint32_t from, to; /* They may be equal. */
    struct item_use use;
};

struct history_stop {
    struct trace_place place;
    uint64_t last_id; /* Objects with a greater one do not exist yet. */
    uint64_t created; /* Allocations, buffers and images so far. */
    uint64_t submits;
    bool ends_frame;
};

struct history {
    struct trace_consumer consumer;
    struct history_stop *stops; /* With the one for leaks. */
    struct version *versions;
    struct use_span *uses; /* None unless use is recorded. */
    size_t stop_count, version_count, use_count;

    /* Private. */
    struct symbols *symbols;
    struct positions wanted;
    size_t next_wanted;
    struct interner names;
    const struct trace_object **changed; /* Since the last stop. Each gets a version at the next. */
    size_t changed_count;
    bool ends_frame;
};

/* The analysis's next replay will fill in the history. Its stops are the positions, which it
 * takes over: sorted, and with the end. A moment of the analysis that has none yet is added. */
void history_follow(struct history *history, struct analysis *analysis, struct positions positions);

/* The index of the stop at a position. */
size_t history_find(const struct history *history, uint64_t position);

/* Accepts a zeroed history. */
void history_free(struct history *history);
