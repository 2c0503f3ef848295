#include "analysis/model/scope.h"

#include "base/program/maps.h"

static bool stack_matches(struct selector *selector, const struct symbol_stack *stack)
{
    static bool answers[] = {false, true};
    bool *answer = map_get(&selector->stacks, (uintptr_t)stack);
    if (!answer) {
        answer = &answers[symbol_stack_matches(stack, selector->pattern)];
        map_put(&selector->stacks, (uintptr_t)stack, answer);
    }
    return *answer;
}

bool selector_matches(struct selector *selector, const char *name, const struct symbol_stack *stack)
{
    bool matches = selector->by_site ? stack_matches(selector, stack)
                                     : name && pattern_matches(selector->pattern, name);
    selector->matched |= matches;
    return matches;
}

void selector_reset(struct selector *selector)
{
    map_clear(&selector->stacks, NULL);
}

bool selector_might_match(const struct selector *selector, const struct trace_ledger *ledger,
                          uint32_t stack)
{
    const struct trace_call_stack *found = trace_ledger_stack(ledger, stack);
    return selector->by_site && (!found || found->cut);
}

static bool is_suppressed(const struct suppressions *suppressions, const struct item *item)
{
    return map_get(&suppressions->items, (uintptr_t)item);
}

static void suppress(struct suppressions *suppressions, const struct item *item)
{
    map_put(&suppressions->items, (uintptr_t)item, (void *)item);
}

static bool holds_only_suppressed(const struct suppressions *suppressions,
                                  const struct layout *layout)
{
    for (size_t i = 0; layout && i < layout->count; i++) {
        if (!is_suppressed(suppressions, layout->at[i].resource))
            return false;
    }
    return layout && layout->count;
}

void suppressions_apply(struct suppressions *suppressions, const struct state *state)
{
    if (!suppressions->count)
        return;

    /* Every selector sees every item, so that each knows whether it matched. */
    for (size_t i = 0; i < suppressions->count; i++) {
        state_foreach (item, state) {
            if (selector_matches(&suppressions->at[i], item->name, item->stack))
                suppress(suppressions, item);
        }
    }
    state_foreach (item, state) {
        if (holds_only_suppressed(suppressions, item->layout) ||
            (item->memory && item_has(item->memory, TRACE_FLAG_DEDICATED) &&
             is_suppressed(suppressions, item->memory)))
            suppress(suppressions, item);
    }
}

void suppressions_reset(struct suppressions *suppressions)
{
    map_clear(&suppressions->items, NULL);
    for (size_t i = 0; i < suppressions->count; i++)
        selector_reset(&suppressions->at[i]);
}

bool item_is_in_scope(const struct item *item, const void *data)
{
    const struct scope *scope = data;
    return scope->filter(item, NULL) && (!scope->heap || item->heap == *scope->heap) &&
           (!scope->suppressions || !is_suppressed(scope->suppressions, item)) &&
           (!scope->selector || selector_matches(scope->selector, item->name, item->stack) ||
            (scope->doubts &&
             selector_might_match(scope->selector, scope->doubts, item->as.created.stack)));
}
