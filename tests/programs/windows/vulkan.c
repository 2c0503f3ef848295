#include "game.h"

#include <windows.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

static HMODULE loader;
static VkInstance instance;
static VkDevice device;
static PFN_vkAllocateMemory allocate_memory;
static PFN_vkFreeMemory free_memory;

#define FIND(name) ((PFN_##name)(void (*)(void))GetProcAddress(loader, #name))

void open_device(void)
{
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkPhysicalDevice gpu;

    CHECK(loader = LoadLibraryA("vulkan-1.dll"));
    CHECK(FIND(vkCreateInstance)(&instance_info, NULL, &instance) == VK_SUCCESS);
    CHECK(FIND(vkEnumeratePhysicalDevices)(instance, &(uint32_t){1}, &gpu) >= 0);
    CHECK(FIND(vkCreateDevice)(gpu, &device_info, NULL, &device) == VK_SUCCESS);
    allocate_memory = FIND(vkAllocateMemory);
    free_memory = FIND(vkFreeMemory);
}

void close_device(void)
{
    FIND(vkDestroyDevice)(device, NULL);
    FIND(vkDestroyInstance)(instance, NULL);
}

void *make_texture(unsigned side, const char *name)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = 4ull * side * side};
    VkDeviceMemory memory;

    CHECK(allocate_memory(device, &info, NULL, &memory) == VK_SUCCESS);
    return memory;
}

void free_texture(void *texture)
{
    free_memory(device, texture, NULL);
}
