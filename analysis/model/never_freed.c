#include "analysis/model/never_freed.h"

#include <stdlib.h>

#include "base/program/memory.h"

#define LEAST_OBJECTS 4 /* Fewer from one stack are no habit. */

struct census {
    const struct trace_ledger *ledger;
    uint64_t (
        *kept)[TRACE_CORE_KINDS]; /* By stack: how many of its objects were never destroyed. */
};

static const struct trace_call_stack *stack_of(const struct census *census,
                                               const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    return created->kind < TRACE_CORE_KINDS ? trace_ledger_stack(census->ledger, created->stack)
                                            : NULL;
}

static struct census census_take(const struct trace_ledger *ledger)
{
    struct census census = {ledger, new_array(ledger->stack_count, sizeof *census.kept)};
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        const struct trace_call_stack *stack = stack_of(&census, object);
        if (stack)
            census.kept[stack->index][object->as.created.kind]++;
    }
    return census;
}

/* Walks as trace_ledger_next() does. */
static const struct trace_object *next_never_freed(const struct census *census, size_t *cursor)
{
    const struct trace_object *object;
    while ((object = trace_ledger_next(census->ledger, cursor))) {
        const struct trace_call_stack *stack = stack_of(census, object);
        const uint32_t kind = object->as.created.kind;
        const uint64_t kept = stack ? census->kept[stack->index][kind] : 0;
        if (kept >= LEAST_OBJECTS && kept == stack->created[kind].count &&
            (kind == TRACE_KIND_ALLOCATION ||
             (object->host && object->host->as.created.kind == TRACE_KIND_ALLOCATION)))
            break;
    }
    return object;
}

void never_freed_add_growth(struct growth *growth, const struct trace_ledger *end)
{
    const uint64_t frames = end->totals.now.frame;
    if (growth->rate || !growth->known || frames < GROWTH_MIN_STEPS || !end->stack_count)
        return;

    const uint64_t width = (frames - 1) / SERIES_BUCKETS + 1, count = frames / width;
    struct bucket(*buckets)[SERIES_BUCKETS] = new_array(GROWTH_MEASURES, sizeof *buckets);
    struct census census = census_take(end);
    const struct trace_object *object;
    for (size_t cursor = 0; (object = next_never_freed(&census, &cursor));) {
        const int measure = object->host ? GROWTH_BOUND : GROWTH_ALLOCATED;
        if (object->frame / width < count)
            buckets[measure][object->frame / width].high.bytes += object->as.created.size;
    }

    for (int measure = 0; measure < GROWTH_MEASURES; measure++) {
        for (uint64_t i = 0, bytes = 0; i < count; i++) {
            bytes += buckets[measure][i].high.bytes;
            buckets[measure][i] = (struct bucket){{bytes, (i + 1) * width - 1}, {bytes}};
        }
        growth_measure(growth, measure, buckets[measure], count);
    }
    growth->of_never_freed = growth->rate != 0;
    free(census.kept);
    free(buckets);
}

void never_freed_group(struct grouper *origins, const struct trace_ledger *end, uint64_t frame,
                       struct symbols *symbols)
{
    struct census census = census_take(end);
    const struct trace_object *object;
    for (size_t cursor = 0; (object = next_never_freed(&census, &cursor));) {
        if (object->frame > frame)
            continue;
        const struct item item = item_of(object, end, symbols);
        grouper_add(origins, group_key(&item, GROUP_BY_ORIGIN), &item, item.bytes);
    }
    free(census.kept);
}
