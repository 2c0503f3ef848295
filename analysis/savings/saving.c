#include "analysis/savings/saving.h"

#include <stdlib.h>

#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/memory.h"

static const char *allocator_advice(const struct proposal *proposal)
{
    const unsigned traits = pattern_types[proposal->pattern].traits;
    if (traits & PATTERN_MOVES)
        return NULL;
    if (proposal->own_bytes < proposal->group->resources.bytes / 2)
        return "Then free or shrink the block that it shares.";
    return traits & PATTERN_SHRINKS ? "Shrink its allocation too." : "Free its allocation too.";
}

struct saving saving_of_proposal(const struct proposals *proposals, const struct proposal *proposal)
{
    const struct pattern_type *type = &pattern_types[proposal->pattern];
    const struct lifetime *example = proposal->group->largest;
    const bool is_content = type->advice_for_content && lifetime_is_content(example);
    return (struct saving){
        .pattern = proposal->pattern,
        .caveat = proposal->caveat,
        .tally = proposal->group->resources,
        .example = example,
        .culprit = example,
        .ids = proposal->group->ids,
        .evidence = type->describe(&proposals->run, &proposal->evidence),
        .advice = is_content ? type->advice_for_content : type->advice,
        .allocator = allocator_advice(proposal),
    };
}

uint64_t saving_stake(const struct saving *saving)
{
    const uint64_t fall = larger(saving->bytes, saving->steady_bytes);
    return larger(fall, saving->misplaced);
}

static int compare_savings(const void *first, const void *second)
{
    const struct saving *a = first, *b = second;
    if (saving_stake(a) != saving_stake(b))
        return GREATER_FIRST(saving_stake(a), saving_stake(b));
    if (saving_is_certain(a) != saving_is_certain(b))
        return saving_is_certain(a) ? -1 : 1;
    if (a->frees != b->frees)
        return GREATER_FIRST(a->frees, b->frees);
    if (a->pattern != b->pattern)
        return GREATER_FIRST(b->pattern, a->pattern);
    return GREATER_FIRST(b->example->id, a->example->id);
}

void savings_rank(struct savings *savings)
{
    struct savings certain = {0}, possible = {0};
    for (size_t i = 0; i < savings->count; i++) {
        struct savings *list = saving_is_certain(&savings->at[i]) ? &certain : &possible;
        *APPEND(list->at, list->count) = savings->at[i];
    }
    if (possible.count)
        qsort(possible.at, possible.count, sizeof *possible.at, compare_savings);

    for (size_t c = 0, p = 0; c < certain.count || p < possible.count;) {
        struct saving *next = &savings->at[c + p];
        if (c < certain.count &&
            (p == possible.count || compare_savings(&certain.at[c], &possible.at[p]) < 0))
            *next = certain.at[c++];
        else
            *next = possible.at[p++];
    }
    free(certain.at);
    free(possible.at);
}
