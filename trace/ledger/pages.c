#include "trace/ledger/pages.h"

#include <errno.h>

#include "trace/ledger/ledger.h"

static bool is_valid(const struct trace_page_table *update)
{
    return update->heap < TRACE_HEAP_COUNT && update->size && update->address < TRACE_ADDRESS_END &&
           update->size <= TRACE_ADDRESS_END - update->address &&
           (update->address | update->size) % TRACE_PAGE_BYTES == 0;
}

int trace_pages_apply(struct trace_pages *pages, const struct trace_page_table *update)
{
    const struct span span = {update->address, update->address + update->size, update->heap,
                              update->physical - update->address};
    if (!is_valid(update))
        return -EINVAL;
    if (pages->mapped.count >= TRACE_MAX_OBJECTS)
        return -E2BIG;

    spans_foreach (old, &pages->mapped, span.start, span.end)
        pages->bytes[old.tag] -= old.end - old.start;
    if (update->heap == TRACE_HEAP_NONE)
        return spans_erase(&pages->mapped, span.start, span.end) ? 0 : -ENOMEM;
    pages->bytes[update->heap] += update->size;
    return spans_put(&pages->mapped, span) ? 0 : -ENOMEM;
}

uint64_t trace_pages_in(const struct trace_pages *pages, uint64_t start, uint64_t end,
                        enum trace_heap heap)
{
    uint64_t bytes = 0;
    spans_foreach (span, &pages->mapped, start, end)
        bytes += span.tag == heap ? span.end - span.start : 0;
    return bytes;
}
