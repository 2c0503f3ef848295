/* Follows a replay, to choose the moments that best stand for the history. */
#pragma once

#include "analysis/model/series.h"
#include "trace/ledger/consumer.h"

#define TIMELINE_RESOLUTION 500 /* The most that timeline_choose() can be asked for. */

/* Positions in a capture. */
struct positions {
    uint64_t *at; /* For the owner to free. */
    size_t count;
};

enum axis {
    BY_TIME,
    BY_EVENTS,
    AXES,
};

struct timeline {
    struct trace_consumer consumer;
    struct trace_place start, now;
    struct series allocated[AXES], bound[AXES];

    /* The ends of the frames whose number is a multiple of the interval: 1, 5, 10, 50... */
    struct trace_place frames[TIMELINE_RESOLUTION + 2];
    size_t frame_count;
    uint64_t interval;
    unsigned thinnings;
};

/* For the caller to attach. */
struct timeline *timeline_open(void);
void timeline_close(struct timeline *timeline);

/* After the replay: adds to the positions that must be among them, and sorts the lot, without
 * repeats.
 *
 * A short history is taken whole. A longer one is cut into about `resolution` slices by time, and
 * as many by events. Of each the highest, lowest and most bound moments are taken, so no spike is
 * lost on either axis. So are up to `resolution` ends of frames, at a round interval. */
void timeline_choose(struct timeline *timeline, size_t resolution, struct positions *positions);
