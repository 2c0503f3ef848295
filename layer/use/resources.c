/* Buffers, images and their views. A swapchain's own images are not followed. */
#include <stdlib.h>

#include "layer/use/hooks.h"

/* Of a smaller buffer, one used byte counts for all. */
#define LARGE_BUFFER (256 << 10)

struct resource *resource_find(struct tracker *tracker, enum object_type type, uint64_t handle)
{
    return reference_to(tracker, type, handle, RANGE_ALL, 0).resource;
}

static void release_resource(struct tracker *tracker, struct object *object)
{
    struct resource *resource = (struct resource *)object;
    resource->destroyed = true;
    resource_unlist(resource);
    meter_free(resource->meter);
    resource->meter = NULL;
    resource_unref(resource);
}

/* Returns NULL after giving up. */
static struct resource *new_resource(struct tracker *tracker, enum object_type type,
                                     uint64_t handle)
{
    struct resource *resource = object_new(tracker, type, handle, sizeof *resource);
    if (resource) {
        resource->object.release = release_resource;
        resource->references = 1;
    }
    tracker->created_since_submit = true;
    return resource;
}

static void add_buffer(struct tracker *tracker, const VkBufferCreateInfo *info, uint64_t handle)
{
    struct resource *buffer = new_resource(tracker, BUFFER, handle);
    if (!buffer)
        return;
    buffer->extent = extent_of_buffer(info->size, info->size >= LARGE_BUFFER);
    if (buffer->extent.unnamed_parts && !(buffer->meter = meter_new(buffer)))
        tracker_give_up(tracker, TRACE_UNKNOWN_GAVE_UP, NULL);
    object_add(tracker, &buffer->object, 0);
}

static void add_image(struct tracker *tracker, const VkImageCreateInfo *info, uint64_t handle)
{
    struct resource *image = new_resource(tracker, IMAGE, handle);
    if (!image)
        return;
    image->format = info->format;
    image->extent = extent_of_image(info->arrayLayers, info->mipLevels);
    object_add(tracker, &image->object, 0);
}

static void release_view(struct tracker *tracker, struct object *object)
{
    resource_unref(((struct view *)object)->resource);
    free(object);
}

static void add_view(struct tracker *tracker, enum object_type type, uint64_t handle,
                     struct resource *resource, struct range range, VkImageAspectFlags aspects)
{
    struct view *view = object_new(tracker, type, handle, sizeof *view);
    if (!view)
        return;
    view->object.release = release_view;
    view->resource = resource_ref(resource);
    /* Member by member, as views are compared with their padding. */
    view->range.start = range.start;
    view->range.end = range.end;
    view->range.levels = range.levels;
    view->has_stencil = aspects & VK_IMAGE_ASPECT_STENCIL_BIT;
    object_add(tracker, &view->object, 0);
}

static void add_buffer_view(struct tracker *tracker, const VkBufferViewCreateInfo *info,
                            uint64_t handle)
{
    add_view(tracker, BUFFER_VIEW, handle, resource_find(tracker, BUFFER, HANDLE(info->buffer)),
             range_of_bytes(info->offset, info->range), 0);
}

static void add_image_view(struct tracker *tracker, const VkImageViewCreateInfo *info,
                           uint64_t handle)
{
    add_view(tracker, IMAGE_VIEW, handle, resource_find(tracker, IMAGE, HANDLE(info->image)),
             range_of_subresources(&info->subresourceRange), info->subresourceRange.aspectMask);
}

CREATE_HOOK(CreateBuffer, VkBufferCreateInfo, VkBuffer, add_buffer)
CREATE_HOOK(CreateImage, VkImageCreateInfo, VkImage, add_image)
CREATE_HOOK(CreateBufferView, VkBufferViewCreateInfo, VkBufferView, add_buffer_view)
CREATE_HOOK(CreateImageView, VkImageViewCreateInfo, VkImageView, add_image_view)
DESTROY_HOOK(DestroyBuffer, VkBuffer, BUFFER)
DESTROY_HOOK(DestroyImage, VkImage, IMAGE)
DESTROY_HOOK(DestroyBufferView, VkBufferView, BUFFER_VIEW)
DESTROY_HOOK(DestroyImageView, VkImageView, IMAGE_VIEW)
