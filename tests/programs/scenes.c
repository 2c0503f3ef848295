/* Makes RADV hold each kind of memory it has.
 *
 *     scenes resources pools present exit
 *
 * Each scene creates its objects, plays the remaining scenes, and destroys its objects. `exit` ends
 * the process with all of them alive. `back` postpones the rest until the scene before it has
 * destroyed its objects. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/programs/support/gpu.h"

static const char *const extensions[] = {"VK_KHR_external_memory_fd", "VK_EXT_external_memory_host",
                                         NULL};
static const struct gpu_options options = {.device_extensions = extensions};
static struct gpu gpu;
static char **postponed;

static void play(char **scenes);

static void name_object(VkObjectType type, uint64_t handle, const char *noun, uint32_t number)
{
    char name[32];

    snprintf(name, sizeof(name), "%s %u", noun, number);
    gpu_name(&gpu, type, handle, name);
}

struct block {
    VkDeviceMemory memory;
    VkBuffer buffer;
    VkImage image;
};

static struct block create_block(uint32_t type)
{
    VkImageCreateInfo image = gpu_image_info(100 + 30 * type, 200);
    struct block block = {gpu_allocate(&gpu, (type + 2) * MIB + 100 * type, type),
                          gpu_buffer(&gpu, 1001 * (type + 1), 0)};

    image.mipLevels = 1 + type % 4;
    CHECK_VK(vkCreateImage(gpu.device, &image, NULL, &block.image));
    name_object(VK_OBJECT_TYPE_DEVICE_MEMORY, HANDLE(block.memory), "block", type);
    name_object(VK_OBJECT_TYPE_BUFFER, HANDLE(block.buffer), "buffer", type);
    CHECK_VK(vkBindBufferMemory(gpu.device, block.buffer, block.memory, 256 * type));
    CHECK_VK(vkBindImageMemory(gpu.device, block.image, block.memory, MIB));
    name_object(VK_OBJECT_TYPE_IMAGE, HANDLE(block.image), "image", type);
    return block;
}

static void destroy_block(struct block *block)
{
    vkDestroyImage(gpu.device, block->image, NULL);
    vkDestroyBuffer(gpu.device, block->buffer, NULL);
    vkFreeMemory(gpu.device, block->memory, NULL);
}

/* An allocation with a buffer and an image in each ordinary memory type, all named. Each is made
 * twice, so that handles and addresses are reused. */
static void resources(char **rest)
{
    struct block blocks[VK_MAX_MEMORY_TYPES] = {0};
    VkBuffer probe = gpu_buffer(&gpu, 16, 0);
    VkMemoryRequirements needs;

    vkGetBufferMemoryRequirements(gpu.device, probe, &needs);
    vkDestroyBuffer(gpu.device, probe, NULL);
    for (uint32_t i = 0; i < 2 * gpu.memory.memoryTypeCount; i++) {
        uint32_t type = i % gpu.memory.memoryTypeCount;

        if (!(needs.memoryTypeBits & (1u << type)) || (gpu.memory.memoryTypes[type].propertyFlags &
                                                       VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD))
            continue;
        destroy_block(&blocks[type]);
        blocks[type] = create_block(type);
    }
    play(rest);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        destroy_block(&blocks[i]);
}

static void pools(char **rest)
{
    VkQueryPoolCreateInfo query_info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 4096};
    VkDescriptorPoolCreateInfo descriptor_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 100, .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1000}};
    VkEventCreateInfo event_info = {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    VkQueryPool queries;
    VkDescriptorPool descriptors;
    VkEvent event;

    CHECK_VK(vkCreateQueryPool(gpu.device, &query_info, NULL, &queries));
    CHECK_VK(vkCreateDescriptorPool(gpu.device, &descriptor_info, NULL, &descriptors));
    CHECK_VK(vkCreateEvent(gpu.device, &event_info, NULL, &event));
    gpu_name(&gpu, VK_OBJECT_TYPE_QUERY_POOL, HANDLE(queries), "queries");
    gpu_name(&gpu, VK_OBJECT_TYPE_DESCRIPTOR_POOL, HANDLE(descriptors), "descriptors");
    gpu_name(&gpu, VK_OBJECT_TYPE_EVENT, HANDLE(event), "event");
    play(rest);
    vkDestroyEvent(gpu.device, event, NULL);
    vkDestroyDescriptorPool(gpu.device, descriptors, NULL);
    vkDestroyQueryPool(gpu.device, queries, NULL);
}

/* Eight command buffers that fill a buffer. The fill needs one of the driver's own shaders, and the
 * update goes through an upload buffer. */
static void commands(char **rest)
{
    static const char data[64 * KIB];
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer buffers[8];
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandBufferCount = COUNT_OF(buffers)};
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = COUNT_OF(buffers),
                           .pCommandBuffers = buffers};
    VkBuffer target = gpu_buffer(&gpu, 2 * MIB, 0);
    VkDeviceMemory memory = gpu_back_buffer(&gpu, target);

    CHECK_VK(vkCreateCommandPool(gpu.device, &pool_info, NULL, &info.commandPool));
    CHECK_VK(vkAllocateCommandBuffers(gpu.device, &info, buffers));
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        CHECK_VK(vkBeginCommandBuffer(buffers[i], &begin));
        vkCmdFillBuffer(buffers[i], target, MIB, MIB, 0);
        vkCmdUpdateBuffer(buffers[i], target, 0, sizeof(data), data);
        CHECK_VK(vkEndCommandBuffer(buffers[i]));
    }
    CHECK_VK(vkQueueSubmit(gpu.queue, 1, &submit, VK_NULL_HANDLE));
    CHECK_VK(vkQueueWaitIdle(gpu.queue));
    play(rest);
    vkDestroyCommandPool(gpu.device, info.commandPool, NULL);
    vkDestroyBuffer(gpu.device, target, NULL);
    vkFreeMemory(gpu.device, memory, NULL);
}

