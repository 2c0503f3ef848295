/* The hoard: objects from stacks that create again and again and never destroy. It can only rise,
 * so it shows a leak that loading and unloading hide in the totals. */
#pragma once

#include "cli/analysis/changes.h"
#include "cli/analysis/growth.h"

/* Both take the ledger at the end of the run, and so cover folded history too. */

/* Raises `growth` where the hoard rises steadily and the totals do not. */
void hoard_add_growth(struct growth *growth, const struct trace_ledger *end);

/* The hoard as it was at the end of a frame. */
void hoard_take_origins(struct origins *origins, const struct trace_ledger *end, uint64_t frame,
                        struct symbols *symbols);
