#include "analysis/pages/merge.h"

#include <errno.h>
#include <vulkan/vulkan_core.h>

#include "analysis/pages/owner.h"
#include "analysis/symbols/rewrite.h"
#include "base/containers/arithmetic.h"
#include "base/program/maps.h"
#include "base/system/clock.h"
#include "trace/replay/replay.h"
#include "trace/replay/splice.h"

/* A capture starts once its first device exists, which has mapped memory by then. */
#define DEVICE_CREATION_NS (10 * NS_PER_SECOND)
#define LATEST_FREE_NS (250 * NS_PER_MS)

struct merge {
    struct trace_consumer consumer;
    struct trace_capture *capture;
    const struct page_log *log;
    uint64_t start_time;    /* The capture's, on the log's clock. */
    uint64_t history_start; /* On the capture's clock. 0 unless it is folded. */
    struct page_owner owner;

    /* Memory and sparse resources, oldest first. The consumer's state is the index plus 1. */
    struct allocation {
        struct span pages;
        uint64_t created, destroyed;
        uint32_t destroyer; /* A thread. */
        bool sparse;
    } * allocations;
    size_t allocation_count, allocations_passed;
    struct spans addresses; /* By address, the index of the latest allocation there so far. */
    const struct trace_replay *replay;

    uint64_t time;             /* Given to the last update. */
    struct trace_pages folded; /* What the updates before the history have mapped. */
    struct addition {
        uint64_t time;
        struct trace_page_table update;
    } * additions;
    size_t count;
};

/* ---- What the capture says ------------------------------------------------------------------ */

static void follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct merge *merge = self;
    const struct trace_created *created = &object->as.created;
    const bool sparse = created->flags & TRACE_FLAG_SPARSE;
    size_t *number = trace_consumer_state(self, object);

    if (change == TRACE_CHANGE_CREATED && (sparse || trace_kind_is_memory(created->kind))) {
        if (!sparse)
            page_owner_see(&merge->owner, object);
        *APPEND(merge->allocations, merge->allocation_count) = (struct allocation){
            trace_pages_of(created), object->time, UINT64_MAX, .sparse = sparse};
        *number = merge->allocation_count;
    } else if (change == TRACE_CHANGE_DESTROYED && *number) {
        merge->allocations[*number - 1].destroyed = merge->replay->event->time;
        merge->allocations[*number - 1].destroyer = merge->replay->event->thread;
    }
}

static int read_capture(struct merge *merge, struct error *error)
{
    struct trace_replay *replay;
    if (trace_replay_open(&replay, merge->capture, error))
        return -1;
    merge->replay = replay;
    merge->history_start = replay->ledger->totals.now.time;
    const bool failed = trace_replay_attach(replay, &merge->consumer, error) ||
                        trace_replay_until(replay, TRACE_POSITION_END, error);
    trace_replay_close(&replay);
    return failed ? -1 : 0;
}

/* ---- From updates to events ----------------------------------------------------------------- */

static uint64_t capture_time(const struct merge *merge, uint64_t monotonic)
{
    return excess_over(monotonic, merge->start_time);
}

/* What the capture has at an address at merge->time, or NULL. */
static const struct allocation *find_allocation(struct merge *merge, uint64_t address)
{
    struct span span;
    for (; merge->allocations_passed < merge->allocation_count; merge->allocations_passed++) {
        const struct allocation *allocation = &merge->allocations[merge->allocations_passed];
        if (allocation->created > merge->time)
            break;
        span = (struct span){allocation->pages.start, allocation->pages.end,
                             .value = merge->allocations_passed};
        if (!spans_put(&merge->addresses, span))
            must(NULL);
    }
    const bool live = spans_first(&merge->addresses, address, address + 1, &span) &&
                      merge->allocations[span.value].destroyed > merge->time;
    return live ? &merge->allocations[span.value] : NULL;
}

/* Moves merge->time on to the update, and returns the allocation that it concerns, or NULL.
 *
 * A free comes before its unmapping, but its time may be a little late, as times in a history never
 * go back. The updates then wait for it, or the next pages at that address would seem to be its. */
static const struct allocation *advance(struct merge *merge, const struct page_update *update)
{
    if (merge->time < capture_time(merge, update->time))
        merge->time = capture_time(merge, update->time);
    const struct allocation *allocation = find_allocation(merge, update->address);
    if (allocation && !(update->flags & PTE_VALID) && allocation->destroyer == update->thread &&
        allocation->destroyed - merge->time < LATEST_FREE_NS)
        merge->time = allocation->destroyed;
    return allocation;
}

static void add(struct merge *merge, uint64_t time, const struct trace_page_table *update)
{
    if (time >= merge->history_start)
        *APPEND(merge->additions, merge->count) = (struct addition){time, *update};
    else if (trace_pages_apply(&merge->folded, update))
        must(NULL);
}

