/* Replays a capture with `use` for the short lives that the table of lifetimes has only summed.
 * Each lies within one interval, so they come an interval at a time, and memory does not grow with
 * the run.
 */
#pragma once

#include "analysis/model/analysis.h"

/* The rows last only during the call, and have no stacks yet. They begin after those of the calls
 * before, and end before the position `until`. */
typedef void short_lives_visitor(void *data, struct lifetime *rows, size_t count, uint64_t until);

/* Visits the allocations, and the resources and ranges that use allocations, whose last rows the
 * table lacks. If it has them all, there is no replay. Returns 0 or -1. */
int short_lives_replay(struct analysis *analysis, short_lives_visitor *visit, void *data);
