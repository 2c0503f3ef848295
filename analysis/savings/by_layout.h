/* The patterns that need no `use`: how blocks are filled, and the formats of textures. */
#pragma once

#include "analysis/savings/saving.h"

/* Adds what shows at the peak of allocated bytes, and in `held`, a state with slack that lasts,
 * which may be NULL. `most_used` is the peak of used bytes, below which no slack can bring it. */
void savings_by_layout(struct savings *savings, const struct state *peak, const struct state *held,
                       uint64_t most_used);
