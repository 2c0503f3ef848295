#include "analysis/gate/budget.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/program/memory.h"

/* The length of a rate without a "/frame" or " per submit" at its end. */
static size_t without_step(const char *text)
{
    static const char *const endings[] = {"/frame",   "/submit",   "/ frame",
                                          "/ submit", "per frame", "per submit"};
    size_t length = strlen(text);
    for (size_t i = 0; i < LENGTH(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (length > ending && strcasecmp(text + length - ending, endings[i]) == 0)
            return length - ending;
    }
    return length;
}

const char *limit_parse(struct limit *limit, const struct limit_type *type, const char *text)
{
    char *amount =
        must(strndup(text, type->traits & LIMIT_RATE ? without_step(text) : strlen(text)));
    const char *problem = amount_parse(amount, type->form, &limit->amount);
    free(amount);
    limit->given = true;
    return problem;
}

const char *tolerance_parse(struct limit *tolerance, const char *text)
{
    tolerance->given = true;
    return amount_parse(text, AMOUNT_SIZE_OR_PERCENT, &tolerance->amount);
}

bool limits_any(const struct limit limits[MAX_LIMITS])
{
    for (size_t i = 0; i < MAX_LIMITS; i++) {
        if (limits[i].given)
            return true;
    }
    return false;
}

void budget_free(struct budget *budget)
{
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
