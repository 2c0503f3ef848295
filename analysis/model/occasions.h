/* Things that a program does again and again at no fixed rate, and that a leak may go with: visits
 * to one place, which its snapshots tell, resizes and levels. */
#pragma once

#include "analysis/model/lives.h"

#define MOST_RESIZES 1024

/* The last ticks at which a swapchain or a render target was made. A zeroed one has none. */
struct resizes {
    struct step_counts *at; /* For the owner to free. */
    size_t count;

    /* Private: they tell whether the flags of an attachment mean anything. */
    int64_t vagueness;
    bool has_vague_mips;
};

/* Hears of each new object. */
void resizes_follow(struct resizes *resizes, const struct trace_object *object);

/* Snapshots whose names have the same mask_numbers(): "menu1" and "menu2", but not "menu". */
struct place {
    char *mask; /* "menu#" */
    const struct trace_named_moment **visits;
    size_t count;
};

struct places {
    struct place *at; /* In the order of their first visits. */
    size_t count;
};

/* They borrow from the ledger. The snapshots at exit and at failed allocations are left out. */
struct places places_find(const struct trace_ledger *ledger);
void places_free(struct places *places);

/* Whether the user chose the name. One that vkrmv made up, such as "frame 2", names no place. */
bool place_is_named(const struct place *place);

/* Whether the object was made before the snapshot. */
static inline bool lifetime_precedes(const struct lifetime *row,
                                     const struct trace_named_moment *snapshot)
{
    return row->born_folded ? row->time <= snapshot->place.time
                            : row->born <= snapshot->place.position;
}

/* If the run ends in a menu, the step at which the last level was unloaded; else its last step. It
 * does so if a fifth of its content goes at once, in its second half, and little comes after. */
uint64_t find_last_load(const struct lives *lives, const struct life_sums *ended);
