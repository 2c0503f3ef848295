#include "analysis/model/state.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/ranking.h"
#include "base/program/maps.h"

#define NAME_CHUNK 65536

struct taking {
    struct state *state;
    const struct trace_ledger *ledger;
    struct symbols *symbols;
    struct map memories; /* From a ledger's object to its item. */
};

static void locate_resource(struct item *item, const struct trace_object *object)
{
    const struct trace_object *first = object->host          ? object
                                       : object->range_bytes ? trace_first_part(object)
                                                             : NULL;
    if (!object->host && (item_has(item, TRACE_FLAG_SPARSE) || !item->bytes))
        item->bytes = object->range_bytes;

    const struct trace_object *host = first ? first->host : NULL;
    if (trace_kind_is_core(item_kind(item)) ||
        (host && host->as.created.kind == TRACE_KIND_ALLOCATION &&
         item_kind(item) != TRACE_KIND_RMT_HEAP))
        item->role = ROLE_RESOURCE;
    if (host) /* A buffer, in turn, lies somewhere. */
        item->offset =
            first->offset + (trace_kind_is_memory(host->as.created.kind) ? 0 : host->offset);
}

struct item_use item_use_of(const struct trace_object *object, const struct trace_ledger *ledger)
{
    if (!ledger->records_use || !trace_object_has_use(object))
        return (struct item_use){0};
    const struct trace_object_use use = trace_object_use(ledger, object);
    const enum item_use_state state = use.unknown                     ? USE_UNKNOWN
                                      : !trace_use_is_submitted(&use) ? USE_NOT_YET
                                      : use.active                    ? USE_ACTIVE
                                                                      : USE_IDLE;
    return (struct item_use){state, (uint16_t)use.how, (uint16_t)use.unknown, use.last.frame,
                             use.last_submit};
}

struct item item_of(const struct trace_object *object, const struct trace_ledger *ledger,
                    struct symbols *symbols)
{
    const struct trace_object *memory = trace_object_memory(object);
    struct item item = {
        .id = object->id,
        .time = object->time,
        .frame = object->frame,
        .bytes = object->as.created.size,
        .count = trace_object_count(object),
        .name = object->name,
        .stack = symbols_of(symbols, ledger, object),
        .use = item_use_of(object, ledger),
        .thread = object->thread,
        .device = object->device,
        .role = object->as.created.kind == TRACE_KIND_ALLOCATION ? ROLE_ALLOCATION : ROLE_APART,
        .heap = memory ? memory->as.memory.heap : TRACE_HEAP_NONE,
        .lazy = memory && trace_memory_is_lazy(&memory->as.memory),
    };
    _Static_assert(sizeof item.as >= sizeof object->as, "an object is an event's fields");
    memcpy(&item.as, &object->as, sizeof object->as);
    if (memory != object)
        locate_resource(&item, object);
    if ((item.opaque = trace_object_is_opaque(object)))
        item.role = ROLE_APART;
    return item;
}

static struct item *add_item(struct taking *taking, const struct trace_object *object)
{
    struct item *item = &taking->state->items[taking->state->count++];
    *item = item_of(object, taking->ledger, taking->symbols);
    if (item->name)
        item->name = obstack_copy0(&taking->state->names, item->name, strlen(item->name));
    return item;
}

static void add_memory(struct taking *taking, const struct trace_object *object)
{
    struct item *item = add_item(taking, object);
    item->layout = new_array(1, sizeof *item->layout);
    if (object->first_tenant)
        map_put(&taking->memories, (uintptr_t)object, item);
}

/* `piece` is the resource itself or one of its ranges. */
static void place(struct taking *taking, const struct item *item, const struct trace_object *piece)
{
    const struct item *memory = map_get(&taking->memories, (uintptr_t)piece->host);
    if (memory && item->opaque)
        memory->layout->occupancy.opaque = memory->bytes; /* Less what is used, later. */
    else if (memory && item_kind(item) != TRACE_KIND_RMT_HEAP)
        *APPEND(memory->layout->at, memory->layout->count) =
            (struct placement){item, piece->offset, piece->as.created.size};
}

static struct item *add_resource(struct taking *taking, const struct trace_object *object)
{
    struct item *item = add_item(taking, object);
    item->memory = map_get(&taking->memories, (uintptr_t)trace_object_memory(object));
    place(taking, item, object);
    trace_foreach_range (range, object)
        place(taking, item, range);
    return item;
}

