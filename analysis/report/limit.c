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

void measurement_lacks_objects(struct measurement *measurement)
{
    measurement_unknown(measurement, "%s did not record views, samplers, fences and the like",
                        analysis_is_foreign(measurement->analysis)
                            ? "another tool wrote this file, and"
                            : "an older vkrmv made this capture, and");
}

void measure_growth(struct measurement *measurement, const struct growth *growth,
                    const char *overrun)
{
    measurement->value = growth->rate;
    measurement->state = measurement->analysis->end; /* So that the peak is not visited. */
    const struct rise *rise = &growth->rises[growth->rises[0].rate != growth->rate];
    measurement->uneven =
        growth->rate && 2 * (rise->to.step - rise->from.step) < growth->clock->steps;
    if (growth->known)
        measurement->per = growth->clock->unit;
    else
        measurement_unknown(measurement,
                            "growth needs at least %d frames, or submits where nothing presents, "
                            "and the capture has %s",
                            RISE_MIN_STEPS,
                            counted(growth->clock->steps, growth->clock->unit).text);
    if (growth->overrun && !measurement_exceeds(measurement))
        measurement_unknown(
            measurement,
            "the program went on to gain %s after its frames and submits had stopped, "
            "and there is no step to measure that by",
            overrun);
}

void measurement_bound(struct measurement *measurement, uint64_t most, const char *why)
{
    if (most > measurement->most)
        measurement->most = most;
    if (measurement->value <= measurement->allowed && most > measurement->allowed)
        measurement_unknown(
            measurement, "the figure is between %" PRIu64 " and %" PRIu64 "%s, as %s",
            measurement->value, most, measurement->type->form == AMOUNT_COUNT ? "" : " bytes", why);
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

uint64_t measurement_at_end(const struct measurement *measurement, struct scope scope, bool doubts)
{
    scope.doubts = doubts ? measurement->analysis->ledger : NULL;
    const struct state *end = measurement->analysis->end;
    if (measurement->type->form != AMOUNT_COUNT)
        return state_counted_bytes(end, item_is_in_scope, &scope);

    uint64_t count = 0;
    state_foreach (item, end)
        count += item_is_in_scope(item, &scope) ? item->count : 0;
    return count;
}

void measure_at_end(struct measurement *measurement)
{
    const struct suppressions *suppressions = measurement->suppressions;
    const uint64_t all = measurement_at_end(measurement, measurement->scope, false);
    measurement->state = measurement->analysis->end;
    measurement->scope.suppressions = suppressions;
    measurement->value = measurement_at_end(measurement, measurement->scope, false);
    measurement->suppressed = all > measurement->value ? all - measurement->value : 0;

    for (size_t i = 0; i < suppressions->count; i++) {
        if (suppressions->at[i].by_site && measurement_exceeds(measurement) &&
            !analysis_has_stacks(measurement->analysis))
            measurement_lacks_stacks(measurement);
    }
    measurement_bound(measurement, measurement_at_end(measurement, measurement->scope, true),
                      AS_STACKS_ARE_CUT);
}

void explain_scope(const struct measurement *measurement, struct document *document, size_t depth)
{
    const struct state *state = measurement->state;
    const struct scope *scope = &measurement->scope;
    document_groups(
        document, measurement->analysis,
        measurement->type->form == AMOUNT_COUNT
            ? groups_find_by_count(state, item_is_in_scope, scope, LIMIT_CULPRITS)
            : groups_find(state, GROUP_BY_ORIGIN, item_is_in_scope, scope, LIMIT_CULPRITS),
        depth);
}

void explain_with_long_stacks(const struct measurement *measurement, struct document *document)
{
    explain_scope(measurement, document, STACK_DEPTH);
}
