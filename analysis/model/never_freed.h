/* Objects from stacks that create again and again and never destroy. Their sum can only rise, so it
 * shows a leak that loading and unloading hide in the totals. All of it is found from the ledger at
 * the end of the run, and so covers folded history too. */
#pragma once

#include "analysis/model/trends.h"

struct never_freed {
    const struct trace_ledger *ledger;
    uint64_t (*kept)[TRACE_CORE_KINDS]; /* By stack: how many were never destroyed. To be freed. */
};

struct never_freed never_freed_find(const struct trace_ledger *end);

/* Whether an object that is live or leaked at the end is one of them. */
bool never_freed_includes(const struct never_freed *set, const struct trace_created *created);

/* trends_growth(), raised where their sum rises steadily and the totals do not. */
struct growth growth_with_never_freed(const struct trends *trends, const struct trace_ledger *end);
