/* Memory, and the ways of binding buffers and images to it. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/programs/tour/tour.h"

static PFN_vkVoidFunction proc_with_suffix(struct gpu *gpu, const char *name, const char *suffix)
{
    char full[64];

    snprintf(full, sizeof(full), "%s%s", name, suffix);
    return gpu_proc(gpu, full);
}

#define PROC_WITH_SUFFIX(gpu, name, suffix) ((PFN_##name)proc_with_suffix(gpu, #name, suffix))

static VkBindBufferMemoryInfo buffer_bind(VkBuffer buffer, VkDeviceMemory memory,
                                          VkDeviceSize offset, const void *next)
{
    return (VkBindBufferMemoryInfo){VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO, probe(next), buffer,
                                    memory, offset};
}

static VkBindImageMemoryInfo image_bind(VkImage image, VkDeviceMemory memory, VkDeviceSize offset,
                                        const void *next)
{
    return (VkBindImageMemoryInfo){VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, probe(next), image,
                                   memory, offset};
}

static void map_and_unmap(struct gpu *gpu, VkDeviceMemory memory, const char *suffix)
{
    VkMappedMemoryRange range = {VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, NULL, memory, 8192, 4096};
    void *data;

    if (suffix) {
        struct compat_memory_map_info map = {
            COMPAT_MEMORY_MAP_INFO, probe(NULL), 0, memory, 4096, 65536};

        CHECK_VK(((compat_MapMemory2)proc_with_suffix(gpu, "vkMapMemory2", suffix))(gpu->device,
                                                                                    &map, &data));
    } else {
        CHECK_VK(vkMapMemory(gpu->device, memory, 4096, 65536, 0, &data));
    }
    CHECK_VK(vkFlushMappedMemoryRanges(gpu->device, 1, &range));
    CHECK_VK(vkInvalidateMappedMemoryRanges(gpu->device, 1, &range));
    snapshot(gpu, "mapped");
    if (suffix) {
        struct compat_memory_unmap_info unmap = {COMPAT_MEMORY_UNMAP_INFO, probe(NULL), 0, memory};

        CHECK_VK(((compat_UnmapMemory2)proc_with_suffix(gpu, "vkUnmapMemory2", suffix))(gpu->device,
                                                                                        &unmap));
    } else {
        vkUnmapMemory(gpu->device, memory);
    }
}

/* The same work, through the entry points of Vulkan 1.0 if `suffix` is NULL, and otherwise through
 * the later ones that end in it. Leaks the image and the memory. */
static void work(struct gpu *gpu, const char *suffix)
{
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    struct compat_flags_2 wide = {COMPAT_BUFFER_USAGE_FLAGS_2, NULL, usage};
    VkBufferCreateInfo info = {
        .pNext = suffix ? &wide : NULL, .size = 1000, .usage = suffix ? 0 : usage};
    VkMemoryRequirements needs;
    VkBuffer buffer = named_buffer(gpu, "vertices", info, &needs);
    VkImage image = named_image(gpu, "texture", gpu_image_info(64, 64), &needs);
    uint32_t type =
        gpu_memory_type(gpu, needs.memoryTypeBits, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, 0);
    VkDeviceMemory memory = named_memory(gpu, "block", MIB, 1U << type, NULL);

    if (suffix) {
        VkBindBufferMemoryInfo for_buffer = buffer_bind(buffer, memory, 256, NULL);
        VkBindImageMemoryInfo for_image = image_bind(image, memory, 256 * KIB, NULL);
        VkSubmitInfo2 batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, probe(NULL)};

        CHECK_VK(PROC_WITH_SUFFIX(gpu, vkBindBufferMemory2, suffix)(gpu->device, 1, &for_buffer));
        CHECK_VK(PROC_WITH_SUFFIX(gpu, vkBindImageMemory2, suffix)(gpu->device, 1, &for_image));
        CHECK_VK(
            PROC_WITH_SUFFIX(gpu, vkQueueSubmit2, suffix)(gpu->queue, 1, &batch, VK_NULL_HANDLE));
    } else {
        CHECK_VK(vkBindBufferMemory(gpu->device, buffer, memory, 256));
        CHECK_VK(vkBindImageMemory(gpu->device, image, memory, 256 * KIB));
        gpu_submit(gpu);
    }
    map_and_unmap(gpu, memory, suffix);
    vkDestroyBuffer(gpu->device, buffer, NULL);
}