static int compare_placements(const void *first, const void *second)
{
    const struct placement *a = first, *b = second;
    return a->offset != b->offset ? GREATER_FIRST(b->offset, a->offset)
                                  : GREATER_FIRST(b->resource, a->resource);
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void add_gap(struct occupancy *occupancy, uint64_t size)
{
    occupancy->gaps += size != 0;
    if (occupancy->largest_gap < size)
        occupancy->largest_gap = size;
}

static void measure_layout(struct layout *layout, uint64_t size)
{
    struct occupancy *occupancy = &layout->occupancy;
    size_t in_order = 1; /* Allocators often fill a block from its start. */
    while (in_order < layout->count &&
           compare_placements(&layout->at[in_order - 1], &layout->at[in_order]) <= 0)
        in_order++;
    if (in_order < layout->count)
        qsort(layout->at, layout->count, sizeof *layout->at, compare_placements);

    /* How far the placements so far cover the memory once, and twice. */
    uint64_t once = 0, twice = 0;
    struct placement *furthest = NULL;
    for (struct placement *at = layout->at; at < layout->at + layout->count; at++) {
        uint64_t start = least(at->offset, size), end = start + least(at->size, size - start);
        if (start == end)
            continue;
        if (furthest && start < once) {
            at->aliased = furthest->aliased = true;
            uint64_t from = start > twice ? start : twice, to = least(end, once);
            if (from < to) {
                occupancy->aliased += to - from;
                twice = to;
            }
        } else {
            add_gap(occupancy, start - once);
            once = start;
        }
        if (end > once) {
            occupancy->used += end - once;
            once = end;
            furthest = at;
        }
    }
    add_gap(occupancy, size - once);
    occupancy->size = size;
    if (occupancy->opaque) {
        occupancy->opaque -= occupancy->used;
        occupancy->gaps = occupancy->largest_gap = 0;
    }
}

static void add_occupancy(struct occupancy *sum, const struct occupancy *more)
{
    sum->size += more->size;
    sum->used += more->used;
    sum->opaque += more->opaque;
    sum->aliased += more->aliased;
    sum->largest_gap += more->largest_gap;
    sum->gaps += more->gaps;
}

static uint64_t counted_bytes(const struct item *item, item_filter *filter, const void *data)
{
    const bool counts = trace_kind_is_core(item_kind(item)) && filter(item, data) &&
                        !(item->memory && filter(item->memory, data));
    return counts ? item->as.created.size : 0;
}

static void add_to_totals(struct state *state, const struct item *item)
{
    state->live_bytes += counted_bytes(item, item_is_live, NULL);
    state->leaked_bytes += counted_bytes(item, item_is_leaked, NULL);
    if (!item->layout && trace_kind_is_core(item_kind(item)) &&
        !item_has(item, TRACE_FLAG_EVER_BOUND))
        tally_add(&state->never_bound[item_kind(item)], item->as.created.size);
    if (item_is_live_resource(item, NULL))
        tally_add(&state->resources, item->bytes);
    if (item_is_unbound(item, NULL))
        tally_add(&state->unbound, item->as.created.size);
    if (!item->layout || !item_is_live_allocation(item, NULL))
        return;
    add_occupancy(&state->occupancy, &item->layout->occupancy);
    add_occupancy(&state->heaps[item->heap], &item->layout->occupancy);
    const uint32_t type = item->as.create_memory.memory_type;
    if (type < state->memory.type_count)
        add_occupancy(&state->vulkan_heaps[state->memory.types[type].is.vulkan_heap],
                      &item->layout->occupancy);
    if (item->lazy)
        tally_add(&state->lazy, item->bytes);
    if (item_has(item, TRACE_FLAG_IMPORTED))
        tally_add(&state->imported, item->bytes);
    if (!item->layout->count && !item->layout->occupancy.opaque)
        tally_add(&state->empty, item->bytes);
}

static void *new_chunk(size_t size)
{
    return must(malloc(size));
}

struct state *state_take(const struct trace_ledger *ledger, struct symbols *symbols)
{
    struct state *state = new_array(1, sizeof *state);
    struct taking taking = {state, ledger, symbols};
    state->totals = ledger->totals;
    state->memory = ledger->memory;
    state->changed_at = ledger->changed_at;
    memcpy(state->never_bound, ledger->totals.never_bound, sizeof state->never_bound);
    obstack_specify_allocation(&state->names, NAME_CHUNK, 1, new_chunk, free);

    /* Memory goes first, so that resources can be placed in it. */
    const struct trace_object **memories = NULL, **others = NULL, *object;
    size_t memory_count = 0, other_count = 0;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (trace_kind_is_memory(object->as.created.kind))
            *APPEND(memories, memory_count) = object;
        else
            *APPEND(others, other_count) = object;
    }
    state->items = new_array(memory_count + other_count + 1, sizeof *state->items);
    for (size_t i = 0; i < memory_count; i++)
        add_memory(&taking, memories[i]);
    for (size_t i = 0; i < other_count; i++)
        add_to_totals(state, add_resource(&taking, others[i]));
    free(memories);
    free(others);
    map_clear(&taking.memories, NULL);

    state->memory_count = memory_count;
    state_foreach_memory (item, state) {
        measure_layout(item->layout, item->bytes);
        add_to_totals(state, item);
    }
    return state;
}

