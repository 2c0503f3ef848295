#include "analysis/report/limit.h"

#include <inttypes.h>
#include <string.h>

#include "base/program/memory.h"

void measurement_unknown(struct measurement *measurement, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!measurement->reason)
        measurement->reason = new_text_from(format, arguments);
    va_end(arguments);
}

void measurement_lacks_stacks(struct measurement *measurement)
{
    measurement_unknown(measurement, "site patterns need stacks, and %s",
                        analysis_is_foreign(measurement->analysis)
                            ? "another tool's file has none"
                            : "this capture has none; record it with vkrmv run or VKRMV_STACKS=1");
}

void measurement_bound(struct measurement *measurement, uint64_t most)
{
    if (measurement->value <= measurement->allowed && most > measurement->allowed)
        measurement_unknown(
            measurement,
            "the figure is between %" PRIu64 " and %" PRIu64 " bytes, as some stacks were cut "
            "short or left out and their missing frames could match; limit these objects by name, "
            "or see \"Whole and cut stacks\" in stacks.md",
            measurement->value, most);
}

bool measurement_is_beside(const struct measurement *measurement, const char *key)
{
    for (const struct measurement *other = measurement->all; other->type; other++) {
        if (strcmp(other->type->key, key) == 0 &&
            (!other->selection || other->selection == measurement->selection))
            return true;
    }
    return false;
}

uint64_t measurement_bytes(const struct measurement *measurement, struct scope scope, bool doubts)
{
    scope.doubts = doubts ? measurement->analysis->ledger : NULL;
    return state_counted_bytes(measurement->analysis->end, item_is_in_scope, &scope);
}

void measure_at_end(struct measurement *measurement)
{
    const struct suppressions *suppressions = measurement->suppressions;
    const uint64_t all = measurement_bytes(measurement, measurement->scope, false);
    measurement->state = measurement->analysis->end;
    measurement->scope.suppressions = suppressions;
    measurement->value = measurement_bytes(measurement, measurement->scope, false);
    measurement->suppressed = all > measurement->value ? all - measurement->value : 0;

    for (size_t i = 0; i < suppressions->count; i++) {
        if (suppressions->at[i].by_site && measurement_exceeds(measurement) &&
            !analysis_has_stacks(measurement->analysis))
            measurement_lacks_stacks(measurement);
    }
    measurement_bound(measurement, measurement_bytes(measurement, measurement->scope, true));
}

void explain_scope(const struct measurement *measurement, struct document *document, size_t depth)
{
    document_groups(document, measurement->analysis,
                    groups_find(measurement->state, GROUP_BY_ORIGIN, item_is_in_scope,
                                &measurement->scope, LIMIT_CULPRITS),
                    depth);
}

void explain_with_long_stacks(const struct measurement *measurement, struct document *document)
{
    explain_scope(measurement, document, STACK_DEPTH);
}