static void work_oldest(struct gpu *gpu)
{
    work(gpu, NULL);
}

static void work_khr(struct gpu *gpu)
{
    work(gpu, "KHR");
}

static void work_newest(struct gpu *gpu)
{
    work(gpu, "");
}

static void bind_planes(struct gpu *gpu, VkImageTiling tiling, VkImageAspectFlagBits first_plane)
{
    static const char *const names[] = {"luma", "chroma"};
    VkImageCreateInfo info = gpu_image_info(256, 256);
    VkBindImagePlaneMemoryInfo plane_binds[2];
    VkBindImageMemoryInfo binds[2];

    info.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    info.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
    info.tiling = tiling;
    VkImage image = named_image(gpu, "video frame", info, NULL);
    for (uint32_t i = 0; i < 2; i++) {
        VkImageAspectFlagBits aspect = first_plane << i;
        VkImagePlaneMemoryRequirementsInfo plane = {
            VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO, NULL, aspect};
        VkImageMemoryRequirementsInfo2 query = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                                &plane, image};
        VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};

        vkGetImageMemoryRequirements2(gpu->device, &query, &needs);
        tell(names[i], needs.memoryRequirements.size);
        VkDeviceMemory memory =
            named_memory(gpu, names[i], MIB, needs.memoryRequirements.memoryTypeBits, NULL);
        plane_binds[i] = (VkBindImagePlaneMemoryInfo){
            VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO, NULL, aspect};
        binds[i] = image_bind(image, memory, i * 256 * KIB, &plane_binds[i]);
    }
    CHECK_VK(vkBindImageMemory2(gpu->device, 2, binds));
    snapshot(gpu, "bound");
    vkDestroyImage(gpu->device, image, NULL);
    vkFreeMemory(gpu->device, binds[0].memory, NULL);
    vkFreeMemory(gpu->device, binds[1].memory, NULL);
}

static void planes(struct gpu *gpu)
{
    bind_planes(gpu, VK_IMAGE_TILING_OPTIMAL, VK_IMAGE_ASPECT_PLANE_0_BIT);
}

static void memory_planes(struct gpu *gpu)
{
    bind_planes(gpu, VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT,
                VK_IMAGE_ASPECT_MEMORY_PLANE_0_BIT_EXT);
}

/* One dedicated allocation, exported and imported again; and one of host memory. */
static void external(struct gpu *gpu)
{
    const VkExternalMemoryHandleTypeFlagBits as_fd = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    VkExternalMemoryBufferCreateInfo shareable = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL, as_fd};
    VkBufferCreateInfo info = {
        .pNext = &shareable, .size = MIB, .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    VkMemoryRequirements needs;
    VkBuffer buffer = named_buffer(gpu, "shared buffer", info, &needs);

    VkMemoryDedicatedAllocateInfo dedicated = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                               .buffer = buffer};
    VkExportMemoryAllocateInfo exportable = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                             &dedicated, as_fd};
    VkDeviceMemory exported =
        named_memory(gpu, "exported", needs.size, needs.memoryTypeBits, &exportable);
    CHECK_VK(vkBindBufferMemory(gpu->device, buffer, exported, 0));

    VkMemoryGetFdInfoKHR get = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, probe(NULL), exported,
                                as_fd};
    VkImportMemoryFdInfoKHR from_fd = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, &dedicated,
                                       as_fd};
    CHECK_VK(DEVICE_PROC(gpu, vkGetMemoryFdKHR)(gpu->device, &get, &from_fd.fd));
    VkDeviceMemory imported =
        named_memory(gpu, "imported", needs.size, needs.memoryTypeBits, &from_fd);

    VkImportMemoryHostPointerInfoEXT from_host = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT, aligned_alloc(64 * KIB, 64 * KIB)};
    VkMemoryHostPointerPropertiesEXT host = {VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    CHECK_VK(DEVICE_PROC(gpu, vkGetMemoryHostPointerPropertiesEXT)(
        gpu->device, from_host.handleType, from_host.pHostPointer, &host));
    VkDeviceMemory borrowed = named_memory(gpu, "host", 64 * KIB, host.memoryTypeBits, &from_host);

    snapshot(gpu, "all");
    vkDestroyBuffer(gpu->device, buffer, NULL);
    vkFreeMemory(gpu->device, borrowed, NULL);
    vkFreeMemory(gpu->device, imported, NULL);
    vkFreeMemory(gpu->device, exported, NULL);
    free(from_host.pHostPointer);
}

