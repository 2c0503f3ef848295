/* Choosing the objects that a limit is about: by a pattern, by heap, and without known leaks. */
#pragma once

#include "analysis/model/parts.h"
#include "base/containers/map.h"

struct state;

/* Chooses objects by a pattern for their name or their creation stack, or else as a part. */
struct selector {
    char *pattern;
    bool by_site;
    struct part part;
    int64_t vagueness;        /* For a category: category_vagueness() of the images so far. */
    bool matched;             /* Something, in any capture so far. */
    bool matched_a_stack;     /* In this capture. */
    struct stack_match doubt; /* The greatest that a stack of this capture has raised. */
    struct map stacks;        /* The answer for each stack seen. */
};

/* For a pattern. `name` may be NULL, and so may `stack` unless the selector is by site. */
enum match_answer selector_match(struct selector *selector, const char *name,
                                 const struct symbol_stack *stack);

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
    struct map rows; /* Those that they cover, in the states that they have been applied to. */
};

/* Whether a pattern matches the row itself. */
bool suppressions_match(const struct suppressions *suppressions, const struct lifetime *row);

/* Adds to `rows`. A known leak takes with it the memory that holds nothing else, and dedicated
 * memory takes its resource. A suppressed block does not hide what else is leaked inside it. */
void suppressions_apply(struct suppressions *suppressions, const struct state *state);

/* Forgets the rows and the stacks. */
void suppressions_reset(struct suppressions *suppressions);

/* All but the filter may be zero. */
struct scope {
    row_filter *filter;
    struct selector *selector;
    const struct suppressions *suppressions;
    const enum trace_heap *heap;
    bool with_doubts; /* What the selector only might match counts too. */
};

/* Its data is a scope. */
row_filter is_in_scope;
