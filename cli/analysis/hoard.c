#include "cli/analysis/hoard.h"

#include <stdlib.h>

#include "cli/util/memory.h"

#define LEAST_OBJECTS 4 /* Fewer from one stack are no habit. */
#define KINDS (TRACE_KIND_IMAGE + 1)

struct hoard {
    const struct trace_ledger *ledger;
    uint64_t (*kept)[KINDS]; /* By stack: how many of its objects were never destroyed. */
};

static const struct trace_call_stack *stack_of(const struct hoard *hoard,
                                               const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    return created->kind < KINDS ? trace_ledger_stack(hoard->ledger, created->stack) : NULL;
}

static struct hoard hoard_open(const struct trace_ledger *ledger)
{
    struct hoard hoard = {ledger, new_array(ledger->stack_count, sizeof *hoard.kept)};
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        const struct trace_call_stack *stack = stack_of(&hoard, object);
        if (stack)
            hoard.kept[stack->index][object->as.created.kind]++;
    }
    return hoard;
}

/* Walks as trace_ledger_next() does. */
static const struct trace_object *hoard_next(const struct hoard *hoard, size_t *cursor)
{
    const struct trace_object *object;
    while ((object = trace_ledger_next(hoard->ledger, cursor))) {
        const struct trace_call_stack *stack = stack_of(hoard, object);
        const uint32_t kind = object->as.created.kind;
        const uint64_t kept = stack ? hoard->kept[stack->index][kind] : 0;
        if (kept >= LEAST_OBJECTS && kept == stack->created[kind].count &&
            (kind == TRACE_KIND_ALLOCATION ||
             (object->host && object->host->as.created.kind == TRACE_KIND_ALLOCATION)))
            break;
    }
    return object;
}

void hoard_add_growth(struct growth *growth, const struct trace_ledger *end)
{
    const uint64_t frames = end->totals.now.frame;
    if (growth->rate || !growth->known || frames < GROWTH_MIN_STEPS || !end->stack_count)
        return;

    const uint64_t width = (frames - 1) / GROWTH_BUCKETS + 1, count = frames / width;
    struct growth_bucket(*buckets)[GROWTH_BUCKETS] = new_array(GROWTH_MEASURES, sizeof *buckets);
    struct hoard hoard = hoard_open(end);
    const struct trace_object *object;
    for (size_t cursor = 0; (object = hoard_next(&hoard, &cursor));) {
        const int measure = object->host ? GROWTH_BOUND : GROWTH_ALLOCATED;
        if (object->frame / width < count)
            buckets[measure][object->frame / width].high += object->as.created.size;
    }

    for (int measure = 0; measure < GROWTH_MEASURES; measure++) {
        for (uint64_t i = 0, bytes = 0; i < count; i++) {
            bytes += buckets[measure][i].high;
            buckets[measure][i] = (struct growth_bucket){{bytes, (i + 1) * width - 1}, bytes};
        }
        growth_measure(growth, measure, buckets[measure], count);
    }
    growth->of_hoard = growth->rate != 0;
    free(hoard.kept);
    free(buckets);
}

void hoard_take_origins(struct origins *origins, const struct trace_ledger *end, uint64_t frame,
                        struct symbols *symbols)
{
    struct hoard hoard = hoard_open(end);
    const struct trace_object *object;
    for (size_t cursor = 0; (object = hoard_next(&hoard, &cursor));) {
        if (object->frame <= frame)
            origins_add(origins, item_of(object, end, symbols));
    }
    free(hoard.kept);
}