/* A sparse buffer of 1 GiB with 1 MiB behind it. */
static void sparse(char **rest)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT |
                                        VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT,
                               .size = GIB, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkSparseMemoryBind range = {16 * MIB, MIB, gpu_allocate(&gpu, MIB, 0)};
    VkSparseBufferMemoryBindInfo bind = {.bindCount = 1, .pBinds = &range};
    VkBindSparseInfo binds = {VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1,
                              .pBufferBinds = &bind};

    CHECK_VK(vkCreateBuffer(gpu.device, &info, NULL, &bind.buffer));
    CHECK_VK(vkQueueBindSparse(gpu.sparse_queue, 1, &binds, VK_NULL_HANDLE));
    CHECK_VK(vkQueueWaitIdle(gpu.sparse_queue));
    play(rest);
    vkDestroyBuffer(gpu.device, bind.buffer, NULL);
    vkFreeMemory(gpu.device, range.memory, NULL);
}

static VkDeviceMemory allocate_with(const void *next, VkMemoryPropertyFlags properties)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, MIB,
                                 gpu_memory_type(&gpu, UINT32_MAX, properties, 0)};
    VkDeviceMemory memory;

    CHECK_VK(vkAllocateMemory(gpu.device, &info, NULL, &memory));
    return memory;
}

/* Three allocations of 1 MiB: one exported, its import, and imported host memory. */
static void imports(char **rest)
{
    const VkExternalMemoryHandleTypeFlagBits opaque = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    VkExportMemoryAllocateInfo exportable = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL,
                                             opaque};
    VkMemoryGetFdInfoKHR export = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL,
                                   allocate_with(&exportable, 0), opaque};
    VkImportMemoryFdInfoKHR file = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL, opaque};
    VkImportMemoryHostPointerInfoEXT host = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT, aligned_alloc(4096, MIB)};

    CHECK_VK(DEVICE_PROC(&gpu, vkGetMemoryFdKHR)(gpu.device, &export, &file.fd));

    VkDeviceMemory from_file = allocate_with(&file, 0);
    VkDeviceMemory from_host = allocate_with(&host, VK_MEMORY_PROPERTY_HOST_CACHED_BIT);

    play(rest);
    vkFreeMemory(gpu.device, from_host, NULL);
    vkFreeMemory(gpu.device, from_file, NULL);
    vkFreeMemory(gpu.device, export.memory, NULL);
    free(host.pHostPointer);
}

static void present(char **rest)
{
    gpu_present(&gpu);
    gpu_present(&gpu);
    play(rest);
}

/* Plays the remaining scenes on another device of the same instance. */
static void on_new_device(char **rest, const struct gpu_options *device_options)
{
    struct gpu outer = gpu;

    gpu_create_device(&gpu, device_options);
    play(rest);
    gpu_destroy_device(&gpu);
    gpu = outer;
}

static void device(char **rest)
{
    on_new_device(rest, &options);
}

static void on_device_with_reports(char **rest, VkBool32 wanted)
{
    VkPhysicalDeviceAddressBindingReportFeaturesEXT feature = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ADDRESS_BINDING_REPORT_FEATURES_EXT, NULL, wanted};

    on_new_device(
        rest, &(struct gpu_options){.device_extensions =
                                        NAMES(VK_EXT_DEVICE_ADDRESS_BINDING_REPORT_EXTENSION_NAME),
                                    .device_next = &feature});
}

/* Devices for which the program itself switches address reports on, or off. */
static void reporting_device(char **rest)
{
    on_device_with_reports(rest, VK_TRUE);
}

static void silent_device(char **rest)
{
    on_device_with_reports(rest, VK_FALSE);
}

/* A harmless one, for the validation layer to find. */
static void mistake(char **rest)
{
    VkBufferCreateInfo without_usage = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 16};
    VkBuffer buffer;

    if (vkCreateBuffer(gpu.device, &without_usage, NULL, &buffer) == VK_SUCCESS)
        vkDestroyBuffer(gpu.device, buffer, NULL);
    play(rest);
}

static void back(char **rest)
{
    postponed = rest;
}

static void leave(char **rest)
{
    exit(0);
}

static void play(char **scenes)
{
    static const struct {
        const char *name;
        void (*play)(char **rest);
    } known[] = {{"resources", resources},
                 {"pools", pools},
                 {"commands", commands},
                 {"sparse", sparse},
                 {"imports", imports},
                 {"present", present},
                 {"device", device},
                 {"reporting-device", reporting_device},
                 {"silent-device", silent_device},
                 {"mistake", mistake},
                 {"back", back},
                 {"exit", leave}};
    size_t i = 0;

    if (!*scenes)
        return;
    while (i < COUNT_OF(known) && strcmp(known[i].name, *scenes) != 0)
        i++;
    if (i == COUNT_OF(known))
        die("unknown scene '%s'", *scenes);
    known[i].play(scenes + 1);

    char **rest = postponed;

    if (rest && known[i].play != back) {
        postponed = NULL;
        play(rest);
    }
}

int main(int argc, char **argv)
{
    gpu_open(&gpu, &options);
    play(argv + 1);
    gpu_close(&gpu);
    return 0;
}
