/* Objects from stacks that create again and again and never destroy. Their sum can only rise, so it
 * shows a leak that loading and unloading hide in the totals. They are all live or leaked at the
 * end of the run, so this covers folded history too. */
#pragma once

#include "analysis/model/state.h"
#include "analysis/model/trends.h"

struct never_freed {
    const struct trace_ledger *ledger;
    uint64_t (*kept)[TRACE_CORE_KINDS]; /* By stack: how many were never destroyed. To be freed. */
};

struct never_freed never_freed_find(const struct lifetimes *table);

/* Whether a row that is live or leaked at the end is one of them. */
bool never_freed_includes(const struct never_freed *set, const struct lifetime *row);

/* trends_growth(), raised where their sum rises steadily and the totals do not. */
struct growth growth_with_never_freed(const struct trends *trends, const struct lifetimes *table);
