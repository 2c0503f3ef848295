#include "cli/gate/budget.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/util/memory.h"

static const struct {
    const char *key;
    enum amount_form form;
} kinds[] = {
#define X(constant, key, form, value, help) {key, AMOUNT_##form},
    LIMITS(X)
#undef X
};

const char *limit_key(enum limit_kind kind)
{
    return kinds[kind].key;
}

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

const char *limit_parse(struct limit *limit, enum limit_kind kind, const char *text)
{
    char *amount = must(strndup(text, kind == LIMIT_GROWTH ? without_step(text) : strlen(text)));
    const char *problem = amount_parse(amount, kinds[kind].form, &limit->amount);
    free(amount);
    limit->given = true;
    return problem;
}

const char *tolerance_parse(struct limit *tolerance, const char *text)
{
    tolerance->given = true;
    return amount_parse(text, AMOUNT_SIZE_OR_PERCENT, &tolerance->amount);
}

bool limits_any(const struct limit limits[LIMIT_COUNT])
{
    for (enum limit_kind kind = 0; kind < LIMIT_COUNT; kind++) {
        if (limits[kind].given)
            return true;
    }
    return false;
}

static void free_selector(struct selector *selector)
{
    selector_reset(selector);
    free(selector->pattern);
}

void budget_free(struct budget *budget)
{
    for (size_t i = 0; i < budget->group_count; i++)
        free_selector(&budget->groups[i].selector);
    for (size_t i = 0; i < budget->suppression_count; i++)
        free_selector(&budget->suppressions[i]);
    for (size_t i = 0; i < budget->allocator_count; i++)
        free(budget->allocators[i]);
    free(budget->groups);
    free(budget->suppressions);
    free(budget->allocators);
    *budget = (struct budget){0};
}
