/* The patterns in which a resource lies in memory that is slow for what is done with it. */
#include "analysis/savings/rules.h"
#include "base/containers/arithmetic.h"

static uint64_t spare_vram(const struct trace_ledger *ledger)
{
    uint64_t most = 0;
    trace_foreach_heap (heap, ledger) {
        const uint64_t room = heap->samples ? heap->lowest_budget : heap->is.size;
        const uint64_t taken = larger(heap->highest_usage, heap->peak);
        if (heap->is.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT && !heap->failures && room > taken &&
            room - taken > most)
            most = room - taken;
    }
    return most;
}

static bool is_read_in_every_step(const struct run *run, const struct stay *stay,
                                  const struct need *need)
{
    const struct trace_object_use *seen = &stay->row->use->seen;
    const bool at_steady = stay_holds_at(stay, run->steady) &&
                           need->first.position <= run->steady &&
                           (seen->active || run->steady <= need->last.position);
    return at_steady && run_is_long(run, need->first, need->last) &&
           (run->by_frames ? seen->pause_frames : seen->pause_submits) <= MOST_FRAMES_IN_FLIGHT;
}

/* Of a ring, only what passes through it in a few frames is at stake. */
struct spare judge_system_memory(const struct run *run, const struct stay *stay,
                                 const struct need *need)
{
    const struct lifetime *row = stay->row;
    const struct analysis *analysis = run->analysis;
    if (row->heap != TRACE_HEAP_SYSTEM || need->level != NEED_READ || is_transfer_buffer(row) ||
        lifetime_has(row, TRACE_FLAG_EVER_EXTERNAL) ||
        analysis->capture->info.gpu.device_type != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ||
        !is_read_in_every_step(run, stay, need) || row->bytes > spare_vram(analysis->ledger))
        return NO_SPARE;
    if (lifetime_kind(row) != TRACE_KIND_BUFFER || need->is_hidden)
        return spare_beyond(stay, row->bytes, row->bytes);
    const uint64_t named = need_buffer_bytes(row), usual = row->use->seen.amounts.usual;
    return spare_beyond(stay, row->bytes, usual && usual < named ? usual : named);
}

static bool is_cached(uint32_t properties)
{
    return properties & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
}

static bool has_cached_type(const struct trace_memory *memory)
{
    for (uint32_t i = 0; i < memory->type_count; i++) {
        if (is_cached(memory->types[i].is.properties))
            return true;
    }
    return false;
}

/* A mapped buffer that can only be copied into is there for the CPU to read. */
struct spare judge_uncached(const struct run *run, const struct stay *stay, const struct need *need)
{
    const struct lifetime *row = stay->row;
    if (!lifetime_has(stay->allocation, TRACE_FLAG_EVER_MAPPED) ||
        is_cached(stay->allocation->as.memory.properties))
        return NO_SPARE;
    const bool is_only_a_target =
        is_transfer_buffer(row) && !(lifetime_usage(row) & VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    if ((!is_only_a_target && !need_is_readback(stay, need)) ||
        !has_cached_type(&run->analysis->ledger->memory))
        return NO_SPARE;
    return spare_beyond(stay, row->bytes, row->bytes);
}
