/* A saving is one change to the program, and what it would gain. */
#pragma once

#include "analysis/savings/proposals.h"

struct saving {
    enum pattern pattern;
    enum caveat caveat;
    /* By how much used bytes would fall, or for blocks allocated bytes: */
    uint64_t bytes;        /* Their peak. */
    uint64_t steady_bytes; /* At the steady state. */
    uint64_t frees;        /* The most at any one time. */
    uint64_t misplaced;    /* Bytes that are in the wrong kind of memory, which frees none. */

    struct trace_tally tally;
    const struct lifetime *example; /* The largest. Borrowed. */
    const struct lifetime *culprit; /* Whose stack to show: that, or what keeps a block. */
    const struct state *state;      /* That it is an example from, or NULL. */
    struct id_list ids;             /* Borrowed. */
    struct phrase evidence;
    const char *advice;
    const char *allocator; /* What else it takes for the GPU to get the memory back; or NULL. */
};

/* A zeroed one is empty. */
struct savings {
    struct saving *at; /* For the owner to free. */
    size_t count;
};

/* With its words, and without its figures. */
struct saving saving_of_proposal(const struct proposals *proposals,
                                 const struct proposal *proposal);

static inline bool saving_is_certain(const struct saving *saving)
{
    return caveat_types[saving->caveat].sureness == SURENESS_CERTAIN;
}

/* What it is ranked by: the larger of its figures at the peak and at the steady state. */
uint64_t saving_stake(const struct saving *saving);

/* A saving is worth the reader's time if it is this share of the peak. */
static inline bool saving_is_worthwhile(uint64_t bytes, uint64_t peak)
{
    return bytes && bytes >= peak / 100;
}

/* The largest first. The certain ones keep their order, on which their figures depend. */
void savings_rank(struct savings *savings);
