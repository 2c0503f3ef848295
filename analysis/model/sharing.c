#include "analysis/model/sharing.h"

#include "analysis/model/contents.h"
#include "base/containers/ranking.h"
#include "base/program/memory.h"

static struct span span_of(const struct layout *layout)
{
    return trace_memory_source_span(&layout->memory->as.memory);
}

/* The leaks of each device are counted apart. */
static int compare_sources(const struct layout *first, const struct layout *second, bool are_leaks)
{
    const struct lifetime *a = first->memory, *b = second->memory;
    if (a->as.memory.file_system != b->as.memory.file_system)
        return GREATER_FIRST(a->as.memory.file_system, b->as.memory.file_system);
    if (a->as.memory.inode != b->as.memory.inode)
        return GREATER_FIRST(a->as.memory.inode, b->as.memory.inode);
    return are_leaks ? GREATER_FIRST(a->device, b->device) : 0;
}

/* Within a source, this is the order in which the ledger gives out the bytes. */
static int compare_layouts(const void *first, const void *second, void *are_leaks)
{
    const struct layout *a = *(const struct layout *const *)first;
    const struct layout *b = *(const struct layout *const *)second;
    const int order = compare_sources(a, b, *(bool *)are_leaks);
    if (order)
        return order;
    return span_of(a).start != span_of(b).start ? GREATER_FIRST(span_of(b).start, span_of(a).start)
                                                : GREATER_FIRST(b->memory->id, a->memory->id);
}

struct sharing sharing_find(struct layout *layouts, size_t count, bool are_leaks)
{
    struct sharing sharing = {.are_leaks = are_leaks};
    for (size_t i = 0; i < count; i++) {
        if (lifetime_has_source(layouts[i].memory))
            *APPEND(sharing.at, sharing.count) = &layouts[i];
    }
    if (sharing.at)
        qsort_r(sharing.at, sharing.count, sizeof *sharing.at, compare_layouts, &are_leaks);
    return sharing;
}

static bool starts_source(const struct sharing *sharing, size_t index)
{
    return !index ||
           compare_sources(sharing->at[index - 1], sharing->at[index], sharing->are_leaks);
}

/* The placements of all the layouts, at their offsets in the source. */
static struct layout merge(struct layout *const *layouts, size_t count)
{
    struct layout all = {0};
    for (size_t i = 0; i < count; i++) {
        const struct layout *layout = layouts[i];
        const struct span whole = span_of(layout);
        all.has_opaque_buffer |= layout->has_opaque_buffer;
        for (const struct placement *at = layout->at; at < layout->at + layout->count; at++) {
            const struct span span = covered_span(at->offset, at->size, whole.end - whole.start);
            *APPEND(all.at, all.count) =
                (struct placement){at->resource, whole.start + span.start, span.end - span.start};
        }
    }
    layout_sort(&all);
    return all;
}

static void measure_source(struct layout *const *layouts, size_t count)
{
    const struct layout all = merge(layouts, count);
    struct layout rest = all;
    for (size_t i = 0; i < count; i++) {
        struct span counted = span_of(layouts[i]);
        layouts[i]->is_shared = count > 1;
        counted.start = counted.end - layouts[i]->memory->bytes;
        if (counted.start == counted.end) {
            layouts[i]->occupancy = (struct occupancy){0};
            continue;
        }
        while (rest.count && rest.at->offset + rest.at->size <= counted.start) {
            rest.at++;
            rest.count--;
        }
        rest.memory = layouts[i]->memory;
        layouts[i]->occupancy = layout_measure_span(&rest, counted);
    }
    free(all.at);
}

void sharing_measure(const struct sharing *sharing)
{
    for (size_t first = 0, end = 1; first < sharing->count; first = end++) {
        while (end < sharing->count && !starts_source(sharing, end))
            end++;
        measure_source(sharing->at + first, end - first);
    }
}

uint64_t sharing_chosen_bytes(const struct sharing *sharing, row_filter *filter, const void *data)
{
    uint64_t bytes = 0, reach = 0;
    for (size_t i = 0; i < sharing->count; i++) {
        const struct span span = span_of(sharing->at[i]);
        if (starts_source(sharing, i) || reach < span.start)
            reach = span.start;
        if (span.end > reach && filter(sharing->at[i]->memory, data)) {
            bytes += span.end - reach;
            reach = span.end;
        }
    }
    return bytes;
}
