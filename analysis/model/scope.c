#include "analysis/model/scope.h"

#include "analysis/model/state.h"
#include "base/program/maps.h"

static enum match_answer match_stack(struct selector *selector, const struct symbol_stack *stack)
{
    struct stack_match *match = map_get(&selector->stacks, (uintptr_t)stack);
    if (!match) {
        match = map_entry(&selector->stacks, (uintptr_t)stack, sizeof *match);
        *match = symbol_stack_may_match(stack, selector->pattern);
        selector->matched_a_stack |= match->answer == MATCH_YES;
        if (match->answer == MATCH_MAYBE && match->doubt > selector->doubt.doubt)
            selector->doubt = *match;
    }
    return match->answer;
}

enum match_answer selector_match(struct selector *selector, const char *name,
                                 const struct symbol_stack *stack)
{
    enum match_answer answer = MATCH_NO;
    if (selector->by_site)
        answer = match_stack(selector, stack);
    else if (name && pattern_matches(selector->pattern, name))
        answer = MATCH_YES;
    selector->matched |= answer == MATCH_YES;
    return answer;
}

void selector_reset(struct selector *selector)
{
    map_clear(&selector->stacks, free);
    selector->matched_a_stack = false;
    selector->doubt = (struct stack_match){0};
}

static bool is_suppressed(const struct suppressions *suppressions, const struct lifetime *row)
{
    return map_get(&suppressions->rows, (uintptr_t)row);
}

static void suppress(struct suppressions *suppressions, const struct lifetime *row)
{
    map_put(&suppressions->rows, (uintptr_t)row, (void *)row);
}

static bool holds_only_suppressed(const struct suppressions *suppressions,
                                  const struct layout *layout)
{
    for (size_t i = 0; i < layout->count; i++) {
        if (!is_suppressed(suppressions, layout->at[i].resource))
            return false;
    }
    return layout->count;
}

bool suppressions_match(const struct suppressions *suppressions, const struct lifetime *row)
{
    bool matches = false; /* Every selector sees the row, so that each knows whether it matched. */
    for (size_t i = 0; suppressions && i < suppressions->count; i++)
        matches |=
            selector_match(&suppressions->at[i], lifetime_name_then(row), row->stack) == MATCH_YES;
    return matches;
}

void suppressions_apply(struct suppressions *suppressions, const struct state *state)
{
    state_foreach (row, state) {
        if (suppressions_match(suppressions, row))
            suppress(suppressions, row);
    }
    state_foreach_layout (layout, state) {
        if (holds_only_suppressed(suppressions, layout))
            suppress(suppressions, layout->memory);
    }
    state_foreach (row, state) {
        const struct layout *layout = state_layout(state, row->memory);
        if (layout && lifetime_has(layout->memory, TRACE_FLAG_DEDICATED) &&
            is_suppressed(suppressions, layout->memory))
            suppress(suppressions, row);
    }
}

void suppressions_reset(struct suppressions *suppressions)
{
    map_clear(&suppressions->rows, NULL);
    for (size_t i = 0; i < suppressions->count; i++)
        selector_reset(&suppressions->at[i]);
}

bool is_in_scope(const struct lifetime *row, const void *data)
{
    const struct scope *scope = data;
    struct selector *selector = scope->selector;
    if (!scope->filter(row, NULL) || (scope->heap && row->heap != *scope->heap) ||
        (scope->suppressions && is_suppressed(scope->suppressions, row)))
        return false;
    if (!selector || selector->part.type != PART_NONE)
        return !selector || part_includes(selector->part, row, selector->vagueness);
    return selector_match(selector, lifetime_name_then(row), row->stack) >=
           (scope->with_doubts ? MATCH_MAYBE : MATCH_YES);
}
