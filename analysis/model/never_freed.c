#include "analysis/model/never_freed.h"

#include "analysis/model/contents.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"

#define LEAST_OBJECTS                                                          \
    4 /* A stack that keeps fewer may simply have made what the program needs. \
       */

static const struct trace_call_stack *stack_of(const struct never_freed *set,
                                               const struct lifetime *row)
{
    const bool remains = row->end == ROW_IS_CURRENT || row->end == ROW_LEAKED;
    return remains && trace_kind_is_core(lifetime_kind(row))
               ? trace_ledger_stack(set->ledger, row->as.created.stack)
               : NULL;
}

struct never_freed never_freed_find(const struct lifetimes *table)
{
    const struct trace_ledger *ledger = table->consumer.ledger;
    struct never_freed set = {ledger, new_array(ledger->stack_count + 1, sizeof *set.kept)};
    lifetimes_foreach (row, table) {
        const struct trace_call_stack *stack = stack_of(&set, row);
        if (stack)
            set.kept[stack->index][lifetime_kind(row)]++;
    }
    return set;
}

bool never_freed_includes(const struct never_freed *set, const struct lifetime *row)
{
    const struct trace_call_stack *stack = stack_of(set, row);
    const uint64_t kept = stack ? set->kept[stack->index][lifetime_kind(row)] : 0;
    return kept >= LEAST_OBJECTS && kept == stack->created[lifetime_kind(row)].count;
}

/* What a resource adds to those before it in the same allocation. */
static uint64_t newly_covered(struct interval_pool *pool, struct map *allocations,
                              const struct lifetime *resource)
{
    if (!lifetime_uses_allocation(resource))
        return 0;
    struct intervals *covered = map_entry(allocations, resource->memory, sizeof *covered);
    const uint64_t before = covered->covered;
    const struct span span = covered_span(resource->offset, resource->bytes, UINT64_MAX);
    intervals_add(pool, covered, span.start, span.end);
    return covered->covered - before;
}

static int compare_frames(const void *first, const void *second)
{
    const struct lifetime *const *a = first, *const *b = second;
    return GREATER_FIRST((*b)->frame, (*a)->frame);
}

/* Oldest first, for the caller to free. */
static const struct lifetime **list_rows(const struct lifetimes *table, size_t *count)
{
    const struct never_freed set = never_freed_find(table);
    const struct lifetime **rows = NULL;
    *count = 0;
    lifetimes_foreach (row, table) {
        if (never_freed_includes(&set, row))
            *APPEND(rows, *count) = row;
    }
    if (rows)
        qsort(rows, *count, sizeof *rows, compare_frames);
    free(set.kept);
    return rows;
}

/* Their allocated and used bytes, at the end of every `width` frames. */
static void plot(struct series series[2], const struct lifetimes *table, uint64_t frames,
                 uint64_t width)
{
    struct interval_pool pool = {0};
    struct map allocations = {0};
    uint64_t bytes[2] = {0};
    size_t count, next = 0;
    const struct lifetime **rows = list_rows(table, &count);
    for (uint64_t step = 1; step <= frames / width; step++) {
        const uint64_t frame = step * width - 1;
        for (; next < count && rows[next]->frame <= frame; next++) {
            if (rows[next]->role == ROLE_ALLOCATION)
                bytes[QUANTITY_ALLOCATED] += rows[next]->bytes;
            else
                bytes[QUANTITY_USED] += newly_covered(&pool, &allocations, rows[next]);
        }
        for (size_t i = 0; i < 2; i++) {
            const struct point point = {bytes[i], frame};
            *APPEND(series[i].at, series[i].count) = (struct bucket){point, point};
        }
    }
    free(rows);
    map_clear(&allocations, free);
    interval_pool_free(&pool);
}

struct growth growth_with_never_freed(const struct trends *trends, const struct lifetimes *table)
{
    const struct trace_ledger *ledger = table->consumer.ledger;
    const uint64_t frames = ledger->totals.now.frame;
    struct growth growth = trends_growth(trends);
    if (growth.rate || !growth.known || growth.clock != &trends->frames || !ledger->stack_count)
        return growth;

    struct series series[2] = {0};
    plot(series, table, frames, (frames - 1) / SERIES_BUCKETS + 1);
    for (size_t i = 0; i < 2; i++) {
        growth.rises[i] = rise_find(&series[i]);
        growth.rate = growth.rises[i].rate > growth.rate ? growth.rises[i].rate : growth.rate;
        series_free(&series[i]);
    }
    growth.of_never_freed = growth.rate != 0;
    return growth;
}
