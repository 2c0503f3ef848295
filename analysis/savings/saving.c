#include "analysis/savings/saving.h"

#include <stdlib.h>

#include "base/containers/ranking.h"

const struct pattern_type pattern_types[] = {
#define X(constant, name, certain, advice) {name, certain, advice},
    PATTERNS(X)
#undef X
};

static int compare_savings(const void *first, const void *second)
{
    const struct saving *a = first, *b = second;
    if (pattern_types[a->pattern].certain != pattern_types[b->pattern].certain)
        return pattern_types[a->pattern].certain ? -1 : 1;
    if (a->bytes != b->bytes)
        return GREATER_FIRST(a->bytes, b->bytes);
    if (a->frees != b->frees)
        return GREATER_FIRST(a->frees, b->frees);
    if (a->pattern != b->pattern)
        return GREATER_FIRST(b->pattern, a->pattern);
    return GREATER_FIRST(b->example->id, a->example->id);
}

void savings_rank(struct savings *savings)
{
    if (savings->count)
        qsort(savings->at, savings->count, sizeof *savings->at, compare_savings);
}
