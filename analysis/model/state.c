#include "analysis/model/state.h"

#include "analysis/model/category.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"

/* For a position: the rows that have leaked, in place of those that hold at some moment. */
#define LEAKS POSITION_NEVER

struct building {
    struct state *state;
    const struct trace_ledger *ledger;
    const struct lifetime **ranges;
    size_t range_count;
    struct map range_owners; /* By id, the rows of resources that have memory and no placement. */
};

static bool is_chosen(const struct lifetime *row, uint64_t position)
{
    return position == LEAKS ? row->end == ROW_LEAKED : row->from <= position && position < row->to;
}

static void choose_rows(struct building *building, struct lifetimes *table, uint64_t position,
                        struct symbols *symbols)
{
    struct state *state = building->state;
    lifetimes_foreach (row, table) {
        if (!is_chosen(row, position))
            continue;
        if (lifetime_is_range(row)) {
            *APPEND(building->ranges, building->range_count) = row;
            continue;
        }
        lifetime_find_stack(row, building->ledger, symbols);
        *APPEND(state->rows, state->count) = row;
        if (lifetime_is_memory(row))
            APPEND(state->layouts, state->layout_count)->memory = row;
    }
    for (size_t i = 0; i < state->layout_count; i++)
        map_put(&state->layouts_by_id, state->layouts[i].memory->id, &state->layouts[i]);
}

/* `piece` is the resource itself, or one of its ranges. */
static void place(struct state *state, const struct lifetime *resource,
                  const struct lifetime *piece)
{
    struct layout *layout = (struct layout *)state_layout(state, piece->memory);
    if (!layout || !resource)
        return;
    if (piece->in_allocation)
        state->bound += piece->bytes;
    if (piece->opaque)
        layout->has_opaque_buffer = true;
    else
        *APPEND(layout->at, layout->count) =
            (struct placement){resource, piece->offset, piece->bytes};
}

/* Whether its size counts beside that of the chosen allocations. That of a resource without memory
 * never does. */
static bool counts_by_itself(const struct state *state, const struct lifetime *row,
                             row_filter *filter, const void *data)
{
    if (!trace_kind_is_core(lifetime_kind(row)) || !filter(row, data))
        return false;
    const struct layout *layout = state_layout(state, row->memory);
    return layout ? !filter(layout->memory, data) : row->role == ROLE_ALLOCATION;
}

static void add_row(struct building *building, const struct lifetime *row)
{
    struct state *state = building->state;
    const uint32_t kind = lifetime_kind(row);
    state->kinds[kind].count += row->count;
    state->kinds[kind].bytes += lifetime_counted_size(row);
    if (row->role == ROLE_RESOURCE)
        tally_add(&state->resources, row->bytes);
    if (is_unbound(row, NULL) && trace_kind_is_core(kind))
        tally_add(&state->unbound[kind], row->as.created.size);
    if (counts_by_itself(state, row, is_allocation_or_resource, NULL))
        state->counted_bytes += lifetime_counted_size(row);
    if (is_programs_object(row, NULL))
        state->counted_objects += row->count;
    state->vagueness += category_vagueness(row);

    if (row->placed || row->opaque)
        place(state, row, row);
    else if (row->memory)
        map_put(&building->range_owners, row->id, (void *)row);
}

static void add_to_heap(struct heap_state *heap, const struct layout *layout)
{
    tally_add(&heap->allocations, layout->memory->bytes);
    occupancy_add(&heap->occupancy, &layout->occupancy);
}

static void add_allocation(struct state *state, const struct layout *layout,
                           const struct trace_memory *memory)
{
    const struct lifetime *row = layout->memory;
    const uint32_t type = row->as.memory.memory_type;
    occupancy_add(&state->occupancy, &layout->occupancy);
    add_to_heap(&state->heaps[row->heap], layout);
    if (type < memory->type_count) {
        add_to_heap(&state->vulkan_heaps[memory->types[type].is.vulkan_heap], layout);
        state->type_bytes[type] += row->bytes;
    }
    if (row->lazy)
        tally_add(&state->lazy, row->bytes);
    if (lifetime_has(row, TRACE_FLAG_IMPORTED))
        tally_add(&state->imported, row->bytes);
    else if (!layout->count && !layout->has_opaque_buffer && !layout->occupancy.used)
        tally_add(&state->empty, row->bytes);
}

