/* Memory, buffers, images and names. */
#include "tests/programs/support/gpu.h"

uint32_t gpu_memory_type(const struct gpu *gpu, uint32_t type_bits, VkMemoryPropertyFlags wanted,
                         VkMemoryPropertyFlags unwanted)
{
    for (uint32_t i = 0; i < gpu->memory.memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = gpu->memory.memoryTypes[i].propertyFlags;

        if ((type_bits >> i & 1) && (flags & (wanted | unwanted)) == wanted)
            return i;
    }
    die("no memory type has the flags %#x without %#x", wanted, unwanted);
}

VkDeviceMemory gpu_allocate(const struct gpu *gpu, VkDeviceSize size, uint32_t type)
{
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = size,
        .memoryTypeIndex = type,
    };
    VkDeviceMemory memory;

    CHECK_VK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

VkBuffer gpu_buffer(const struct gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage =
            usage ? usage : VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VkBuffer buffer;

    CHECK_VK(vkCreateBuffer(gpu->device, &info, NULL, &buffer));
    return buffer;
}

VkImageCreateInfo gpu_image_info(uint32_t width, uint32_t height)
{
    return (VkImageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = VK_FORMAT_R8G8B8A8_UNORM,
        .extent = {width, height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
}

VkImage gpu_image(const struct gpu *gpu, uint32_t width, uint32_t height)
{
    VkImageCreateInfo info = gpu_image_info(width, height);
    VkImage image;

    CHECK_VK(vkCreateImage(gpu->device, &info, NULL, &image));
    return image;
}

static VkDeviceMemory allocate_for(const struct gpu *gpu, const VkMemoryRequirements *needs)
{
    return gpu_allocate(gpu, needs->size, gpu_memory_type(gpu, needs->memoryTypeBits, 0, 0));
}

VkDeviceMemory gpu_back_buffer(const struct gpu *gpu, VkBuffer buffer)
{
    VkMemoryRequirements needs;

    vkGetBufferMemoryRequirements(gpu->device, buffer, &needs);
    VkDeviceMemory memory = allocate_for(gpu, &needs);
    CHECK_VK(vkBindBufferMemory(gpu->device, buffer, memory, 0));
    return memory;
}

VkDeviceMemory gpu_back_image(const struct gpu *gpu, VkImage image)
{
    VkMemoryRequirements needs;

    vkGetImageMemoryRequirements(gpu->device, image, &needs);
    VkDeviceMemory memory = allocate_for(gpu, &needs);
    CHECK_VK(vkBindImageMemory(gpu->device, image, memory, 0));
    return memory;
}

void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = name,
    };

    CHECK_VK(DEVICE_PROC(gpu, vkSetDebugUtilsObjectNameEXT)(gpu->device, &info));
}
