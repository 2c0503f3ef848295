/* The kernel's page tables for RMV, in place of the pages that allocations.c would assume. */
#include <errno.h>
#include <vulkan/vulkan_core.h>

#include "trace/rmv/tokens.h"

static void put_update(struct trace_converter *converter, const struct span *span,
                       uint64_t physical, bool unmap)
{
    PUT(converter, PAGE_TABLE_UPDATE, page_table_update, .virtual_address = span->start,
        .physical_address = physical, .page_count = (span->end - span->start) / RMT_PAGE_BYTES,
        .page_size = RMT_PAGE_4K, .kind = RMT_PAGES_UPDATE,
        .process_id = converter->replay->capture->info.process.pid, .unmap = unmap,
        .by_kernel_driver = true);
}

static void put_mapping(struct trace_converter *converter, const struct span *span)
{
    const struct trace_gpu *gpu = &converter->replay->capture->info.gpu;
    const uint64_t vram = gpu->heap_size[TRACE_HEAP_LOCAL] + gpu->heap_size[TRACE_HEAP_INVISIBLE];
    const uint64_t physical = trace_pages_physical(span), size = span->end - span->start;

    converter->committed_bytes += size;
    /* An APU's VRAM is RAM too, and RADV's tracer shows it as such. */
    if (span->tag == TRACE_HEAP_SYSTEM ||
        gpu->device_type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU)
        put_update(converter, span, 0, false);
    else if (physical >= RMT_PAGE_BYTES && physical < vram && size <= vram - physical)
        put_update(converter, span, physical, false);
    else /* RMV would take it for system memory, or for no heap's. */
        check(converter, rmt_writer_commit(converter->writer, now(converter), span->start, size,
                                           (enum rmt_heap)span->tag));
}

static void put_mappings(struct trace_converter *converter, uint64_t start, uint64_t end)
{
    spans_foreach (span, &converter->replay->ledger->pages.mapped, start, end)
        put_mapping(converter, &span);
}

void converter_start_pages(struct trace_converter *converter)
{
    put_mappings(converter, 0, TRACE_ADDRESS_END);
}

void converter_update_pages(struct trace_converter *converter,
                            const struct trace_page_table *update)
{
    const struct span span = {update->address, update->address + update->size};

    if (converter->committed_bytes >= COMMIT_BUDGET)
        check(converter, spans_put(&converter->stale_pages, span) ? 0 : -ENOMEM);
    else if (update->heap == TRACE_HEAP_NONE)
        put_update(converter, &span, 0, true);
    else
        put_mappings(converter, span.start, span.end);
}

void converter_update_stale_pages(struct trace_converter *converter)
{
    spans_foreach (stale, &converter->stale_pages, 0, TRACE_ADDRESS_END) {
        put_update(converter, &stale, 0, true);
        put_mappings(converter, stale.start, stale.end);
    }
    spans_clear(&converter->stale_pages);
}
