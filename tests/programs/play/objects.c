/* Commands for memory, buffers and images. */
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/programs/play/play.h"

struct object {
    const char *id;
    const struct gpu *gpu;
    VkObjectType type; /* Unknown once destroyed. */
    union {
        uint64_t handle;
        VkDeviceMemory memory;
        VkBuffer buffer;
        VkImage image;
    };
    char *mapped; /* Of memory: where its byte 0 would be. */
};

static void *objects;
static pthread_mutex_t objects_lock = PTHREAD_MUTEX_INITIALIZER;

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const struct object *)a)->id, ((const struct object *)b)->id);
}

/* The entry for an ID, made empty if there was none. */
static struct object *entry_for(const char *id)
{
    pthread_mutex_lock(&objects_lock);
    struct object **found = tfind(&(struct object){id}, &objects, compare_ids);
    struct object *object = found ? *found : calloc(1, sizeof(*object));
    if (!found)
        CHECK(object && (object->id = strdup(id)) && tsearch(object, &objects, compare_ids));
    pthread_mutex_unlock(&objects_lock);
    return object;
}

static struct object *new_object(const char *id, const struct gpu *gpu, VkObjectType type)
{
    struct object *object = entry_for(id);

    object->gpu = gpu;
    object->type = type;
    return object;
}

static struct object *live_object(const struct call *call, size_t index)
{
    struct object *object = entry_for(call_word(call, index));

    if (object->type == VK_OBJECT_TYPE_UNKNOWN)
        die("'%s': there is no %s", call->line, object->id);
    return object;
}

static uint32_t memory_type(const struct gpu *gpu, const char *text)
{
    enum {
        LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    };
    static const struct {
        const char *name;
        VkMemoryPropertyFlags wanted, unwanted;
    } kinds[] = {
        {"local", LOCAL | VISIBLE, 0},
        {"invisible", LOCAL, VISIBLE},
        {"system", VISIBLE, LOCAL},
        {"cached", VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 0},
    };

    for (size_t i = 0; text && i < COUNT_OF(kinds); i++) {
        if (strcmp(text, kinds[i].name) == 0)
            return gpu_memory_type(gpu, UINT32_MAX, kinds[i].wanted, kinds[i].unwanted);
    }
    return text ? parse_number(text) : 0;
}

static void run_allocate(struct call *call)
{
    const struct gpu *gpu = current_gpu();

    new_object(call_word(call, 1), gpu, VK_OBJECT_TYPE_DEVICE_MEMORY)->memory =
        gpu_allocate(gpu, call_number(call, 2), memory_type(gpu, call_option(call, "type")));
}

static void run_fail_allocate(struct call *call)
{
    const struct gpu *gpu = current_gpu();
    const char *image = call_option(call, "image");
    const VkMemoryDedicatedAllocateInfo dedicated = {
        VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
        .image = image ? entry_for(image)->image : VK_NULL_HANDLE};
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = image ? &dedicated : NULL,
        .allocationSize = call_number(call, 1),
        .memoryTypeIndex = memory_type(gpu, call_option(call, "type")),
    };
    VkDeviceMemory memory;

    CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory) < VK_SUCCESS);
}

static void run_buffer(struct call *call)
{
    const struct gpu *gpu = current_gpu();

    new_object(call_word(call, 1), gpu, VK_OBJECT_TYPE_BUFFER)->buffer =
        gpu_buffer(gpu, call_number(call, 2), call_number_option(call, "usage", 0));
}

static void run_fail_buffer(struct call *call)
{
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = call_number(call, 1),
                                     .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    VkBuffer buffer;

    CHECK(vkCreateBuffer(current_gpu()->device, &info, NULL, &buffer) < VK_SUCCESS);
}

static void run_image(struct call *call)
{
    struct object *object = new_object(call_word(call, 1), current_gpu(), VK_OBJECT_TYPE_IMAGE);
    VkImageCreateInfo info = gpu_image_info(call_number(call, 2), call_number(call, 3));

    info.format = call_number_option(call, "format", info.format);
    info.usage = call_number_option(call, "usage", info.usage);
    info.mipLevels = call_number_option(call, "mips", 1);
    info.arrayLayers = call_number_option(call, "layers", 1);
    CHECK_VK(vkCreateImage(object->gpu->device, &info, NULL, &object->image));
}

