/* Buffers, images and their views. A swapchain's own images are not followed. */
#include <stdlib.h>

#include "layer/use/hooks.h"

struct view {
    struct object object;
    struct resource *resource;
};

struct resource *resource_find(struct tracker *tracker, enum object_type type, uint64_t handle)
{
    void *found = object_find(tracker, type, handle);
    return !found || type == BUFFER || type == IMAGE ? found : ((struct view *)found)->resource;
}

struct resource *resource_ref(struct resource *resource)
{
    if (resource)
        resource->references++;
    return resource;
}

void resource_unref(struct resource *resource)
{
    if (resource && !--resource->references)
        free(resource);
}

static void release_resource(struct tracker *tracker, struct object *object)
{
    struct resource *resource = (struct resource *)object;
    resource->destroyed = true;
    resource_unwatch(resource);
    resource_unref(resource);
}

static void add_resource(struct tracker *tracker, enum object_type type, uint64_t handle)
{
    struct resource *resource = object_new(tracker, type, handle, sizeof *resource);
    if (!resource)
        return;
    resource->object.release = release_resource;
    resource->references = 1;
    object_add(tracker, &resource->object, 0);
}

static void release_view(struct tracker *tracker, struct object *object)
{
    resource_unref(((struct view *)object)->resource);
    free(object);
}

static void add_view(struct tracker *tracker, enum object_type type, uint64_t handle,
                     struct resource *resource)
{
    struct view *view = object_new(tracker, type, handle, sizeof *view);
    if (!view)
        return;
    view->object.release = release_view;
    view->resource = resource_ref(resource);
    object_add(tracker, &view->object, 0);
}

#define ADD_BUFFER(tracker, info, handle) add_resource(tracker, BUFFER, handle)
#define ADD_IMAGE(tracker, info, handle) add_resource(tracker, IMAGE, handle)
#define ADD_BUFFER_VIEW(tracker, info, handle) \
    add_view(tracker, BUFFER_VIEW, handle, resource_find(tracker, BUFFER, KEY((info)->buffer)))
#define ADD_IMAGE_VIEW(tracker, info, handle) \
    add_view(tracker, IMAGE_VIEW, handle, resource_find(tracker, IMAGE, KEY((info)->image)))

CREATE_HOOK(CreateBuffer, VkBufferCreateInfo, VkBuffer, ADD_BUFFER)
CREATE_HOOK(CreateImage, VkImageCreateInfo, VkImage, ADD_IMAGE)
CREATE_HOOK(CreateBufferView, VkBufferViewCreateInfo, VkBufferView, ADD_BUFFER_VIEW)
CREATE_HOOK(CreateImageView, VkImageViewCreateInfo, VkImageView, ADD_IMAGE_VIEW)
DESTROY_HOOK(DestroyBuffer, VkBuffer, BUFFER)
DESTROY_HOOK(DestroyImage, VkImage, IMAGE)
DESTROY_HOOK(DestroyBufferView, VkBufferView, BUFFER_VIEW)
DESTROY_HOOK(DestroyImageView, VkImageView, IMAGE_VIEW)
