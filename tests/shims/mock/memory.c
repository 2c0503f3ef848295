/* Memory, buffers, images and their binds. */
#include <fcntl.h>
#include <unistd.h>

#include "tests/shims/mock/driver.h"

enum {
    ALIGNMENT = 256,
    SPARSE_BLOCK = 65536,
    SPARSE_BLOCK_SIDE = 128,
    TEXEL_SIZE = 4,
};

static char scratch[16 << 20];

static VkDeviceSize round_up(VkDeviceSize size, VkDeviceSize unit)
{
    return (size + unit - 1) / unit * unit;
}

bool count_object(VkDevice device, atomic_uint *count)
{
    if (++*count <= ((struct device *)device)->max_count)
        return true;
    --*count;
    return false;
}

static VkResult create_sized(VkDevice device, enum kind kind, VkDeviceSize size, void *handle)
{
    if (size > ((struct device *)device)->max_allocation)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;

    struct object *object = object_create(device, kind);
    object->size = size;
    *(uint64_t *)handle = object->handle;
    return VK_SUCCESS;
}

static VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *allocator, uint64_t *memory)
{
    const VkImportMemoryFdInfoKHR *import =
        find_chained(info, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    atomic_uint *count = &((struct device *)device)->allocations;

    if (!count_object(device, count))
        return VK_ERROR_TOO_MANY_OBJECTS;
    const VkResult result = create_sized(device, KIND_MEMORY, info->allocationSize, memory);
    if (result != VK_SUCCESS)
        --*count;
    look_for_probe(info);
    if (result == VK_SUCCESS && import && import->handleType)
        close(import->fd);
    return result;
}

static void free_memory(VkDevice device, uint64_t memory, const VkAllocationCallbacks *allocator)
{
    ((struct device *)device)->allocations -= memory != 0;
    object_destroy(device, KIND_MEMORY, memory);
}

static VkResult map_memory(VkDevice device, uint64_t memory, VkDeviceSize offset, VkDeviceSize size,
                           VkMemoryMapFlags flags, void **data)
{
    object_find(device, KIND_MEMORY, memory);
    if (offset >= sizeof(scratch))
        return VK_ERROR_MEMORY_MAP_FAILED;
    *data = scratch + offset;
    return VK_SUCCESS;
}

static VkResult map_memory_2(VkDevice device, const struct compat_memory_map_info *info,
                             void **data)
{
    const struct compat_memory_map_placed_info *placed =
        find_chained(info, COMPAT_MEMORY_MAP_PLACED_INFO);
    VkResult result = map_memory(device, (uint64_t)info->memory, info->offset, info->size, 0, data);

    look_for_probe(info);
    if (placed)
        *data = placed->pPlacedAddress;
    return result;
}

static VkResult get_memory_fd(VkDevice device, const VkMemoryGetFdInfoKHR *info, int *fd)
{
    look_for_probe(info);
    *fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return *fd < 0 ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS;
}

static VkResult get_host_pointer_properties(VkDevice device, uint32_t type, const void *pointer,
                                            VkMemoryHostPointerPropertiesEXT *properties)
{
    properties->memoryTypeBits = all_memory_types(((struct device *)device)->physical);
    return VK_SUCCESS;
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, uint64_t *buffer)
{
    bool sparse = info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT;

    look_for_probe(info);
    return create_sized(device, KIND_BUFFER,
                        round_up(info->size, sparse ? SPARSE_BLOCK : ALIGNMENT), buffer);
}

static void destroy_buffer(VkDevice device, uint64_t buffer, const VkAllocationCallbacks *allocator)
{
    object_destroy(device, KIND_BUFFER, buffer);
}

static VkDeviceAddress get_buffer_address(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
    look_for_probe(info);
    return (uint64_t)info->buffer << 28;
}

static VkDeviceSize level_side(uint32_t side, uint32_t level)
{
    return side >> level ? side >> level : 1;
}

static VkResult create_image(VkDevice device, const VkImageCreateInfo *info,
                             const VkAllocationCallbacks *allocator, uint64_t *image)
{
    const struct compat_flags_2 *wide = find_chained(info, COMPAT_IMAGE_CREATE_FLAGS_2);
    VkFlags64 flags = wide ? wide->flags : info->flags;
    struct object *object = object_create(device, KIND_IMAGE);

    look_for_probe(info);
    for (uint32_t level = 0; level < info->mipLevels; level++) {
        object->size += level_side(info->extent.width, level) *
                        level_side(info->extent.height, level) *
                        level_side(info->extent.depth, level) * info->arrayLayers;
    }
    object->disjoint = flags & VK_IMAGE_CREATE_DISJOINT_BIT;
    object->sparse = flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT;
    object->size = round_up(object->size * (object->disjoint ? 1 : TEXEL_SIZE),
                            object->sparse ? SPARSE_BLOCK : ALIGNMENT);
    *image = object->handle;
    return VK_SUCCESS;
}

static void destroy_image(VkDevice device, uint64_t image, const VkAllocationCallbacks *allocator)
{
    object_destroy(device, KIND_IMAGE, image);
}

void fill_requirements(VkDevice device, VkDeviceSize size, VkMemoryRequirements *requirements)
{
    *requirements = (VkMemoryRequirements){size, ALIGNMENT,
                                           all_memory_types(((struct device *)device)->physical)};
}

static void get_buffer_requirements(VkDevice device, uint64_t buffer, VkMemoryRequirements *out)
{
    fill_requirements(device, object_find(device, KIND_BUFFER, buffer)->size, out);
}

static void get_buffer_requirements_2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
                                      VkMemoryRequirements2 *out)
{
    get_buffer_requirements(device, (uint64_t)info->buffer, &out->memoryRequirements);
}

