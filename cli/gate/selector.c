#include "cli/gate/selector.h"

#include "cli/util/maps.h"

static bool stack_matches(struct selector *selector, const struct symbol_stack *stack)
{
    static bool answers[] = {false, true};
    bool *answer = trace_map_get(&selector->stacks, (uintptr_t)stack);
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
    trace_map_clear(&selector->stacks, NULL);
}
