/* What a program goes on making and keeping while it runs, whether or not it frees that at exit. */
#pragma once

#include "analysis/model/piles.h"
#include "analysis/model/trends.h"

/* One bug, or one suspect: a pile, together with those that follow from it. */
struct hoard {
    const struct pile *pile;
    uint64_t bytes;                       /* Of the memory that all of them hold, each byte once. */
    uint64_t followers[TRACE_KIND_COUNT]; /* Their objects. */
};

struct accumulation {
    bool known; /* False if the run has fewer than LEAST_STEPS. */
    struct run_outline run;
    struct piles piles; /* Those of the type PILE_NONE have been dismissed. */

    /* Those that accumulate come first, and each sort has the most bytes first. */
    struct hoard *hoards;
    size_t count, sure_count;

    /* What the piles that accumulate add in each step. */
    double allocated, bound, driver;
    double objects[TRACE_KIND_COUNT];
};

/* It goes by frames, unless there are too few or the rise by later submits is steeper. It borrows
 * from the table and the sums. */
struct accumulation *accumulation_find(struct lifetimes *table, const struct life_sums *ended,
                                       const struct trends *trends, struct symbols *symbols);

/* Accepts NULL. */
void accumulation_free(struct accumulation **accumulation);

/* Bytes in each step. Resources lie in allocations, so only the larger of those two counts. */
static inline double accumulation_bytes(const struct accumulation *all)
{
    return (all->allocated > all->bound ? all->allocated : all->bound) + all->driver;
}

/* Whether the pile's bytes count in those of the hoard. */
bool hoard_has_bytes_of(const struct hoard *hoard, const struct pile *pile);

/* The kind that gains the most objects. */
enum trace_kind accumulation_steepest(const struct accumulation *all);

/* Whether a pile counts towards the rates. */
static inline bool pile_counts(const struct pile *pile)
{
    return pile_accumulates(pile) && (!pile->leader || pile_accumulates(pile->leader));
}
