/* A line on stderr that shows how far a long replay has come. Silent unless that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PROGRESS_INTERVAL (1 << 19) /* Events between updates, and before the first. */

struct progress {
    const char *verb;
    uint64_t first, last; /* Positions. `last` is 0 if it is not known. */
    bool shown;
};

void progress_show(struct progress *progress, uint64_t position);

static inline void progress_update(struct progress *progress, uint64_t position)
{
    if ((position - progress->first) % PROGRESS_INTERVAL == 0)
        progress_show(progress, position);
}

/* Erases the line. It comes back with the next update. */
void progress_clear(struct progress *progress);
