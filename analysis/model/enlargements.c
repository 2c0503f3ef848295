#include "analysis/model/enlargements.h"

#include "base/containers/arithmetic.h"
#include "base/program/memory.h"

/* Fewer may be levels of rising size, which are no leak. */
#define LEAST_ENLARGEMENTS 24

/* The steps by which the least size from then on rises. */
static struct generations find_enlargements(const struct life_sum *sum,
                                            const struct step_axis *axis)
{
    uint64_t floors[LIFE_INTERVALS], floor = UINT64_MAX;
    for (size_t i = sum->batch_count; i--;)
        floors[i] = floor = smaller(sum->batches[i].least_size, floor);

    struct generations list = {0};
    for (size_t i = 1; i < sum->batch_count; i++) {
        const uint64_t step = axis_step(axis, sum->batches[i].first);
        if (floors[i] > floors[i - 1])
            generations_add(&list, (struct generation){step, step, 0, floors[i] - floors[i - 1]});
    }
    return list;
}

/* The test of pace goes by counts, of which there are none here. */
static bool is_steady(struct generations *list, uint64_t end)
{
    for (size_t i = 0; i < list->count; i++)
        list->at[i].count = list->at[i].bytes;
    const enum pace pace = generations_pace(list, end);
    for (size_t i = 0; i < list->count; i++)
        list->at[i].count = 0;
    return pace == PACE_STEADY;
}

void enlargements_find(struct piles *piles, const struct life_sums *ended,
                       const struct step_axis *axis)
{
    life_sums_foreach (sum, ended) {
        const bool has_memory = sum->example.role == ROLE_ALLOCATION || sum->example.holder;
        if (!trace_kind_is_core(lifetime_kind(&sum->example)) || !has_memory ||
            sum->batch_count <= LEAST_ENLARGEMENTS || !(sum->longest.frame || sum->longest.submit))
            continue;
        struct generations list = find_enlargements(sum, axis);
        if (list.count >= LEAST_ENLARGEMENTS && generations_spread(&list, axis->steps) >= 4 &&
            is_steady(&list, axis->steps))
            *APPEND(piles->at, piles->count) =
                (struct pile){PILE_ENLARGED, .generations = list, .example = sum->example};
        else
            free(list.at);
    }
}
