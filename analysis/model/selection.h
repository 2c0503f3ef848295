/* Follows how many bytes a selector matches at once: the matching allocations, plus the matching
 * resources that are bound into other allocations. It sees only the history that is not folded. */
#pragma once

#include "analysis/model/scope.h"
#include "trace/ledger/consumer.h"

/* The greatest value so far, and where it was first reached. */
struct peak {
    uint64_t value, position;
};

static inline void peak_raise(struct peak *peak, uint64_t value, const struct trace_ledger *ledger)
{
    if (value > peak->value)
        *peak = (struct peak){value, ledger->totals.now.position};
}

/* Whether what the selector only might match is counted. */
enum certainty {
    SURELY,
    POSSIBLY,
    CERTAINTY_COUNT,
};

struct selection {
    struct trace_consumer consumer;
    struct selector *selector;
    struct symbols *symbols;
    uint64_t bytes[CERTAINTY_COUNT];
    struct peak peaks[CERTAINTY_COUNT];
};

/* Its consumer is yet to be attached. */
struct selection selection_make(struct selector *selector, struct symbols *symbols);

bool selection_matches(const struct selection *selection, const struct trace_ledger *ledger,
                       const struct trace_object *object, enum certainty certainty);
