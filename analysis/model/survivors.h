/* The test of survivors. The objects of one origin accumulate if some have outlived their siblings,
 * are of several generations, and keep coming. docs/reports.md explains it. */
#pragma once

#include "analysis/model/generations.h"
#include "analysis/model/lives.h"
#include "analysis/model/occasions.h"

enum pile_type {
    PILE_NONE,
    /* It cannot be told from a cache that is filling: */
    PILE_ONE_RETURN, /* It came between the only two visits to a place. */
    PILE_FEW_VISITS,
    PILE_SLOWING,
    PILE_AGING, /* The oldest have begun to go. */
    PILE_FEW_GENERATIONS,
    /* It accumulates: */
    PILE_STEADY,
    PILE_AT_VISITS,
    PILE_AT_RESIZES,
    PILE_ENLARGED, /* One object is replaced by ever larger ones. See enlargements.h. */
};

/* The survivors of one origin, and what the test says of them. */
struct pile {
    enum pile_type type;
    struct life_list kept;
    struct generations generations;
    bool is_unused;            /* Use is recorded, and the GPU has left them alone for long. */
    const struct place *place; /* Of the types that go by visits. */
    uint64_t wanted; /* If it is undecided: the visits, or else the steps, that would decide it. */

    /* From accumulation_find(). The example borrows from a row. */
    struct lifetime example; /* Of the commonest size. */
    struct trace_tally tally;
    struct rate rate;
    const struct pile *leader; /* The pile that this one is a consequence of, or NULL. */
};

static inline bool pile_accumulates(const struct pile *pile)
{
    return pile->type >= PILE_STEADY;
}

/* What the test knows of the run. */
struct run_outline {
    struct lives lives;
    uint64_t history_start; /* The step before which deaths are folded. */
    uint64_t last_load;     /* See find_last_load(). */
    struct places places;
    struct generations resizes; /* Those after warm-up, each with its step. */
};

#define LEAST_RESIZES 5

/* Judges the lives of one origin. A part is one of many ways to pick from a larger group, some of
 * which rise by chance, so it must rise like clockwork. */
struct pile survivors_judge(const struct run_outline *run, struct life_list origin, bool is_part);

/* Sets the generations anew, from the lives that are kept. */
void pile_count_generations(struct pile *pile);

void pile_free(struct pile *pile);
