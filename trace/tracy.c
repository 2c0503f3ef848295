#include "trace/tracy.h"

const char *const tracy_names[POOL_COUNT + PLOT_COUNT] = {
    [TRACE_HEAP_LOCAL] = "Heap: local",
    [TRACE_HEAP_INVISIBLE] = "Heap: invisible",
    [TRACE_HEAP_SYSTEM] = "Heap: system",
    [TRACE_HEAP_NONE] = "Heap: none",
    [POOL_RESOURCES] = "Buffers and images",
    [POOL_DRIVER] = "Driver and swapchains",
    [POOL_COUNT + PLOT_ALLOCATED] = "Allocated",
    [POOL_COUNT + PLOT_BOUND] = "Bound",
#define X(name, field, bit) [POOL_COUNT + PLOT_##field] = name,
    TRACY_SAMPLE_PLOTS(X)
#undef X
};

unsigned tracy_pool_of(const struct trace_object *object)
{
    const uint32_t kind = object->as.created.kind;
    if (kind == TRACE_KIND_ALLOCATION)
        return object->as.memory.heap;
    if (trace_kind_is_memory(kind))
        return POOL_DRIVER;
    return trace_kind_is_core(kind) ? POOL_RESOURCES : POOL_COUNT;
}
