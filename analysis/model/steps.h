/* Steps are the beat of a program: its frames, or its submits where it does not present. Ages,
 * rates and rhythms are counted in them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/containers/arithmetic.h"

#define LEAST_STEPS 10 /* Fewer frames or submits than this say nothing. */
#define SHORT_RUN 50   /* So few may all be loading. */

/* The number of frames and of submits before a moment. */
struct step_counts {
    uint64_t frame, submit;
};

/* One way to count the steps of a run. */
struct step_axis {
    bool by_submits;
    uint64_t first_submit; /* Where the count starts: at the last frame, if there is one. */
    bool after_presents;   /* There is one. */
    uint64_t steps;
};

/* How many steps had ended by then. */
static inline uint64_t axis_step(const struct step_axis *axis, struct step_counts tick)
{
    if (!axis->by_submits)
        return tick.frame;
    return excess_over(tick.submit, axis->first_submit);
}

static inline const char *axis_unit(const struct step_axis *axis)
{
    return axis->by_submits ? "submit" : "frame";
}

/* What a program does in so many steps at the start is taken for getting ready. */
static inline uint64_t warm_up_steps(const struct step_axis *axis)
{
    return axis->steps / 10;
}

/* From this step on it may be shutting down. */
static inline uint64_t closing_step(const struct step_axis *axis)
{
    return axis->steps - axis->steps / 10;
}

static inline struct step_axis axis_of_frames(struct step_counts now)
{
    return (struct step_axis){.steps = now.frame};
}

/* The submits since the last frame, which came after `first_submit` of them. */
static inline struct step_axis axis_of_submits(struct step_counts now, uint64_t first_submit)
{
    return (struct step_axis){true, first_submit, now.frame != 0, now.submit - first_submit};
}

/* What goes on all through a run is found in several of so many parts of it. */
#define RUN_PARTS 16

/* In which of a run's equal `parts` a step lies. */
static inline unsigned part_of_run(uint64_t step, uint64_t steps, unsigned parts)
{
    return step < steps ? (unsigned)((double)step * parts / ((double)steps + 1)) : parts - 1;
}
