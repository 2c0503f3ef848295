#include "analysis/gate/budget.h"

#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/text/slice.h"

/* Steps back over an ending, in any letter case. */
static bool take_ending(struct slice *text, const char *ending)
{
    const size_t length = strlen(ending);
    if (slice_length(*text) <= length ||
        !slice_is((struct slice){text->end - length, text->end}, ending))
        return false;
    *text = slice_trim((struct slice){text->at, text->end - length});
    return true;
}

const char *limit_parse(struct limit *limit, const struct figure_type *type, const char *text)
{
    static const char *const steps[] = {"/frame",   "/submit",   "/ frame",
                                        "/ submit", "per frame", "per submit"};
    struct slice rest = slice_trim(slice_of(text));
    *limit = (struct limit){.given = true, .lifted = slice_is(rest, LIMIT_NONE)};
    if (limit->lifted)
        return NULL;
    limit->if_known = take_ending(&rest, LIMIT_IF_KNOWN);
    for (size_t i = 0; type->traits & FIGURE_RATE && i < LENGTH(steps); i++) {
        if (take_ending(&rest, steps[i]))
            break;
    }
    char *amount = must(strndup(rest.at, slice_length(rest)));
    const char *problem = amount_parse(amount, type->form, &limit->amount);
    free(amount);
    return problem;
}

const char *tolerance_parse(struct limit *tolerance, const char *text)
{
    tolerance->given = true;
    return amount_parse(text, AMOUNT_SIZE_OR_PERCENT, &tolerance->amount);
}

bool limits_any(const struct limit limits[MAX_FIGURES])
{
    for (size_t i = 0; i < MAX_FIGURES; i++) {
        if (limits[i].given)
            return true;
    }
    return false;
}

static void apply_sections(struct budget_process *result, struct budget *budget, const char *name)
{
    for (size_t i = 0; i < budget->process_count; i++) {
        struct budget_process *section = &budget->processes[i];
        if (!pattern_matches(section->pattern, name))
            continue;
        result->matched = section->matched = true;
        for (size_t j = 0; j < MAX_FIGURES; j++) {
            if (section->limits[j].given)
                result->limits[j] = section->limits[j];
        }
        if (section->tolerance.given)
            result->tolerance = section->tolerance;
    }
}

struct budget_process budget_for(struct budget *budget, const struct trace_info *info)
{
    struct budget_process result = {.tolerance = budget->tolerance};
    memcpy(result.limits, budget->limits, sizeof result.limits);
    if (*info->identity.label)
        apply_sections(&result, budget, info->identity.label);
    if (!result.matched)
        apply_sections(&result, budget, info->process.name);
    return result;
}

void budget_free(struct budget *budget)
{
    for (size_t i = 0; i < budget->process_count; i++)
        free(budget->processes[i].pattern);
    free(budget->processes);
    for (size_t i = 0; i < budget->group_count; i++)
        free(budget->groups[i].selector.pattern);
    for (size_t i = 0; i < budget->suppressions.count; i++)
        free(budget->suppressions.at[i].pattern);
    for (size_t i = 0; i < budget->allocator_count; i++)
        free(budget->allocators[i]);
    free(budget->groups);
    free(budget->suppressions.at);
    free(budget->allocators);
    *budget = (struct budget){0};
}
