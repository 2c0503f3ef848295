/* Images. */
#include "layer/hooks/record.h"

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateImage(VkDevice handle, const VkImageCreateInfo *info,
                                                const VkAllocationCallbacks *allocator,
                                                VkImage *image)
{
    struct device *device = device_from(handle);
    struct address_scope scope;
    addresses_enter(&scope, device, VK_OBJECT_TYPE_IMAGE);
    const VkResult result = device->next.CreateImage(handle, info, allocator, image);
    addresses_leave(&scope);
    if (result != VK_SUCCESS)
        return result;

    VkMemoryRequirements needs = {0};
    if (!(info->flags & VK_IMAGE_CREATE_DISJOINT_BIT))
        device->next.GetImageMemoryRequirements(handle, *image, &needs);
    RECORD(device, CREATE_IMAGE, create_image, .handle = HANDLE(*image), .size = needs.size,
           .address = scope.address, .stack = current_stack(device), .kind = TRACE_KIND_IMAGE,
           .flags = info->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT ? TRACE_FLAG_SPARSE : 0,
           .usage = info->usage, .create_flags = info->flags, .format = info->format,
           .width = info->extent.width, .height = info->extent.height, .depth = info->extent.depth,
           .layers = info->arrayLayers, .tiling = info->tiling,
           .alignment = (uint32_t)needs.alignment, .mips = (uint16_t)info->mipLevels,
           .samples = (uint8_t)info->samples, .image_type = (uint8_t)info->imageType);
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyImage(VkDevice handle, VkImage image,
                                             const VkAllocationCallbacks *allocator)
{
    const struct device *device = device_from(handle);
    record_destroy(device, TRACE_KIND_IMAGE, HANDLE(image));
    device->next.DestroyImage(handle, image, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_BindImageMemory(VkDevice handle, VkImage image,
                                                    VkDeviceMemory memory, VkDeviceSize offset)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.BindImageMemory(handle, image, memory, offset);
    if (result == VK_SUCCESS)
        record_bind(device, TRACE_KIND_IMAGE, HANDLE(image), memory, offset);
    return result;
}

static VkResult record_binds(const struct device *device, uint32_t count,
                             const VkBindImageMemoryInfo *binds, VkResult result)
{
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        record_bind(device, TRACE_KIND_IMAGE, HANDLE(binds[i].image), binds[i].memory,
                    binds[i].memoryOffset);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_BindImageMemory2(VkDevice handle, uint32_t count,
                                                     const VkBindImageMemoryInfo *binds)
{
    const struct device *device = device_from(handle);
    return record_binds(device, count, binds, device->next.BindImageMemory2(handle, count, binds));
}

VKAPI_ATTR VkResult VKAPI_CALL hook_BindImageMemory2KHR(VkDevice handle, uint32_t count,
                                                        const VkBindImageMemoryInfo *binds)
{
    const struct device *device = device_from(handle);
    return record_binds(device, count, binds,
                        device->next.BindImageMemory2KHR(handle, count, binds));
}
