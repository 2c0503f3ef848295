/* Buffers and images: the history of each of their pages, and the event that sums it up. */
#include <stdlib.h>

#include "base/containers/arithmetic.h"
#include "layer/touch/private.h"
#include "trace/event/use.h"

#define FIRST_PATIENCE 4
#define MAX_PATIENCE (UINT32_C(1) << 20)

/* ---- Scans ---------------------------------------------------------------------------------- */

/* The program fills mapped memory itself, so a first read of it is a touch, except in the
 * resource's first step. */
static struct page_history after_access(const struct scanner *scanner,
                                        const struct watched_resource *resource,
                                        struct page_history page, enum access access)
{
    const struct watched_memory *memory = resource->memory;
    const bool may_be_read = memory->is_exact
                                 ? access == ACCESS_READ
                                 : memory->was_mapped && resource->kind == TRACE_KIND_BUFFER;
    if (page.filled_in)
        page.is_touched |= page.filled_in != scanner->step;
    else if (may_be_read && resource->first_step < scanner->step)
        page.is_touched = true;
    else
        page.filled_in = scanner->step;
    page.was_read |= memory->is_exact && access == ACCESS_READ;
    page.was_written |= memory->is_exact && access == ACCESS_WRITE;
    return page;
}

static void note_touch(struct watched_resource *resource)
{
    resource->quiet = 0;
    if (resource->is_active)
        return;
    /* Each time that it comes back it waits twice as long, so a loop soon adds no events. */
    if (resource->patience < MAX_PATIENCE)
        resource->patience = resource->patience ? 2 * resource->patience : FIRST_PATIENCE;
    resource->is_active = resource->has_news = true;
}

void resource_note_scan(const struct scanner *scanner, struct watched_resource *resource,
                        size_t first, size_t count)
{
    struct watched_memory *memory = resource->memory;
    const size_t own_end = resource->first_page + resource->page_count;
    const size_t end = smaller(first + count, own_end);
    bool is_touched = false;
    for (size_t i = larger(first, resource->first_page); i < end; i++) {
        if (memory->accesses[i] == ACCESS_NONE)
            continue;
        struct page_history *page = &resource->pages[i - resource->first_page];
        const struct page_history next =
            after_access(scanner, resource, *page, memory->accesses[i]);
        resource->has_news |= next.is_touched != page->is_touched ||
                              next.was_read != page->was_read ||
                              next.was_written != page->was_written;
        *page = next;
        is_touched |= next.is_touched;
        memory->to_reset[i] |= !next.is_touched;
    }
    if (is_touched)
        note_touch(resource);
}

void resource_end_scan(const struct scanner *scanner, struct watched_resource *resource)
{
    if (resource->is_active && ++resource->quiet > resource->patience) {
        resource->is_active = false;
        resource->has_news = true;
    }
    resource_record(scanner, resource);
}

void resource_end_loading(struct watched_resource *resource)
{
    for (struct page_history *page = resource->pages; page < resource->pages + resource->page_count;
         page++) {
        if (page->is_touched)
            page->filled_in = 1;
        page->is_touched = false;
    }
    resource->has_news |= resource->patience != 0;
    resource->is_active = false;
    resource->patience = 0;
}

/* ---- The event ------------------------------------------------------------------------------ */

/* The mask of the parts, of 64 equal ones, that a range of its bytes reaches into. */
static uint64_t parts_of(const struct watched_resource *resource, uint64_t start, uint64_t end)
{
    const uint64_t length = trace_use_part_length(resource->size);
    return UINT64_MAX << start / length & UINT64_MAX >> (TRACE_USE_PARTS - 1 - (end - 1) / length);
}

/* The leading mip levels that have whole pages, none of them touched. */
static uint32_t count_untouched_levels(const struct scanner *scanner,
                                       const struct watched_resource *resource)
{
    const size_t size = scanner->pages.size;
    const uint64_t skew = resource->offset % size;
    uint32_t level = 0;
    for (; level + 1 < resource->levels && resource->level_offsets[level + 1]; level++) {
        const size_t first = (size_t)((skew + resource->level_offsets[level] + size - 1) / size);
        const size_t end = (size_t)((skew + resource->level_offsets[level + 1]) / size);
        size_t page = first;
        while (page < end && !resource->pages[page].is_touched)
            page++;
        if (page < end || first >= end)
            break;
    }
    return level;
}

static void append(const struct scanner *scanner, const struct trace_touch *event)
{
    recorder_append(scanner->device->recorder, TRACE_EVENT_TOUCH, scanner->device->id, event, NULL,
                    0);
}

