/* A pattern that chooses objects by their name or by their creation stack. */
#pragma once

#include "cli/symbols/symbols.h"
#include "trace/util/map.h"

struct selector {
    char *pattern;
    bool by_site;
    bool matched;            /* Something, in any capture so far. */
    struct trace_map stacks; /* The answer for each stack seen. */
};

/* `name` may be NULL. */
bool selector_matches(struct selector *selector, const char *name,
                      const struct symbol_stack *stack);

/* Whether the stack with this id is cut short or left out, so that any site pattern might match. */
static inline bool stack_is_doubtful(const struct trace_ledger *ledger, uint32_t id)
{
    const struct trace_call_stack *stack = trace_ledger_stack(ledger, id);
    return !stack || stack->cut;
}

/* Forgets the stacks. Call before the symbols they came from are closed. */
void selector_reset(struct selector *selector);

static inline const char *selector_kind(const struct selector *selector)
{
    return selector->by_site ? "site" : "name";
}
