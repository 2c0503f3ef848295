/* The process's GPU page table, as `page_table` events have left it. Only `vkrmv run` adds those,
 * to a finished history, so a checkpoint never holds any. */
#pragma once

#include "base/containers/spans.h"
#include "trace/event/event.h"

#define TRACE_PAGE_BYTES 4096
#define TRACE_ADDRESS_END (UINT64_C(1) << 48) /* Page tables ignore the bits above. */

/* A zeroed one has nothing mapped. */
struct trace_pages {
    struct spans mapped;             /* By address. The tag is an enum trace_heap. */
    uint64_t bytes[TRACE_HEAP_NONE]; /* Mapped, by heap. */
};

/* Returns 0, -ENOMEM, -E2BIG, or -EINVAL for an update that no kernel makes. */
int trace_pages_apply(struct trace_pages *pages, const struct trace_page_table *update);

/* How much of a range of addresses is mapped to a heap. */
uint64_t trace_pages_in(const struct trace_pages *pages, uint64_t start, uint64_t end,
                        enum trace_heap heap);

/* Where in VRAM one of the mapped spans starts. 0 for system memory. */
static inline uint64_t trace_pages_physical(const struct span *span)
{
    return span->tag == TRACE_HEAP_SYSTEM ? 0 : span->start + span->value;
}

/* The page table's addresses for memory or a sparse resource. Empty if the driver gave none. */
static inline struct span trace_pages_of(const struct trace_created *created)
{
    const uint64_t start = created->address % TRACE_ADDRESS_END;
    const bool known = start && created->size <= TRACE_ADDRESS_END - start;
    return (struct span){start, known ? start + created->size : start};
}