void resource_record(const struct scanner *scanner, struct watched_resource *resource)
{
    if (!resource->has_news || scanner->has_stopped)
        return;
    const size_t size = scanner->pages.size;
    const uint64_t skew = resource->offset % size;
    struct trace_touch event = {
        .handle = resource->handle,
        .kind = resource->kind,
        .active = resource->is_active,
        .precision = resource->memory->is_exact ? TRACE_TOUCH_EXACT : TRACE_TOUCH_COARSE,
        .untouched_levels = count_untouched_levels(scanner, resource),
    };
    for (size_t i = 0; i < resource->page_count; i++) {
        const struct page_history page = resource->pages[i];
        const uint64_t start = i ? (uint64_t)i * size - skew : 0;
        const uint64_t page_end = (uint64_t)(i + 1) * size - skew;
        const uint64_t end = smaller(page_end, resource->size);
        event.read_bytes += page.was_read ? end - start : 0;
        event.written_bytes += page.was_written ? end - start : 0;
        if (!page.is_touched)
            continue;
        event.touched_bytes += end - start;
        event.own_touched_bytes += end - start == size ? size : 0;
        event.touched_parts |= parts_of(resource, start, end);
    }
    append(scanner, &event);
    resource->has_news = false;
}

void resource_record_unknown(const struct scanner *scanner, const struct watched_resource *resource)
{
    append(scanner, &(struct trace_touch){.handle = resource->handle, .kind = resource->kind});
}

/* ---- Its life ------------------------------------------------------------------------------- */

static struct map *table_of(struct scanner *scanner, enum trace_kind kind)
{
    return kind == TRACE_KIND_BUFFER ? &scanner->buffers : &scanner->images;
}

void resource_unbind(struct watched_resource *resource)
{
    if (resource->memory)
        LIST_REMOVE(resource, link);
    free(resource->pages);
    resource->memory = NULL;
    resource->pages = NULL;
}

void resource_free(void *resource)
{
    if (resource)
        resource_unbind(resource);
    free(resource);
}

/* lavapipe lays out every image level by level, and tells where whatever its tiling. */
static void find_levels(const struct device *device, struct watched_resource *image)
{
    if (device->recorder->gpu.info.driver_id != VK_DRIVER_ID_MESA_LLVMPIPE)
        return;
    for (uint32_t level = 1; level < image->levels; level++) {
        VkSubresourceLayout layout = {0};
        device->next.GetImageSubresourceLayout(
            device->handle, (VkImage)image->handle,
            &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT, level}, &layout);
        if (layout.offset <= image->level_offsets[level - 1] || layout.offset >= image->size)
            return;
        image->level_offsets[level] = layout.offset;
    }
}

/* What cannot be added gets no event, and so stays unknown. */
void touch_create(const struct device *device, enum trace_kind kind, uint64_t handle, uint64_t size,
                  uint32_t levels)
{
    WITH_SCANNER(scanner, device)
    {
        resource_free(map_remove(table_of(scanner, kind), handle));
        struct watched_resource *resource = size ? malloc(sizeof *resource) : NULL;
        if (!resource)
            continue;
        *resource =
            (struct watched_resource){handle, size, kind, levels <= MAX_LEVELS ? levels : 0};
        find_levels(device, resource);
        if (!map_try_put(table_of(scanner, kind), handle, resource))
            free(resource);
    }
}

void touch_bind(const struct device *device, enum trace_kind kind, uint64_t handle,
                VkDeviceMemory memory_handle, VkDeviceSize offset)
{
    WITH_SCANNER(scanner, device)
    {
        struct watched_resource *resource = map_get(table_of(scanner, kind), handle);
        struct watched_memory *memory = map_get(&scanner->memories, (uint64_t)memory_handle);
        const size_t size = scanner->pages.size;
        const uint64_t length = memory ? (uint64_t)memory->page_count * size : 0;
        if (!resource || resource->memory || offset >= length || resource->size > length - offset)
            continue;

        resource->offset = offset;
        resource->first_page = (size_t)(offset / size);
        resource->page_count =
            (size_t)((offset + resource->size + size - 1) / size) - resource->first_page;
        if (!(resource->pages = calloc(resource->page_count, sizeof *resource->pages)))
            continue;
        scan_pages(scanner, memory, resource->first_page, resource->page_count, true);
        resource->memory = memory;
        resource->first_step = scanner->step + (!scanner->has_frames && scanner->submits_in_step);
        resource->has_news = true;
        LIST_INSERT_HEAD(&memory->resources, resource, link);
    }
}

static void record_last(struct scanner *scanner, struct watched_resource *resource)
{
    scan_pages(scanner, resource->memory, resource->first_page, resource->page_count, false);
    resource_record(scanner, resource);
}

/* The work that used it has finished by now, so this scan misses nothing. */
void touch_destroy(const struct device *device, enum trace_kind kind, uint64_t handle)
{
    WITH_SCANNER(scanner, device)
    {
        struct watched_resource *resource;
        if (kind == TRACE_KIND_ALLOCATION) {
            struct watched_memory *memory = map_get(&scanner->memories, handle);
            if (!memory || LIST_EMPTY(&memory->resources))
                continue;
            scan_pages(scanner, memory, 0, memory->page_count, false);
            LIST_FOREACH(resource, &memory->resources, link)
            resource_record(scanner, resource);
        } else {
            resource = map_remove(table_of(scanner, kind), handle);
            if (resource && resource->memory)
                record_last(scanner, resource);
            resource_free(resource);
        }
    }
}
