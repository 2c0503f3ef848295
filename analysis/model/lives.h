/* The table of lifetimes as the test of survivors reads it: one life for each object, in steps. It
 * has those that were alive at the end of the last step, which is before a program cleans up, and
 * those that died old or lately. */
#pragma once

#include "analysis/model/lifetimes.h"

struct life {
    struct lifetime *row;
    uint64_t born, died; /* In steps. That of a survivor is the number of steps in the run. */
    struct life *holder; /* The memory that it lies in or what owns it, if that lasts as long. */
    uint64_t bytes;      /* Of memory: its own, and the driver's that it holds. */
    uint64_t
        filled; /* Of a pool, the objects in it. Of memory, the bytes that it got early and kept. */
    uint64_t longest_short; /* The longest life of its stack and kind that is only in the sums. */

    bool is_judged; /* Otherwise it is only here to hold others, and may have no stack. */

    bool replaces; /* See replacements.h. */
    size_t pile;   /* 1 + the index of the pile that has it, or 0. */
};

struct lives {
    struct step_axis axis;
    struct life *at; /* Oldest first. */
    size_t count;
};

/* Only those kinds are judged that have survivors from `least_parts` or more sixteenths of the run.
 * The caller frees `at`. */
struct lives lives_find(struct lifetimes *table, struct symbols *symbols, struct step_axis axis,
                        unsigned least_parts);

/* Some of them, oldest first. A zeroed one is empty. */
struct life_list {
    struct life **at;
    size_t count;
};

static inline uint64_t life_age(const struct life *life)
{
    return life->died - life->born;
}
