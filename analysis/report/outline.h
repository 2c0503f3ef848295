/* The branches of a breakdown that matter most, as so many lines. Under every open branch the lines
 * add up to it, as what is not shown of it gets a line too. */
#pragma once

#include "analysis/model/breakdown.h"

struct outline_line {
    unsigned depth;
    char *label;
    struct trace_tally sides[2];
    const struct branch *branch; /* NULL for the rest of the branch above. */
    bool is_open;                /* The lines after it are its parts. */
};

struct outline {
    struct outline_line *lines;
    size_t count;
};

enum outline_order {
    LARGEST_FIRST,      /* At the first moment, or else at the second. */
    MOST_CHANGED_FIRST, /* From the first to the second. Gains are listed first. */
};

/* The descendants of `root`, in at most `most` lines. Branches that weigh less than `least` bytes
 * stay closed. It borrows from the breakdown. */
struct outline outline_make(const struct branch *root, enum outline_order order, size_t most,
                            uint64_t least);

void outline_free(struct outline *outline);