/* These structures are chained, but say that the memory is none of those things. */
static void not_external(struct gpu *gpu)
{
    VkMemoryDedicatedAllocateInfo dedicated = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO};
    VkExportMemoryAllocateInfo exportable = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                             &dedicated};
    VkImportMemoryFdInfoKHR from_fd = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, &exportable};
    VkImportMemoryHostPointerInfoEXT from_host = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, &from_fd};

    vkFreeMemory(gpu->device, named_memory(gpu, "plain", 4 * KIB, 1, &from_host), NULL);
}

/* Priorities, allocation flags and a placed mapping. */
static void details(struct gpu *gpu)
{
    static char place;
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryPriorityAllocateInfoEXT priority = {VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT,
                                                &flags, 0.25F};
    VkDeviceMemory memory = named_memory(gpu, "block", MIB, 1U << 1, &priority);
    struct compat_memory_map_placed_info placed = {COMPAT_MEMORY_MAP_PLACED_INFO, NULL, &place};
    struct compat_memory_map_info map = {COMPAT_MEMORY_MAP_INFO, &placed, 1, memory, 0,
                                         VK_WHOLE_SIZE};
    void *data;

    DEVICE_PROC(gpu, vkSetDeviceMemoryPriorityEXT)(gpu->device, memory, 1);
    CHECK_VK(COMPAT_PROC(gpu, MapMemory2)(gpu->device, &map, &data));
    CHECK(data == &place);
    map.offset = GIB;
    CHECK_RESULT(VK_ERROR_MEMORY_MAP_FAILED,
                 COMPAT_PROC(gpu, MapMemory2)(gpu->device, &map, &data));
    vkFreeMemory(gpu->device, memory, NULL);
}

/* Each 64-bit structure replaces its 32-bit field, which holds something else here. */
static void wide_flags(struct gpu *gpu)
{
    const VkFlags64 high = UINT64_C(1) << 40;
    struct compat_flags_2 buffer_usage = {COMPAT_BUFFER_USAGE_FLAGS_2, NULL,
                                          high | VK_BUFFER_USAGE_INDEX_BUFFER_BIT};
    struct compat_flags_2 flags = {COMPAT_IMAGE_CREATE_FLAGS_2, NULL,
                                   high | VK_IMAGE_CREATE_DISJOINT_BIT};
    struct compat_flags_2 usage = {COMPAT_IMAGE_USAGE_FLAGS_2, &flags,
                                   high | VK_IMAGE_USAGE_STORAGE_BIT};
    struct compat_flags_2 wide_stencil = {COMPAT_IMAGE_STENCIL_USAGE_2, NULL, high};
    VkImageStencilUsageCreateInfo stencil = {VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO,
                                             NULL, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT};
    VkImageCreateInfo info = gpu_image_info(64, 64);
    VkMemoryRequirements needs;

    VkBuffer buffer = named_buffer(
        gpu, "buffer", (VkBufferCreateInfo){.pNext = &buffer_usage, .size = 1, .usage = 1}, &needs);
    vkDestroyBuffer(gpu->device, buffer, NULL);
    info.format = VK_FORMAT_D24_UNORM_S8_UINT;
    info.pNext = &stencil;
    vkDestroyImage(gpu->device, named_image(gpu, "stencil", info, NULL), NULL);
    info.pNext = &wide_stencil;
    vkDestroyImage(gpu->device, named_image(gpu, "wide stencil", info, NULL), NULL);
    info.format = VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM;
    info.pNext = &usage;
    vkDestroyImage(gpu->device, named_image(gpu, "three planes", info, NULL), NULL);
}

