#include "analysis/model/layout.h"

#include <stdlib.h>

#include "analysis/model/contents.h"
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

void layout_measure(struct layout *layout)
{
    const uint64_t size = layout->memory->bytes;
    struct occupancy *occupancy = &layout->occupancy;
    if (!is_sorted(layout))
        qsort(layout->at, layout->count, sizeof *layout->at, compare_placements);

    /* How far the placements so far cover the memory once, and twice. */
    uint64_t once = 0, twice = 0;
    struct placement *furthest = NULL;
    for (struct placement *at = layout->at; at < layout->at + layout->count; at++) {
        const struct span span = covered_span(at->offset, at->size, size);
        if (span.start == span.end)
            continue;
        if (furthest && span.start < once) {
            const uint64_t from = span.start > twice ? span.start : twice;
            const uint64_t to = span.end < once ? span.end : once;
            at->aliased = furthest->aliased = true;
            if (from < to) {
                occupancy->aliased += to - from;
                twice = to;
            }
        } else {
            add_gap(occupancy, span.start - once);
            once = span.start;
        }
        if (span.end > once) {
            occupancy->used += span.end - once;
            once = span.end;
            furthest = at;
        }
    }
    add_gap(occupancy, size - once);
    occupancy->size = size;
    if (layout->has_opaque_buffer) {
        occupancy->opaque = size - occupancy->used;
        occupancy->gaps = occupancy->largest_gap = 0;
    }
}

void occupancy_add(struct occupancy *sum, const struct occupancy *more)
{
    sum->size += more->size;
    sum->used += more->used;
    sum->opaque += more->opaque;
    sum->aliased += more->aliased;
    sum->largest_gap += more->largest_gap;
    sum->gaps += more->gaps;
}

double occupancy_fragmentation(const struct occupancy *occupancy)
{
    const uint64_t slack = occupancy_slack(occupancy);
    return slack ? (double)occupancy_fragmented(occupancy) / (double)slack : 0;
}
