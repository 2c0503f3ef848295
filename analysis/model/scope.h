/* Choosing the objects that a limit is about: by a pattern, by heap, and without known leaks. */
#pragma once

#include "analysis/model/state.h"
#include "base/containers/map.h"

/* A pattern that chooses objects by their name or by their creation stack. */
struct selector {
    char *pattern;
    bool by_site;
    bool matched;      /* Something, in any capture so far. */
    struct map stacks; /* The answer for each stack seen. */
};

/* `name` may be NULL, and so may `stack` unless the selector is by site. */
bool selector_matches(struct selector *selector, const char *name,
                      const struct symbol_stack *stack);

/* Whether it might match frames that are missing from the stack with this id. */
bool selector_might_match(const struct selector *selector, const struct trace_ledger *ledger,
                          uint32_t stack);

/* Forgets the stacks. Call before the symbols they came from are closed. */
void selector_reset(struct selector *selector);

static inline const char *selector_kind(const struct selector *selector)
{
    return selector->by_site ? "site" : "name";
}

/* Known leaks. */
struct suppressions {
    struct selector *at;
    size_t count;
    struct map items; /* Those of one state that they cover. */
};

/* Fills in `items`. A known leak takes with it the memory that holds nothing else, and dedicated
 * memory takes its resource. A suppressed block does not hide what else is leaked inside it. */
void suppressions_apply(struct suppressions *suppressions, const struct state *state);

/* Forgets the items and the stacks. */
void suppressions_reset(struct suppressions *suppressions);

/* All but the filter may be NULL. */
struct scope {
    item_filter *filter;
    struct selector *selector;
    const struct suppressions *suppressions;
    const enum trace_heap *heap;
    const struct trace_ledger *doubts; /* If set, what the selector might match there counts too. */
};

/* Its data is a scope. */
item_filter item_is_in_scope;
