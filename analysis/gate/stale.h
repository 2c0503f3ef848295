/* Whether a budget still fits what it judges. */
#pragma once

#include "analysis/gate/verdict.h"

/* A zeroed one has seen no capture. */
struct staleness {
    struct loose_limit *by_line;
    size_t line_count;
    char *origins[MADE_ON_KEYS]; /* The first GPU and driver that the budget was not made on. */
};

void staleness_add(struct staleness *stale, struct verdict *verdict);

/* Adds a sentence for each reason why the budget is stale, for the caller to free. */
void staleness_explain(const struct staleness *stale, const struct budget *budget,
                       char ***sentences, size_t *count);

void staleness_free(struct staleness *stale);
