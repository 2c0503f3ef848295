/* The lifetimes that cross one moment, with the layout of every block of memory and the totals. The
 * objects that have leaked make a state of their own. */
#pragma once

#include "analysis/model/layout.h"
#include "analysis/model/lifetimes.h"
#include "analysis/model/sharing.h"

/* The allocations in one heap or memory type. */
struct heap_state {
    struct trace_tally allocations;
    struct occupancy occupancy;
};

struct state {
    struct trace_place place;
    struct trace_work latest_work; /* It is the last use of what is in use. */
    const struct lifetime **rows;  /* With their stacks, and without ranges. */
    struct layout *layouts;        /* One for each row that is memory of any kind. */
    size_t count, layout_count;

    struct trace_tally kinds[TRACE_KIND_COUNT];   /* At their sizes, backed or not. */
    struct trace_tally unbound[TRACE_CORE_KINDS]; /* Buffers and images that never had memory. */
    struct trace_tally resources;
    uint64_t bound;           /* The sum of what is bound into allocations: aliases count twice. */
    uint64_t counted_bytes;   /* See state_counted_bytes(). */
    uint64_t counted_objects; /* Those of is_programs_object(). */
    int64_t vagueness;        /* The sum of category_vagueness(). */

    /* Of the allocations: */
    struct occupancy occupancy;
    struct heap_state heaps[TRACE_HEAP_COUNT], vulkan_heaps[TRACE_MAX_VULKAN_HEAPS];
    uint64_t type_bytes[TRACE_MAX_MEMORY_TYPES];
    struct trace_tally imported, lazy;
    struct trace_tally empty; /* Those with nothing in them, unless imported. */

    /* Private. */
    struct map layouts_by_id;
    struct sharing sharing;
    struct lifetimes own_rows;
};

#define state_foreach(row, state)                                      \
    for (const struct lifetime *row, *const *next_row = (state)->rows; \
         next_row < (state)->rows + (state)->count && (row = *next_row); next_row++)
#define state_foreach_layout(layout, state)              \
    for (const struct layout *layout = (state)->layouts; \
         layout < (state)->layouts + (state)->layout_count; layout++)

/* Each borrows from a table that is still following its ledger, or has finished; and from the
 * symbols. The first is for a peak that is not folded. */
struct state *state_at_peak(struct lifetimes *table, struct symbols *symbols);
struct state *state_at_end(struct lifetimes *table, struct symbols *symbols);
struct state *state_of_leaks(struct lifetimes *table, struct symbols *symbols);

/* For any other moment: what is live in a ledger, which the state may outlive. */
struct state *state_of_ledger(const struct trace_ledger *ledger, struct symbols *symbols);

/* Accepts NULL. */
void state_free(struct state **state);

/* The layout of the memory with this id, or NULL. */
static inline const struct layout *state_layout(const struct state *state, uint64_t id)
{
    return id ? map_get(&state->layouts_by_id, id) : NULL;
}

/* The last work that used a row whose use is recorded, as of the state. That may be NULL. */
struct trace_work state_last_use(const struct state *state, const struct lifetime *row);

struct row_list {
    const struct lifetime **at; /* Largest first, then oldest first. For the caller to free. */
    size_t count;
    struct trace_tally all; /* What the filter chose, listed or not. */
};

/* The `limit` largest of the chosen rows. */
struct row_list state_largest(const struct state *state, row_filter *filter, const void *data,
                              size_t limit);

/* Bytes as limits count them: the chosen allocations, plus the chosen buffers and images whose
 * memory is not itself chosen. */
uint64_t state_counted_bytes(const struct state *state, row_filter *filter, const void *data);

/* How many Vulkan objects the chosen rows stand for. */
uint64_t state_count(const struct state *state, row_filter *filter, const void *data);
