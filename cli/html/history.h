/* A capture as seen from its stops: the figures at each, and every object that is live at any.
 *
 * An object that changes (it is named, bound, mapped) is a series of spells, each unchanged over a
 * run of stops. What is live at a stop is exactly the spells that cover it. One more stop, after
 * the end, stands for no moment: the leaked objects cover it. */
#pragma once

#include "cli/html/data.h"
#include "cli/html/stops.h"

struct spell {
    struct sketch sketch; /* Of a bound range: no shape, and the id of its resource. */
    uint64_t host;        /* The id of its memory, or 0. */
    uint64_t offset;      /* In that, if `placed`. */
    uint32_t from, to;    /* It covers the stops from the first up to, but not, the second. */
    uint32_t gone;        /* The first stop without the object. */
    uint32_t previous;    /* 1 + the index of the object's spell before this, or 0. */
    bool placed;          /* It takes up its bytes in the memory; a sparse resource does not. */
};

struct history_stop {
    struct trace_place place;
    uint64_t last_id; /* Objects with a greater one do not exist yet. */
    uint64_t created; /* Allocations, buffers and images so far. */
    bool ends_frame;
};

struct history {
    struct history_stop *stops; /* With the one for leaks. */
    struct spell *spells;
    size_t stop_count, spell_count;
    size_t peak, asked; /* The stops of the peak and of --at. */
};

/* Replays the capture. The stops must include the peak and the moment of the analysis. Returns 0,
 * or -1 with `error` set. Either way, history_free() must follow. */
int history_take(struct history *history, struct data *data, const struct analysis *analysis,
                 const struct stops *stops, struct trace_error *error);

void history_free(struct history *history);

/* Writes every stop's figures, and as many spells as there is room for. In history_data.c. */
void history_write(const struct history *history, struct data *data);
