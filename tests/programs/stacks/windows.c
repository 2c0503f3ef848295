/* A Windows program, for mingw, that leaks 3 MiB on its first thread and 5 MiB on a second. */
#ifdef _WIN32

#include <windows.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

static HMODULE loader;
static VkDevice device;

#define CALL(name) ((PFN_##name)(void (*)(void))GetProcAddress(loader, #name))

static DWORD WINAPI leak(void *mebibytes)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = (UINT_PTR)mebibytes << 20};
    VkDeviceMemory memory;

    return CALL(vkAllocateMemory)(device, &info, NULL, &memory) != VK_SUCCESS;
}

int main(void)
{
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkInstance instance;
    VkPhysicalDevice gpu;
    DWORD failed = 1;

    if (!(loader = LoadLibraryA("vulkan-1.dll")) ||
        CALL(vkCreateInstance)(&instance_info, NULL, &instance) != VK_SUCCESS ||
        CALL(vkEnumeratePhysicalDevices)(instance, &(uint32_t){1}, &gpu) < 0 ||
        CALL(vkCreateDevice)(gpu, &device_info, NULL, &device) != VK_SUCCESS || leak((void *)3))
        return 2;

    HANDLE thread = CreateThread(NULL, 0, leak, (void *)5, 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    GetExitCodeThread(thread, &failed);
    CALL(vkDestroyDevice)(device, NULL);
    CALL(vkDestroyInstance)(instance, NULL);
    return (int)failed;
}

#endif