/* In each batch the mock fails the second bind. Only with a status is the first known to be
 * good. */
static void bind_status(struct gpu *gpu)
{
    static const char *const names[][2] = {{"good buffer", "good image"},
                                           {"failed buffer", "failed image"},
                                           {"doubtful buffer", "doubtful image"}};
    static const VkDeviceSize offsets[] = {0, 1, 512 * KIB};
    VkDeviceMemory memory = named_memory(gpu, "block", MIB, 1, NULL);
    VkResult results[2];
    struct compat_bind_memory_status statuses[] = {{COMPAT_BIND_MEMORY_STATUS, NULL, &results[0]},
                                                   {COMPAT_BIND_MEMORY_STATUS, NULL, &results[1]}};
    VkBindBufferMemoryInfo buffers[3];
    VkBindImageMemoryInfo images[3];
    VkMemoryRequirements needs;

    for (size_t i = 0; i < 3; i++) {
        const void *status = i < 2 ? &statuses[i] : NULL;
        VkBuffer buffer =
            named_buffer(gpu, names[i][0], (VkBufferCreateInfo){.size = 4096}, &needs);
        VkImage image = named_image(gpu, names[i][1], gpu_image_info(16, 16), NULL);

        buffers[i] = buffer_bind(buffer, memory, offsets[i], status);
        images[i] = image_bind(image, memory, offsets[i] + 4096, status);
    }
    CHECK_RESULT(VK_ERROR_OUT_OF_DEVICE_MEMORY, vkBindBufferMemory2(gpu->device, 3, buffers));
    CHECK_RESULT(VK_ERROR_OUT_OF_DEVICE_MEMORY, vkBindImageMemory2(gpu->device, 3, images));
    CHECK(results[0] == VK_SUCCESS && results[1] == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK_RESULT(VK_ERROR_OUT_OF_DEVICE_MEMORY,
                 vkBindBufferMemory(gpu->device, buffers[1].buffer, memory, 1));
    CHECK_RESULT(VK_ERROR_OUT_OF_DEVICE_MEMORY,
                 vkBindImageMemory(gpu->device, images[1].image, memory, 1));
    snapshot(gpu, "bound");
    for (size_t i = 0; i < 3; i++) {
        vkDestroyBuffer(gpu->device, buffers[i].buffer, NULL);
        vkDestroyImage(gpu->device, images[i].image, NULL);
    }
    vkFreeMemory(gpu->device, memory, NULL);
}

const struct stop memory_stops[] = {
    {"oldest", work_oldest, 0},
    {"khr",
     work_khr,
     0,
     {"VK_KHR_bind_memory2", "VK_KHR_map_memory2", "VK_KHR_maintenance5",
      "VK_KHR_synchronization2"},
     {FEATURES_MAINTENANCE_5, FEATURES(SYNCHRONIZATION_2_FEATURES)},
     {"VK_KHR_get_physical_device_properties2"}},
    {"newest", work_newest, 4, {0}, {FEATURES_MAINTENANCE_5, FEATURES(SYNCHRONIZATION_2_FEATURES)}},
    {"planes", planes, 1, {0}, {FEATURES(SAMPLER_YCBCR_CONVERSION_FEATURES)}},
    {"memory-planes", memory_planes, 1},
    {"external", external, 1, {"VK_KHR_external_memory_fd", "VK_EXT_external_memory_host"}},
    {"not-external", not_external, 1, {"VK_KHR_external_memory_fd", "VK_EXT_external_memory_host"}},
    {"details",
     details,
     4,
     {"VK_EXT_memory_priority", "VK_EXT_pageable_device_local_memory", "VK_EXT_map_memory_placed"}},
    {"wide-flags", wide_flags, 4, {"VK_KHR_extended_flags"}},
    {"bind-status", bind_status, 4, {0}, {FEATURES_MAINTENANCE_6}},
    {0},
};
