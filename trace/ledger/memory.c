/* The totals of heaps and memory types. */
#include <errno.h>
#include <string.h>

#include "trace/ledger/private.h"

_Static_assert(sizeof(struct trace_memory) == 2968, "on-disk layout");

int memory_add_heap(struct trace_ledger *ledger, const struct trace_vulkan_heap *heap)
{
    struct trace_memory *memory = &ledger->memory;
    if (heap->index != memory->heap_count || heap->index >= TRACE_MAX_VULKAN_HEAPS ||
        heap->heap >= TRACE_HEAP_NONE)
        return -EINVAL;
    memory->heaps[memory->heap_count++].is = *heap;
    return 0;
}

int memory_add_type(struct trace_ledger *ledger, const struct trace_memory_type *type)
{
    struct trace_memory *memory = &ledger->memory;
    if (type->index != memory->type_count || type->index >= TRACE_MAX_MEMORY_TYPES ||
        type->vulkan_heap >= memory->heap_count || type->heap >= TRACE_HEAP_NONE)
        return -EINVAL;
    memory->types[memory->type_count++].is = *type;
    return 0;
}

/* Adding each heap and type again checks them. */
int memory_restore(struct trace_ledger *ledger, const struct trace_event *event)
{
    struct trace_memory *memory = &ledger->memory;
    if (event->tail_size > sizeof *memory || !event->tail_size)
        return -EINVAL;
    *memory = (struct trace_memory){0};
    memcpy(memory, event->tail, event->tail_size);
    const uint32_t heaps = memory->heap_count, types = memory->type_count;
    int result = heaps > TRACE_MAX_VULKAN_HEAPS || types > TRACE_MAX_MEMORY_TYPES ? -EINVAL : 0;
    memory->heap_count = memory->type_count = 0;
    for (uint32_t i = 0; i < heaps && !result; i++)
        result = memory_add_heap(ledger, &memory->heaps[i].is);
    for (uint32_t i = 0; i < types && !result; i++)
        result = memory_add_type(ledger, &memory->types[i].is);
    return result;
}

static struct trace_heap_totals *heap_of(struct trace_memory *memory, uint32_t type)
{
    return type < memory->type_count ? &memory->heaps[memory->types[type].is.vulkan_heap] : NULL;
}

void memory_add_bytes(struct trace_ledger *ledger, const struct trace_create_memory *allocation,
                      uint64_t bytes)
{
    ledger->totals.heap_live[allocation->heap].bytes += bytes;
    if (allocation->flags & TRACE_FLAG_IMPORTED)
        ledger->imported_bytes += bytes;

    struct trace_heap_totals *heap = heap_of(&ledger->memory, allocation->memory_type);
    if (!heap)
        return;
    ledger->memory.types[allocation->memory_type].live += bytes;
    heap->live.bytes += bytes;
    heap->backed += trace_memory_is_lazy(allocation) ? 0 : bytes;
}

void memory_raise_peaks(struct trace_ledger *ledger, const struct trace_create_memory *allocation)
{
    struct trace_totals *totals = &ledger->totals;
    raise_to(&totals->heap_peak[allocation->heap], totals->heap_live[allocation->heap].bytes);

    struct trace_heap_totals *heap = heap_of(&ledger->memory, allocation->memory_type);
    if (!heap)
        return;
    struct trace_type_totals *type = &ledger->memory.types[allocation->memory_type];
    raise_to(&type->peak, type->live);
    raise_to(&heap->peak, heap->live.bytes);
    raise_to(&heap->peak_backed, heap->backed);
}

static void add_allocation(struct trace_ledger *ledger,
                           const struct trace_create_memory *allocation, int sign)
{
    struct trace_heap_totals *heap = heap_of(&ledger->memory, allocation->memory_type);
    ledger->totals.heap_live[allocation->heap].count += sign;
    if (heap)
        heap->live.count += sign;
    memory_add_bytes(ledger, allocation, sign * (allocation->size - allocation->shared));
}

void memory_allocate(struct trace_ledger *ledger, const struct trace_create_memory *allocation)
{
    ledger->memory.with_address += allocation->address != 0;
    ledger->memory.without_address += allocation->address == 0;
    if (allocation->flags & TRACE_FLAG_LEAKED) /* A checkpoint is restoring it. */
        return;
    add_allocation(ledger, allocation, 1);
    memory_raise_peaks(ledger, allocation);
}

void memory_free(struct trace_ledger *ledger, const struct trace_create_memory *allocation)
{
    add_allocation(ledger, allocation, -1);
}

void memory_fail(struct trace_ledger *ledger, uint32_t type)
{
    struct trace_heap_totals *heap = heap_of(&ledger->memory, type);
    if (!heap)
        return;
    heap->failures++;
    raise_to(&heap->most_at_failure, heap->backed);
}

void memory_sample(struct trace_ledger *ledger, const struct trace_heap_sample *sample)
{
    if (sample->index >= ledger->memory.heap_count)
        return;
    struct trace_heap_totals *heap = &ledger->memory.heaps[sample->index];
    if (!heap->samples++ || sample->budget < heap->lowest_budget)
        heap->lowest_budget = sample->budget;
    raise_to(&heap->highest_usage, sample->usage);
    if (sample->usage > sample->budget) {
        heap->samples_over++;
        raise_to(&heap->most_over, sample->usage - sample->budget);
    }
}

const struct trace_heap_totals *trace_ledger_heap(const struct trace_ledger *ledger, uint32_t type)
{
    return heap_of((struct trace_memory *)&ledger->memory, type);
}

bool trace_heap_is_alone(const struct trace_ledger *ledger, const struct trace_heap_totals *heap)
{
    unsigned count = 0;
    trace_foreach_heap (other, ledger)
        count += other->is.heap == heap->is.heap;
    return count == 1;
}