static void get_plane_requirements(VkDevice device, uint64_t image,
                                   const VkImagePlaneMemoryRequirementsInfo *plane,
                                   VkMemoryRequirements *out)
{
    const struct object *object = object_find(device, KIND_IMAGE, image);
    bool halved = plane && plane->planeAspect != VK_IMAGE_ASPECT_PLANE_0_BIT &&
                  plane->planeAspect != VK_IMAGE_ASPECT_MEMORY_PLANE_0_BIT_EXT;

    if (object->disjoint != (plane != NULL))
        misuse("an image is sized plane by plane if and only if it is disjoint");
    fill_requirements(device, object->size >> halved, out);
    if (object->sparse)
        out->alignment = SPARSE_BLOCK;
}

static void get_image_requirements(VkDevice device, uint64_t image, VkMemoryRequirements *out)
{
    get_plane_requirements(device, image, NULL, out);
}

static void get_image_requirements_2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                     VkMemoryRequirements2 *out)
{
    get_plane_requirements(
        device, (uint64_t)info->image,
        find_chained(info, VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO),
        &out->memoryRequirements);
}

static void get_sparse_requirements(VkDevice device, uint64_t image, uint32_t *count,
                                    VkSparseImageMemoryRequirements *out)
{
    fit_count(count, object_find(device, KIND_IMAGE, image)->sparse, out);
    if (out && *count) {
        *out = (VkSparseImageMemoryRequirements){
            .formatProperties = {VK_IMAGE_ASPECT_COLOR_BIT,
                                 {SPARSE_BLOCK_SIDE, SPARSE_BLOCK_SIDE, 1}},
            .imageMipTailFirstLod = VK_REMAINING_MIP_LEVELS,
        };
    }
}

static VkResult bind_result(const void *info, VkDeviceSize offset)
{
    const struct compat_bind_memory_status *status = find_chained(info, COMPAT_BIND_MEMORY_STATUS);
    VkResult result = offset % 2 ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK_SUCCESS;

    look_for_probe(info);
    if (status)
        *status->pResult = result;
    return result;
}

VkResult bind_all(uint32_t count, const void *infos, size_t stride, const VkDeviceSize *offsets)
{
    VkResult overall = VK_SUCCESS;

    for (size_t at = 0; at < count * stride; at += stride) {
        VkResult result = bind_result((const char *)infos + at,
                                      *(const VkDeviceSize *)((const char *)offsets + at));

        overall = overall ? overall : result;
    }
    return overall;
}

static VkResult bind_one(VkDevice device, uint64_t resource, uint64_t memory, VkDeviceSize offset)
{
    return bind_result(NULL, offset);
}

static VkResult bind_buffers(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    return BIND_ALL(count, infos);
}

static VkResult bind_images(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *infos)
{
    return BIND_ALL(count, infos);
}

const struct command memory_commands[] = {
    COMMAND(AllocateMemory, allocate_memory, NULL),
    COMMAND(FreeMemory, free_memory, NULL),
    COMMAND(MapMemory, map_memory, NULL),
    COMMAND(UnmapMemory, succeed, NULL),
    PROMOTED(MapMemory2, map_memory_2, "1.4", "VK_KHR_map_memory2"),
    PROMOTED(UnmapMemory2, accept_info, "1.4", "VK_KHR_map_memory2"),
    COMMAND(FlushMappedMemoryRanges, succeed, NULL),
    COMMAND(InvalidateMappedMemoryRanges, succeed, NULL),
    COMMAND(GetMemoryFdKHR, get_memory_fd, "VK_KHR_external_memory_fd"),
    COMMAND(GetMemoryHostPointerPropertiesEXT, get_host_pointer_properties,
            "VK_EXT_external_memory_host"),
    COMMAND(SetDeviceMemoryPriorityEXT, succeed, "VK_EXT_pageable_device_local_memory"),
    COMMAND(CreateBuffer, create_buffer, NULL),
    COMMAND(DestroyBuffer, destroy_buffer, NULL),
    PROMOTED(GetBufferDeviceAddress, get_buffer_address, "1.2", "VK_KHR_buffer_device_address"),
    COMMAND(GetBufferDeviceAddressEXT, get_buffer_address, "VK_EXT_buffer_device_address"),
    COMMAND(CreateImage, create_image, NULL),
    COMMAND(DestroyImage, destroy_image, NULL),
    COMMAND(GetBufferMemoryRequirements, get_buffer_requirements, NULL),
    COMMAND(GetImageMemoryRequirements, get_image_requirements, NULL),
    COMMAND(GetImageSparseMemoryRequirements, get_sparse_requirements, NULL),
    PROMOTED(GetBufferMemoryRequirements2, get_buffer_requirements_2, "1.1",
             "VK_KHR_get_memory_requirements2"),
    PROMOTED(GetImageMemoryRequirements2, get_image_requirements_2, "1.1",
             "VK_KHR_get_memory_requirements2"),
    COMMAND(BindBufferMemory, bind_one, NULL),
    COMMAND(BindImageMemory, bind_one, NULL),
    PROMOTED(BindBufferMemory2, bind_buffers, "1.1", "VK_KHR_bind_memory2"),
    PROMOTED(BindImageMemory2, bind_images, "1.1", "VK_KHR_bind_memory2"),
    {0},
};
