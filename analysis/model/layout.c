#include "analysis/model/layout.h"

#include <stdlib.h>

#include "analysis/model/contents.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"

static int compare_placements(const void *first, const void *second)
{
    const struct placement *a = first, *b = second;
    return a->offset != b->offset ? GREATER_FIRST(b->offset, a->offset)
                                  : GREATER_FIRST(b->resource->id, a->resource->id);
}

static bool is_sorted(const struct layout *layout)
{
    for (size_t i = 1; i < layout->count; i++) {
        if (compare_placements(&layout->at[i - 1], &layout->at[i]) > 0)
            return false;
    }
    return true;
}

static void add_gap(struct occupancy *occupancy, uint64_t size)
{
    occupancy->gaps += size != 0;
    if (occupancy->largest_gap < size)
        occupancy->largest_gap = size;
}

void layout_sort(struct layout *layout)
{
    if (!is_sorted(layout))
        qsort(layout->at, layout->count, sizeof *layout->at, compare_placements);
}

struct occupancy layout_measure_span(struct layout *layout, struct span within)
{
    struct occupancy occupancy = {.size = within.end - within.start};

    /* How far the placements so far cover the memory once, and twice. */
    uint64_t once = within.start, twice = within.start;
    struct placement *furthest = NULL;
    for (struct placement *at = layout->at;
         at < layout->at + layout->count && at->offset < within.end; at++) {
        struct span span = covered_span(at->offset, at->size, within.end);
        if (span.start < within.start)
            span.start = within.start;
        if (span.start >= span.end)
            continue;
        if (furthest && span.start < once) {
            const uint64_t from = larger(span.start, twice);
            const uint64_t to = smaller(span.end, once);
            at->aliased = furthest->aliased = true;
            if (from < to) {
                occupancy.aliased += to - from;
                twice = to;
            }
        } else {
            add_gap(&occupancy, span.start - once);
            once = span.start;
        }
        if (span.end > once) {
            occupancy.used += span.end - once;
            once = span.end;
            furthest = at;
        }
    }
    add_gap(&occupancy, within.end - once);

    if (lifetime_has(layout->memory, TRACE_FLAG_IMPORTED))
        occupancy.external = occupancy.size - occupancy.used;
    else if (layout->has_opaque_buffer)
        occupancy.opaque = occupancy.size - occupancy.used;
    if (!occupancy_slack(&occupancy))
        occupancy.gaps = occupancy.largest_gap = 0;
    return occupancy;
}

void layout_measure(struct layout *layout)
{
    layout_sort(layout);
    layout->occupancy =
        layout_measure_span(layout, (struct span){0, layout->memory->as.created.size});
}

void occupancy_add(struct occupancy *sum, const struct occupancy *more)
{
    sum->size += more->size;
    sum->used += more->used;
    sum->opaque += more->opaque;
    sum->external += more->external;
    sum->aliased += more->aliased;
    sum->largest_gap += more->largest_gap;
    sum->gaps += more->gaps;
}

double occupancy_fragmentation(const struct occupancy *occupancy)
{
    const uint64_t slack = occupancy_slack(occupancy);
    return slack ? (double)occupancy_fragmented(occupancy) / (double)slack : 0;
}
