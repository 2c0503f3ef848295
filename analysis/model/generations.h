/* The objects of one origin, by when they were made. A generation is those that came together: in
 * one step, or in one burst such as the loading of a level. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct generation {
    uint64_t step, last_step;
    uint64_t count, bytes;
};

/* A zeroed one is empty. */
struct generations {
    struct generation *at; /* In order, for the owner to free. */
    size_t count;
};

/* Steps never go back. What begins in the last step of a generation joins it. */
void generations_add(struct generations *list, struct generation more);

/* Where the steps fall into bursts with much longer pauses between them, makes each burst one
 * generation. */
void generations_join_bursts(struct generations *list);

/* Leaves out the one or two that are far larger than the others, if there are any: what a loader
 * made at the start, or the level that was still loaded at the end. */
void generations_drop_odd(struct generations *list);

/* In how many sixteenths of a run they came. */
unsigned generations_spread(const struct generations *list, uint64_t steps);

/* Whether they came at roughly even intervals, and whether most are equal in number and bytes. Both
 * go by those after warm-up. */
bool generations_are_regular(const struct generations *list);
bool generations_are_alike(const struct generations *list);

enum pace {
    PACE_STEADY,
    PACE_SLOWING, /* They still come, but less often. */
    PACE_STOPPED,
};

/* For two or more, as seen at the step `end`. */
enum pace generations_pace(const struct generations *list, uint64_t end);

/* What is added in each step after warm-up, which is the first quarter of their time. */
struct rate {
    uint64_t count, bytes; /* In all of... */
    uint64_t steps;        /* ...so many steps, which is never 0... */
    uint64_t generations;  /* ...by so many generations. */
};

struct rate generations_rate(const struct generations *list);

static inline double rate_count(const struct rate *rate)
{
    return (double)rate->count / (double)rate->steps;
}

static inline double rate_bytes(const struct rate *rate)
{
    return (double)rate->bytes / (double)rate->steps;
}

/* The steps from one generation to the next. */
static inline double rate_period(const struct rate *rate)
{
    return (double)rate->steps / (double)(rate->generations ? rate->generations : 1);
}

/* Whether a step lies within a generation. Steps are asked in order, and `cursor` starts at 0. */
bool generations_cover(const struct generations *generations, size_t *cursor, uint64_t step);
