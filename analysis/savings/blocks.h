/* The patterns of how blocks are filled. They need no `use`. */
#pragma once

#include "analysis/savings/saving.h"

/* The moments at which blocks are looked at. */
enum block_moment {
    BLOCKS_AT_PEAK, /* Of allocated bytes. */
    BLOCKS_AT_STEADY,
    BLOCKS_WHERE_SLACK_LASTS,
    BLOCK_MOMENTS,
};

/* All states but the first may be NULL. The ids of the savings are kept in `id_lists`. */
void savings_of_blocks(struct savings *savings, const struct run *run,
                       struct state *const states[BLOCK_MOMENTS], struct interner *id_lists);
