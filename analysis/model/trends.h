/* Follows the totals from frame to frame, or from submit to submit where nothing presents, to tell
 * what lasts and how high things get. Memory is bounded, however long the run. */
#pragma once

#include "analysis/model/census.h"
#include "analysis/model/coverage.h"
#include "analysis/model/occasions.h"
#include "analysis/model/rise.h"
#include "analysis/model/steady.h"

enum quantity {
    QUANTITY_ALLOCATED,
    QUANTITY_USED,
    QUANTITY_SLACK,
    QUANTITY_SLACK_OR_OPAQUE,
    QUANTITY_OBJECTS, /* Plus a kind: how many of those are live. */
    QUANTITY_COUNT = QUANTITY_OBJECTS + TRACE_KIND_COUNT,
};

/* The quantities of bytes at the end of each step: a frame, or a submit. */
struct clock {
    const char *unit; /* "frame" or "submit" */
    uint64_t steps;
    struct series of[QUANTITY_OBJECTS];
};

/* What a quantity has done since the last step. A program can go on leaking after it has stopped
 * presenting and submitting. */
struct late_rise {
    uint64_t usual;     /* Its highest value in the last step. */
    uint64_t highest;   /* Its highest since then. */
    uint64_t new_highs; /* How often it has set a new high above the usual. */
};

enum memory_side {
    SIDE_VRAM,
    SIDE_SYSTEM,
    SIDE_NEITHER,
};

static inline enum memory_side side_of_heap(enum trace_heap heap)
{
    return heap < TRACE_HEAP_SYSTEM    ? SIDE_VRAM
           : heap == TRACE_HEAP_SYSTEM ? SIDE_SYSTEM
                                       : SIDE_NEITHER;
}

/* The totals at a snapshot. */
struct snapshot_level {
    uint64_t position, allocated, used;
};

#define TRENDS_RECENT_PRESENTS 8

/* It must not move once its consumer is attached. */
struct trends {
    struct coverage coverage; /* Its consumer serves for all of this. */
    struct clock frames;
    struct clock submits; /* Since the last frame. */

    /* In the history that is not folded. */
    struct peak heap_peaks[TRACE_HEAP_COUNT];
    struct peak most_driver_memory;
    struct peak most_alive[TRACE_KIND_COUNT]; /* Numbers of objects. */
    struct {
        uint64_t not_allocated; /* Swapchain and driver memory. */
        struct peak most;       /* Of that and the allocations together. */
    } sides[SIDE_NEITHER + 1];
    struct steady_samples steady;  /* Of the frames, or of the submits until the first frame. */
    struct census census;          /* Likewise. */
    struct snapshot_level *levels; /* In order. */
    size_t level_count;
    struct resizes resizes;

    /* Private. Only the kinds of object that have appeared are followed. */
    uint8_t followed[QUANTITY_COUNT];
    size_t followed_count;
    bool is_followed[QUANTITY_COUNT];
    struct late_rise late_rises[QUANTITY_COUNT];
    unsigned steps_unchanged;       /* After two steps without a change, those stay as they are. */
    struct rise pause, freed_pause; /* Long rises by submits between two frames. */
    uint64_t presented[TRENDS_RECENT_PRESENTS]; /* The swapchains, the latest first. */
    uint64_t gaps[TRENDS_RECENT_PRESENTS]; /* How often the next one had that place in the list. */
};

void trends_open(struct trends *trends);
void trends_close(struct trends *trends);

/* How much a quantity went on rising after frames and submits had stopped. A few new highs are
 * taken for shutting down, and give 0. */
uint64_t trends_late_gain(const struct trends *trends, enum quantity quantity);

/* A long rise in bytes that was freed later, with the unit of its steps. */
struct rise trends_freed_rise(const struct trends *trends, const char **unit);

/* How many of a run's steps make a long time: a tenth, but at least 10 and at most 600. */
uint64_t long_steps(uint64_t steps);

/* The highest level of a quantity that lasts for long. */
struct lasting {
    struct plateau plateau;
    const struct clock *clock; /* NULL if the run has too few steps to tell. */
};

struct lasting trends_lasting(const struct trends *trends, enum quantity quantity);

/* The totals at the position of a snapshot, or NULL if that is folded. */
const struct snapshot_level *trends_level(const struct trends *trends, uint64_t position);

/* How many swapchains are usually presented in turn, each making a frame. 0 if it is not known. */
unsigned trends_swapchains(const struct trends *trends);
