/* Objects from stacks that create again and again and never destroy. Their sum can only rise,
 * so it shows a leak that loading and unloading hide in the totals. */
#pragma once

#include "analysis/model/groups.h"
#include "analysis/model/growth.h"

/* Both take the ledger at the end of the run, and so cover folded history too. */

/* Raises `growth` where that sum rises steadily and the totals do not. */
void never_freed_add_growth(struct growth *growth, const struct trace_ledger *end);

/* Groups by origin those that existed at the end of a frame. */
void never_freed_group(struct grouper *origins, const struct trace_ledger *end, uint64_t frame,
                       struct symbols *symbols);