static VkMemoryRequirements requirements(const struct object *resource)
{
    VkMemoryRequirements needs;

    if (resource->type == VK_OBJECT_TYPE_BUFFER)
        vkGetBufferMemoryRequirements(resource->gpu->device, resource->buffer, &needs);
    else
        vkGetImageMemoryRequirements(resource->gpu->device, resource->image, &needs);
    return needs;
}

static void run_size(struct call *call)
{
    printf("%" PRIu64 "\n", requirements(live_object(call, 1)).size);
}

static void run_handle(struct call *call)
{
    printf("%#" PRIx64 "\n", live_object(call, 1)->handle);
}

static void run_bind(struct call *call)
{
    const struct object *resource = live_object(call, 1);
    VkDevice device = resource->gpu->device;
    VkDeviceMemory memory = live_object(call, 2)->memory;
    VkDeviceSize offset = call_number_or(call, 3, 0);

    requirements(resource); /* Validation expects the question before the bind. */
    CHECK_RESULT(call_expected(call),
                 resource->type == VK_OBJECT_TYPE_BUFFER
                     ? vkBindBufferMemory(device, resource->buffer, memory, offset)
                     : vkBindImageMemory(device, resource->image, memory, offset));
}

static void run_back(struct call *call)
{
    const struct object *resource = live_object(call, 1);

    new_object(call_word(call, 2), resource->gpu, VK_OBJECT_TYPE_DEVICE_MEMORY)->memory =
        resource->type == VK_OBJECT_TYPE_BUFFER ? gpu_back_buffer(resource->gpu, resource->buffer)
                                                : gpu_back_image(resource->gpu, resource->image);
}

static void run_name(struct call *call)
{
    const struct object *object = live_object(call, 1);

    gpu_name(object->gpu, object->type, object->handle, call_text(call, 2));
}

static void run_destroy(struct call *call)
{
    for (size_t i = 1; i < call->count; i++) {
        struct object *object = live_object(call, i);

        if (object->type == VK_OBJECT_TYPE_BUFFER)
            vkDestroyBuffer(object->gpu->device, object->buffer, NULL);
        else if (object->type == VK_OBJECT_TYPE_IMAGE)
            vkDestroyImage(object->gpu->device, object->image, NULL);
        else
            vkFreeMemory(object->gpu->device, object->memory, NULL);
        object->type = VK_OBJECT_TYPE_UNKNOWN;
    }
}

static void run_map(struct call *call)
{
    struct object *object = live_object(call, 1);
    const VkDeviceSize offset = call_number_option(call, "offset", 0);
    void *data;

    CHECK_RESULT(call_expected(call),
                 vkMapMemory(object->gpu->device, object->memory, offset,
                             call_number_option(call, "size", VK_WHOLE_SIZE), 0, &data));
    object->mapped = (char *)data - offset;
}

static uint32_t *mapped_word(struct call *call)
{
    return (uint32_t *)(live_object(call, 1)->mapped + call_number(call, 2));
}

static void run_peek(struct call *call)
{
    printf("%" PRIu32 "\n", *mapped_word(call));
}

static void run_poke(struct call *call)
{
    *mapped_word(call) = call_number(call, 3);
}

static void run_unmap(struct call *call)
{
    const struct object *object = live_object(call, 1);

    vkUnmapMemory(object->gpu->device, object->memory);
}

static void synchronize(const struct object *object, PFN_vkFlushMappedMemoryRanges function)
{
    VkMappedMemoryRange range = {
        .sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
        .memory = object->memory,
        .size = VK_WHOLE_SIZE,
    };

    CHECK_VK(function(object->gpu->device, 1, &range));
}

static void run_flush(struct call *call)
{
    synchronize(live_object(call, 1), vkFlushMappedMemoryRanges);
}

static void run_invalidate(struct call *call)
{
    synchronize(live_object(call, 1), vkInvalidateMappedMemoryRanges);
}

static void run_churn(struct call *call)
{
    const struct gpu *gpu = current_gpu();
    VkDeviceSize size = call_number_or(call, 2, 4 * KIB);

    for (uint64_t left = call_number(call, 1); left; left--) {
        VkDeviceMemory memory = gpu_allocate(gpu, size, 0);
        VkBuffer buffer = gpu_buffer(gpu, size, 0);

        CHECK_VK(vkBindBufferMemory(gpu->device, buffer, memory, 0));
        vkDestroyBuffer(gpu->device, buffer, NULL);
        vkFreeMemory(gpu->device, memory, NULL);
    }
}