struct state *state_borrow(const struct trace_ledger *ledger, const struct state *other)
{
    if (other->changed_at != ledger->changed_at)
        return NULL;
    struct state *state = new_array(1, sizeof *state);
    *state = *other;
    state->totals = ledger->totals;
    state->memory = ledger->memory;
    state->borrows = true;
    return state;
}

static void free_items(struct state *state)
{
    state_foreach_memory (item, state) {
        free(item->layout->at);
        free(item->layout);
    }
    obstack_free(&state->names, NULL);
    free(state->items);
}

void state_free(struct state **state)
{
    if (*state && !(*state)->borrows)
        free_items(*state);
    free(*state);
    *state = NULL;
}

bool item_is_live(const struct item *item, const void *data)
{
    return item->role != ROLE_APART && !item_has(item, TRACE_FLAG_LEAKED);
}

bool item_is_leaked(const struct item *item, const void *data)
{
    return item->role != ROLE_APART && item_has(item, TRACE_FLAG_LEAKED);
}

bool item_is_live_allocation(const struct item *item, const void *data)
{
    return item->role == ROLE_ALLOCATION && !item_has(item, TRACE_FLAG_LEAKED);
}

bool item_is_live_resource(const struct item *item, const void *data)
{
    return item->role == ROLE_RESOURCE && !item_has(item, TRACE_FLAG_LEAKED);
}

bool item_is_unbound(const struct item *item, const void *data)
{
    return item_is_live_resource(item, NULL) && !item_has(item, TRACE_FLAG_EVER_BOUND);
}

bool item_is_live_apart(const struct item *item, const void *data)
{
    return item->role == ROLE_APART && !item_has(item, TRACE_FLAG_LEAKED);
}

bool item_is_live_object(const struct item *item, const void *data)
{
    return trace_kind_is_own(item_kind(item)) && !item_has(item, TRACE_FLAG_LEAKED);
}

bool item_is_leaked_object(const struct item *item, const void *data)
{
    return item_has(item, TRACE_FLAG_LEAKED);
}

/* A copy of what orders the items, as following a pointer for each comparison is slow. */
struct ranked_item {
    uint64_t bytes, id;
    const struct item *item;
};

static int compare_items(const void *first, const void *second)
{
    const struct ranked_item *a = first, *b = second;
    return a->bytes != b->bytes ? GREATER_FIRST(a->bytes, b->bytes) : GREATER_FIRST(b->id, a->id);
}

struct item_list state_largest(const struct state *state, item_filter *filter, const void *data,
                               size_t limit)
{
    struct item_list list = {0};
    struct ranked_item *ranked = new_array(state->count + 1, sizeof *ranked);
    state_foreach (item, state) {
        if (filter(item, data)) {
            ranked[list.all.count] = (struct ranked_item){item->bytes, item->id, item};
            tally_add(&list.all, item->bytes);
        }
    }
    list.count = rank_first(ranked, list.all.count, sizeof *ranked, limit, compare_items);
    list.at = new_array(list.count + 1, sizeof *list.at);
    for (size_t i = 0; i < list.count; i++)
        list.at[i] = ranked[i].item;
    free(ranked);
    return list;
}

uint64_t state_counted_bytes(const struct state *state, item_filter *filter, const void *data)
{
    uint64_t bytes = 0;
    state_foreach (item, state)
        bytes += counted_bytes(item, filter, data);
    return bytes;
}

double occupancy_fragmentation(const struct occupancy *occupancy)
{
    uint64_t unused = occupancy_slack(occupancy);
    return unused ? (double)(unused - occupancy->largest_gap) / (double)unused : 0;
}