/* Of the time that is folded, only what it left mapped is kept. */
static void add_folded(struct merge *merge)
{
    spans_foreach (span, &merge->folded.mapped, 0, TRACE_ADDRESS_END)
        add(merge, merge->history_start,
            &(struct trace_page_table){span.start, span.end - span.start,
                                       trace_pages_physical(&span), .heap = span.tag});
    spans_clear(&merge->folded.mapped);
}

/* How much of an update to VRAM lies in the part that the CPU can see, which comes first. */
static uint64_t visible_bytes(const struct trace_gpu *gpu, const struct page_update *update)
{
    const uint64_t visible = gpu->heap_size[TRACE_HEAP_LOCAL] & -TRACE_PAGE_BYTES;
    /* An APU's addresses are those of the machine's RAM. */
    if (!gpu->heap_size[TRACE_HEAP_INVISIBLE] ||
        gpu->device_type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU)
        return update->size;
    const uint64_t room = excess_over(visible, update->physical);
    return smaller(room, update->size);
}

static void add_update(struct merge *merge, const struct page_update *update)
{
    const struct allocation *allocation = advance(merge, update);
    const uint64_t time = merge->time;
    struct trace_page_table event = {
        .address = update->address,
        .size = update->size,
        .flags = update->flags,
        .vm = update->vm,
        .monotonic = update->time,
        .heap = TRACE_HEAP_NONE,
        .task = update->thread,
    };

    if (time >= merge->history_start)
        add_folded(merge);
    /* A sparse resource's pages are an allocation's, and are counted there. */
    if (!(update->flags & PTE_VALID) || (allocation && allocation->sparse)) {
        add(merge, time, &event);
    } else if (update->flags & PTE_SYSTEM) {
        event.heap = TRACE_HEAP_SYSTEM;
        add(merge, time, &event);
    } else {
        const uint64_t visible = visible_bytes(&merge->capture->info.gpu, update);
        const uint64_t bounds[] = {0, visible, update->size};
        for (event.heap = TRACE_HEAP_LOCAL; event.heap <= TRACE_HEAP_INVISIBLE; event.heap++) {
            event.address = update->address + bounds[event.heap];
            event.physical = update->physical + bounds[event.heap];
            if ((event.size = bounds[event.heap + 1] - bounds[event.heap]))
                add(merge, time, &event);
        }
    }
}

/* A process gets a new address space when it starts Vulkan anew. Two at once on one GPU could have
 * different memory at the same address. */
static int add_updates(struct merge *merge, struct map *spaces, struct error *error)
{
    static char ended;
    const struct page_update *previous = NULL;

    for (size_t i = 0; i < merge->log->update_count; i++) {
        const struct page_update *update = &merge->log->updates[i];
        const void *space = map_get(spaces, update->vm);
        if (!space || capture_time(merge, update->time) > merge->capture->extent.end_time)
            continue;
        if (space == &ended)
            return error_set(error, ENOTSUP, "it has several address spaces on the GPU at once");
        if (previous && previous->vm != update->vm)
            map_put(spaces, previous->vm, &ended);
        add_update(merge, previous = update);
    }
    add_folded(merge);
    return 0;
}

/* Whose events were dropped is not known, so any gap counts. */
static bool has_gap(const struct merge *merge)
{
    for (size_t i = 0; i < merge->log->gap_count; i++) {
        const struct page_gap *gap = &merge->log->gaps[i];
        if (gap->to + DEVICE_CREATION_NS >= merge->start_time &&
            capture_time(merge, gap->from) <= merge->capture->extent.end_time)
            return true;
    }
    return false;
}

static void get_addition(const void *additions, size_t index, struct trace_event *event)
{
    const struct addition *addition = (const struct addition *)additions + index;
    event->type = TRACE_EVENT_PAGE_TABLE;
    event->time = addition->time;
    event->as.page_table = addition->update;
}

int pages_merge(struct trace_capture *capture, const struct page_log *log, const char *path,
                const struct symbol_options *symbols, struct error *error)
{
    const uint64_t start = capture->info.process.start_monotonic;
    struct merge merge = {
        {follow, .state_size = sizeof(size_t)}, capture, log, start, .owner = {log, start}};
    int result = read_capture(&merge, error);
    struct map spaces = page_owner_finish(&merge.owner);

    if (!result && !spaces.count)
        result = error_set(error, ENODATA,
                           "none of the kernel's events is of its memory. They need amdgpu, the "
                           "driver's addresses and the machine's own process ids");
    if (!result && !(result = add_updates(&merge, &spaces, error))) {
        struct trace_capture *merged = must(trace_splice(
            capture, (struct trace_additions){merge.count, get_addition, merge.additions}));
        merged->info.process.residency =
            has_gap(&merge) ? TRACE_RESIDENCY_INCOMPLETE : TRACE_RESIDENCY_MEASURED;
        result = symbols_write_rmv(merged, path, false, symbols, error);
        trace_capture_close(&merged);
    }
    map_clear(&spaces, NULL);
    spans_clear(&merge.addresses);
    spans_clear(&merge.folded.mapped);
    free(merge.allocations);
    free(merge.additions);
    return result;
}
