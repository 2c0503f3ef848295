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

/* Takes "in 300 frames" off the end. Returns false if that is there but has no number. */
static bool take_steps(struct slice *text, uint64_t *steps)
{
    if (!take_ending(text, "frames") && !take_ending(text, "submits") &&
        !take_ending(text, "frame") && !take_ending(text, "submit"))
        return true;
    const char *start = text->end;
    while (start > text->at && (ascii_is_digit(start[-1]) || start[-1] == ','))
        start--;
    char *number = must(strndup(start, (size_t)(text->end - start)));
    struct amount amount = {0};
    const bool is_number = !amount_parse(number, AMOUNT_COUNT, &amount);
    free(number);
    *steps = amount_of(&amount, 0);
    *text = slice_trim((struct slice){text->at, start});
    return is_number && *steps && take_ending(text, "in");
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
    if (type->traits & FIGURE_OVER_STEPS && !take_steps(&rest, &limit->steps))
        return "expected a count, or one such as 40 in 300 frames";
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

static bool limits_bind(const struct limit limits[MAX_FIGURES], const struct part_limits *parts)
{
    bool any = false;
    for (size_t i = 0; i < MAX_FIGURES; i++)
        any |= limits[i].given && !limits[i].lifted;
    for (size_t i = 0; parts && i < parts->count; i++)
        any |= !parts->at[i].limit.lifted;
    return any;
}

bool budget_binds(const struct budget *budget)
{
    bool any = limits_bind(budget->limits, &budget->parts);
    for (size_t i = 0; i < budget->group_count; i++)
        any |= limits_bind(budget->groups[i].limits, NULL);
    for (size_t i = 0; i < budget->process_count; i++)
        any |= limits_bind(budget->processes[i].limits, &budget->processes[i].parts);
    return any;
}

struct limit *part_limits_entry(struct part_limits *limits, struct part part, size_t index)
{
    for (size_t i = 0; i < limits->count; i++) {
        if (parts_are_equal(limits->at[i].part, part) && limits->at[i].index == index)
            return &limits->at[i].limit;
    }
    *APPEND(limits->at, limits->count) = (struct part_limit){part, index};
    return &limits->at[limits->count - 1].limit;
}

bool part_has_figure(struct part part, const struct figure_type *type)
{
    if (part_is_beside(part))
        return type->traits & FIGURE_ESSENTIAL;
    return type->traits & (part.type == PART_KIND ? FIGURE_BY_KIND : FIGURE_BY_PATTERN);
}

static void apply_parts(struct part_limits *result, const struct part_limits *more)
{
    for (size_t i = 0; i < more->count; i++)
        *part_limits_entry(result, more->at[i].part, more->at[i].index) = more->at[i].limit;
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
        apply_parts(&result->parts, &section->parts);
        if (section->tolerance.given)
            result->tolerance = section->tolerance;
    }
}

struct budget_process budget_for(struct budget *budget, const struct trace_info *info)
{
    struct budget_process result = {.tolerance = budget->tolerance};
    memcpy(result.limits, budget->limits, sizeof result.limits);
    apply_parts(&result.parts, &budget->parts);
    if (*info->identity.label)
        apply_sections(&result, budget, info->identity.label);
    if (!result.matched)
        apply_sections(&result, budget, info->process.name);
    return result;
}

const char *made_on_name(enum made_on_key origin)
{
    return origin == MADE_ON_GPU ? "gpu" : "driver";
}

const char *made_on_value(enum made_on_key origin, const struct trace_info *info)
{
    return origin == MADE_ON_GPU ? info->gpu.name : info->gpu.driver;
}

const struct made_on *budget_made_on(const struct budget *budget, enum made_on_key origin)
{
    for (size_t i = 0; i < budget->made_on_count; i++) {
        if (budget->made_on[i].origin == origin)
            return &budget->made_on[i];
    }
    return NULL;
}

bool budget_fits(const struct budget *budget, enum made_on_key origin,
                 const struct trace_info *info)
{
    for (size_t i = 0; i < budget->made_on_count; i++) {
        if (budget->made_on[i].origin == origin &&
            pattern_matches(budget->made_on[i].pattern, made_on_value(origin, info)))
            return true;
    }
    return !budget_made_on(budget, origin) || !*made_on_value(origin, info);
}

void budget_free(struct budget *budget)
{
    for (size_t i = 0; i < budget->made_on_count; i++)
        free(budget->made_on[i].pattern);
    free(budget->made_on);
    free(budget->text);
    free(budget->parts.at);
    for (size_t i = 0; i < budget->process_count; i++) {
        free(budget->processes[i].pattern);
        free(budget->processes[i].parts.at);
    }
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
