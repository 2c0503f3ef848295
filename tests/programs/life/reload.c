/* Loads the Vulkan loader, makes an instance, a device and some allocations of 4096 bytes, destroys
 * them and unloads the loader; again and again.
 *
 *     reload ROUNDS ALLOCATIONS */
#include <dlfcn.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define CALL(name, ...) ((PFN_##name)dlsym(loader, #name))(__VA_ARGS__)

static int use(void *loader, long allocations)
{
    const VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1, .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                            .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    const VkMemoryAllocateInfo memory_info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                              .allocationSize = 4096};
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;

    if (CALL(vkCreateInstance, &instance_info, NULL, &instance) ||
        CALL(vkEnumeratePhysicalDevices, instance, &(uint32_t){1}, &physical) < 0 ||
        CALL(vkCreateDevice, physical, &device_info, NULL, &device))
        return 1;
    for (VkDeviceMemory memory; allocations > 0; allocations--) {
        if (CALL(vkAllocateMemory, device, &memory_info, NULL, &memory))
            return 1;
        CALL(vkFreeMemory, device, memory, NULL);
    }
    CALL(vkDestroyDevice, device, NULL);
    CALL(vkDestroyInstance, instance, NULL);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 1;
    for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--) {
        void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
        if (!loader || use(loader, strtol(argv[2], NULL, 10)) || dlclose(loader))
            return 1;
    }
    return 0;
}
