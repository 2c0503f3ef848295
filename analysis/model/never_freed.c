#include "analysis/model/never_freed.h"

#include "base/containers/ranking.h"
#include "base/program/maps.h"

#define LEAST_OBJECTS 4 /* Fewer from one stack are no habit. */

static const struct trace_call_stack *stack_of(const struct never_freed *set,
                                               const struct trace_created *created)
{
    return trace_kind_is_core(created->kind) ? trace_ledger_stack(set->ledger, created->stack)
                                             : NULL;
}

struct never_freed never_freed_find(const struct trace_ledger *end)
{
    struct never_freed set = {end, new_array(end->stack_count + 1, sizeof *set.kept)};
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(end, &cursor));) {
        const struct trace_call_stack *stack = stack_of(&set, &object->as.created);
        if (stack)
            set.kept[stack->index][object->as.created.kind]++;
    }
    return set;
}

bool never_freed_includes(const struct never_freed *set, const struct trace_created *created)
{
    const struct trace_call_stack *stack = stack_of(set, created);
    const uint64_t kept = stack ? set->kept[stack->index][created->kind] : 0;
    return kept >= LEAST_OBJECTS && kept == stack->created[created->kind].count;
}

/* What a resource adds to those before it in the same allocation. */
static uint64_t newly_covered(struct interval_pool *pool, struct map *hosts,
                              const struct trace_object *resource)
{
    const struct trace_object *host = resource->host;
    if (!host || host->as.created.kind != TRACE_KIND_ALLOCATION || trace_object_is_opaque(resource))
        return 0;
    struct intervals *covered = map_entry(hosts, host->number, sizeof *covered);
    const uint64_t before = covered->covered;
    uint64_t start, end;
    tenant_interval(resource, &start, &end);
    intervals_add(pool, covered, start, end);
    return covered->covered - before;
}

static int compare_frames(const void *first, const void *second)
{
    const struct trace_object *const *a = first, *const *b = second;
    return GREATER_FIRST((*b)->frame, (*a)->frame);
}

/* Oldest first, for the caller to free. */
static const struct trace_object **list_objects(const struct trace_ledger *end, size_t *count)
{
    const struct never_freed set = never_freed_find(end);
    const struct trace_object **objects = NULL, *object;
    *count = 0;
    for (size_t cursor = 0; (object = trace_ledger_next(end, &cursor));) {
        if (never_freed_includes(&set, &object->as.created))
            *APPEND(objects, *count) = object;
    }
    if (objects)
        qsort(objects, *count, sizeof *objects, compare_frames);
    free(set.kept);
    return objects;
}

/* Their allocated and used bytes, at the end of every `width` frames. */
static void plot(struct series series[2], const struct trace_ledger *end, uint64_t width)
{
    struct interval_pool pool = {0};
    struct map hosts = {0};
    uint64_t bytes[2] = {0};
    size_t count, next = 0;
    const struct trace_object **objects = list_objects(end, &count);
    for (uint64_t step = 1; step <= end->totals.now.frame / width; step++) {
        const uint64_t frame = step * width - 1;
        for (; next < count && objects[next]->frame <= frame; next++) {
            if (objects[next]->as.created.kind == TRACE_KIND_ALLOCATION)
                bytes[QUANTITY_ALLOCATED] += objects[next]->as.created.size;
            else
                bytes[QUANTITY_USED] += newly_covered(&pool, &hosts, objects[next]);
        }
        for (size_t i = 0; i < 2; i++) {
            const struct point point = {bytes[i], frame};
            *APPEND(series[i].at, series[i].count) = (struct bucket){point, point};
        }
    }
    free(objects);
    map_clear(&hosts, free);
    interval_pool_free(&pool);
}

struct growth growth_with_never_freed(const struct trends *trends, const struct trace_ledger *end)
{
    struct growth growth = trends_growth(trends);
    if (growth.rate || !growth.known || growth.clock != &trends->frames || !end->stack_count)
        return growth;

    struct series series[2] = {0};
    plot(series, end, (end->totals.now.frame - 1) / SERIES_BUCKETS + 1);
    for (size_t i = 0; i < 2; i++) {
        growth.rises[i] = rise_find(&series[i]);
        growth.rate = growth.rises[i].rate > growth.rate ? growth.rises[i].rate : growth.rate;
        series_free(&series[i]);
    }
    growth.of_never_freed = growth.rate != 0;
    return growth;
}
