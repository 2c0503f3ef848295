/* Choosing the moments that a page holds. */
#pragma once

#include "cli/analysis/analysis.h"

/* Positions in a capture. */
struct stops {
    uint64_t *at; /* For the caller to free. */
    size_t count;
};

/* Adds to the positions that must be among them, and sorts the lot, without repeats.
 *
 * A short history is taken whole. A longer one is cut into `resolution` slices by time, and as many
 * by events; of each piece the highest, lowest, most bound and last moments are taken, so no spike
 * is lost on either axis. So are up to `resolution` ends of frames, at a round interval.
 *
 * Returns 0, or -1 with `error` set. */
int stops_choose(struct stops *stops, const struct analysis *analysis, uint64_t resolution,
                 struct trace_error *error);

/* The index of a position that is among them. */
size_t stops_find(const struct stops *stops, uint64_t position);
