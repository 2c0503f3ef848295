/* What several runs have measured for the limits of a budget, and the limits that would suit them.
 * docs/ci.md has the rules. */
#pragma once

#include "analysis/gate/verdict.h"

/* For one line of a budget. A zeroed one is empty. */
struct range {
    const struct figure_type *type; /* NULL if the line applied to no run. */
    struct part part;
    bool is_of_pattern;
    size_t runs, answers;

    /* Of the runs that can answer it: */
    uint64_t least, most, noise;
    struct figure worst;               /* The greatest, without its texts. */
    uint64_t allowed;                  /* The least that the line's own limit came to. */
    bool is_exceeded, matters, uneven; /* In any run. It matters unless it `is_minor`. */
    double least_rate, most_rate; /* These three for a figure that goes with the run's length. */
    uint64_t fewest_steps;
    const char *step_unit;
    struct limit limit, tolerance;
};

enum kinship {
    RUNS_OF_ONE_TEST,
    RUNS_THAT_LOOK_ALIKE, /* They have no labels, and not all their arguments are stored. */
    RUNS_OF_SEVERAL_TESTS,
};

/* A zeroed one is empty. */
struct ranges {
    struct range *at; /* By the number of the line. */
    size_t count;
    size_t runs;
    bool any_killed, any_short;
    const struct trace_info *first; /* Borrowed. */
    enum kinship kinship;
};

/* Adds the checks of one more run that come from lines of the budget. `info` is its capture's, and
 * must outlive the ranges. */
void ranges_add(struct ranges *ranges, struct verdict *verdict, const struct trace_info *info);

void ranges_free(struct ranges *ranges);

/* Whether timing or chance plays a part, so that the next run may be unlike any of these. */
bool ranges_are_noisy(const struct ranges *ranges);

/* The most that was measured, with the room that it needs. */
uint64_t range_limit(const struct range *range, const struct ranges *all);

/* "223 MiB" or "40 in 300 frames", rounded up by at most 1% unless it is for a fault. */
struct phrase range_limit_text(const struct range *range, uint64_t value);

/* Whether a limit is so far above a figure that it guards nothing. */
bool limit_is_loose(uint64_t allowed, uint64_t value, uint64_t noise);