static void build(struct state *state, struct lifetimes *table, uint64_t position,
                  const struct trace_ledger *ledger, struct symbols *symbols)
{
    struct building building = {state, ledger};
    choose_rows(&building, table, position, symbols);
    state_foreach (row, state)
        add_row(&building, row);
    for (size_t i = 0; i < building.range_count; i++)
        place(state, map_get(&building.range_owners, building.ranges[i]->id), building.ranges[i]);
    free(building.ranges);
    map_clear(&building.range_owners, NULL);

    for (size_t i = 0; i < state->layout_count; i++)
        layout_measure(&state->layouts[i]);
    state->sharing = sharing_find(state->layouts, state->layout_count, position == LEAKS);
    sharing_measure(&state->sharing);
    for (size_t i = 0; i < state->layout_count; i++) {
        if (state->layouts[i].memory->role == ROLE_ALLOCATION)
            add_allocation(state, &state->layouts[i], &ledger->memory);
    }
}

static struct state *new_state(struct trace_place place, struct trace_work latest_work)
{
    struct state *state = new_array(1, sizeof *state);
    state->place = place;
    state->latest_work = latest_work;
    return state;
}

struct state *state_at_peak(struct lifetimes *table, struct symbols *symbols)
{
    const struct trace_ledger *ledger = table->consumer.ledger;
    struct state *state = new_state(ledger->totals.peak, lifetimes_work_at_peak(table));
    lifetimes_pass_names_back(table);
    build(state, table, state->place.position, ledger, symbols);
    return state;
}

struct state *state_at_end(struct lifetimes *table, struct symbols *symbols)
{
    const struct trace_ledger *ledger = table->consumer.ledger;
    struct state *state = new_state(ledger->totals.now, ledger->totals.use.latest);
    build(state, table, state->place.position, ledger, symbols);
    return state;
}

struct state *state_of_leaks(struct lifetimes *table, struct symbols *symbols)
{
    const struct trace_ledger *ledger = table->consumer.ledger;
    struct state *state = new_state(ledger->totals.now, ledger->totals.use.latest);
    if (ledger->totals.devices_destroyed)
        build(state, table, LEAKS, ledger, symbols);
    return state;
}

struct state *state_of_ledger(const struct trace_ledger *ledger, struct symbols *symbols)
{
    struct state *state = new_state(ledger->totals.now, ledger->totals.use.latest);
    state->own_rows = lifetimes_of_ledger(ledger);
    build(state, &state->own_rows, state->place.position, ledger, symbols);
    return state;
}

void state_free(struct state **address)
{
    struct state *state = *address;
    if (!state)
        return;
    state_foreach_layout (layout, state)
        free(layout->at);
    free(state->layouts);
    free(state->sharing.at);
    free(state->rows);
    map_clear(&state->layouts_by_id, NULL);
    lifetimes_free(&state->own_rows);
    free(state);
    *address = NULL;
}

struct trace_work state_last_use(const struct state *state, const struct lifetime *row)
{
    const struct trace_object_use *seen = &row->use->seen;
    if (state && seen->active && state->place.position < row->to)
        return state->latest_work;
    return (struct trace_work){seen->last, seen->last_submit};
}

static int compare_rows(const void *first, const void *second)
{
    const struct lifetime *a = *(const struct lifetime *const *)first;
    const struct lifetime *b = *(const struct lifetime *const *)second;
    return lifetime_goes_before(b, a) - lifetime_goes_before(a, b);
}

struct row_list state_largest(const struct state *state, row_filter *filter, const void *data,
                              size_t limit)
{
    const size_t most = smaller(limit, state->count);
    struct row_list list = {new_array(2 * most + 1, sizeof *list.at)};
    const struct lifetime *last = NULL; /* Once so many are listed, the smallest of them. */
    state_foreach (row, state) {
        if (!filter(row, data))
            continue;
        tally_add(&list.all, row->bytes);
        if (most && (!last || lifetime_goes_before(row, last)))
            list.at[list.count++] = row;
        if (most && list.count == 2 * most) {
            list.count = rank_first(list.at, list.count, sizeof *list.at, most, compare_rows);
            last = list.at[most - 1];
        }
    }
    list.count = rank_first(list.at, list.count, sizeof *list.at, most, compare_rows);
    return list;
}

uint64_t state_counted_bytes(const struct state *state, row_filter *filter, const void *data)
{
    uint64_t bytes = sharing_chosen_bytes(&state->sharing, filter, data);
    state_foreach (row, state) {
        if (!lifetime_has_source(row) && counts_by_itself(state, row, filter, data))
            bytes += row->as.created.size;
    }
    return bytes;
}

uint64_t state_count(const struct state *state, row_filter *filter, const void *data)
{
    uint64_t count = 0;
    state_foreach (row, state)
        count += filter(row, data) ? row->count : 0;
    return count;
}
