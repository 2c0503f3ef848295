/* Two levels of inlining, in another file than their caller's. */
#pragma once

#include <vulkan/vulkan.h>

#define INLINE static inline __attribute__((always_inline))

#ifdef __cplusplus
namespace game
{
#endif

INLINE int allocate(VkDevice device, VkDeviceSize size)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, size, 0};
    VkDeviceMemory memory;

    return vkAllocateMemory(device, &info, NULL, &memory) == VK_SUCCESS; /* allocate */
}

INLINE int make_texture(VkDevice device, VkDeviceSize size)
{
    return allocate(device, 2 * size); /* make_texture */
}

#ifdef __cplusplus
} // namespace game
#endif
