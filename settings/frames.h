/* Khronos's frame sets: a list of FIRST, FIRST-COUNT or FIRST-COUNT-STEP. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FRAME_SET_MAX 128

struct frame_range {
    uint64_t first, last, step; /* `last` is a member, or UINT64_MAX for a range without end */
};

/* All zeros is the empty set. */
struct frame_set {
    unsigned count;
    struct frame_range ranges[FRAME_SET_MAX];
};

/* Returns NULL, or a static phrase saying what is wrong; the set is then empty. A COUNT of 0 means
 * without end. */
const char *frame_set_parse(const char *text, struct frame_set *set);

/* Writes what frame_set_parse() reads, cut to fit `size`. */
void frame_set_format(const struct frame_set *set, char *text, size_t size);

/* A few comparisons per range, and one test for the empty set. */
static inline bool frame_set_contains(const struct frame_set *set, uint64_t frame)
{
    for (unsigned i = 0; i < set->count; i++) {
        const struct frame_range *range = &set->ranges[i];

        if (frame >= range->first && frame <= range->last &&
            (frame - range->first) % range->step == 0)
            return true;
    }
    return false;
}