static void run_fill(struct call *call)
{
    static const VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    const struct object *target = live_object(call, 1);
    struct gpu_work work = gpu_begin(current_gpu());

    if (target->type == VK_OBJECT_TYPE_BUFFER) {
        vkCmdFillBuffer(work.commands, target->buffer, call_number_option(call, "offset", 0),
                        call_number_option(call, "size", VK_WHOLE_SIZE),
                        call_number_option(call, "value", 0));
    } else {
        gpu_make_general(work.commands, target->image, VK_IMAGE_ASPECT_COLOR_BIT);
        vkCmdClearColorImage(work.commands, target->image, VK_IMAGE_LAYOUT_GENERAL,
                             &(VkClearColorValue){{0}}, 1, &whole);
    }
    gpu_finish(current_gpu(), work);
}

static void run_copy(struct call *call)
{
    const VkImageSubresourceLayers layer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkBufferImageCopy texel = {.imageSubresource = layer, .imageExtent = {1, 1, 1}};
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    const struct object *from = live_object(call, 1), *to = live_object(call, 2);
    const bool from_image = from->type == VK_OBJECT_TYPE_IMAGE;
    const bool to_image = to->type == VK_OBJECT_TYPE_IMAGE;
    struct gpu_work work = gpu_begin(current_gpu());

    if (from_image)
        gpu_make_general(work.commands, from->image, layer.aspectMask);
    if (to_image)
        gpu_make_general(work.commands, to->image, layer.aspectMask);
    if (from_image && to_image)
        vkCmdCopyImage(work.commands, from->image, general, to->image, general, 1,
                       &(VkImageCopy){layer, {0}, layer, {0}, texel.imageExtent});
    else if (from_image)
        vkCmdCopyImageToBuffer(work.commands, from->image, general, to->buffer, 1, &texel);
    else if (to_image)
        vkCmdCopyBufferToImage(work.commands, from->buffer, to->image, general, 1, &texel);
    else
        vkCmdCopyBuffer(work.commands, from->buffer, to->buffer, 1,
                        &(VkBufferCopy){call_number_option(call, "from", 0),
                                        call_number_option(call, "to", 0),
                                        call_number_option(call, "size", 4)});
    gpu_finish(current_gpu(), work);
}

const struct command object_commands[] = {
    {"allocate", "ID SIZE [type=0|INDEX|local|invisible|system|cached]", run_allocate},
    {"fail-allocate", "SIZE [type=...] [image=ID]: the driver must refuse it", run_fail_allocate},
    {"buffer", "ID SIZE [usage=FLAGS]", run_buffer},
    {"fail-buffer", "SIZE: the driver must refuse it", run_fail_buffer},
    {"image", "ID WIDTH HEIGHT [format=37] [usage=FLAGS] [mips=1] [layers=1]", run_image},
    {"size", "ID: prints the memory requirement of a buffer or image", run_size},
    {"handle", "ID: prints the handle", run_handle},
    {"bind", "ID MEMORY [OFFSET [error=0]]", run_bind},
    {"back", "ID NEW-MEMORY: allocates what a buffer or image requires, and binds it", run_back},
    {"name", "ID [TEXT]", run_name},
    {"destroy", "ID...", run_destroy},
    {"free", "ID...: the same as destroy", run_destroy},
    {"map", "MEMORY [offset=0] [size=all] [error=0]", run_map},
    {"peek", "MEMORY OFFSET: prints the 32-bit word there, which is mapped", run_peek},
    {"poke", "MEMORY OFFSET VALUE: writes one", run_poke},
    {"unmap", "MEMORY", run_unmap},
    {"flush", "MEMORY", run_flush},
    {"invalidate", "MEMORY", run_invalidate},
    {"fill", "ID [offset=0] [size=all] [value=0]: one submit that writes a buffer or image",
     run_fill},
    {"copy", "FROM TO [from=0] [to=0] [size=4]: one submit that copies between buffers or images",
     run_copy},
    {"churn", "COUNT [SIZE=4KiB]: allocate, buffer, bind, destroy, free, at full speed", run_churn},
    {0},
};
