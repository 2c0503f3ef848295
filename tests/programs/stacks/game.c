/* A program that test_stacks.py builds in many ways, as C and as C++. It leaks one allocation, and
 * the comments mark the lines that its stack must show. */
#include <stdlib.h>
#include <vulkan/vulkan.h>

#include "tests/programs/stacks/game.h"

static VkDevice open_device(void)
{
    static VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    static VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO};
    static VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};
    static const float priority = 1;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t count = 1;

    queue.queueCount = info.queueCreateInfoCount = 1;
    queue.pQueuePriorities = &priority;
    info.pQueueCreateInfos = &queue;
    if (vkCreateInstance(&instance_info, NULL, &instance) < 0 ||
        vkEnumeratePhysicalDevices(instance, &count, &physical) < 0 ||
        vkCreateDevice(physical, &info, NULL, &device) < 0)
        exit(1);
    return device;
}

#ifdef __cplusplus
namespace game
{
#endif

static __attribute__((noinline)) int load_level(VkDevice device)
{
    for (volatile int i = 0; i < 1; i++) {
        if (!make_texture(device, 4096)) /* load_level */
            return 1;
    }
    return 0;
}

#ifdef __cplusplus
struct World {
    template <typename T> __attribute__((noinline)) T start(VkDevice device) const
    {
        /* The program's own unwinder must still work. */
        try {
            throw load_level(device); /* start in C++ */
        } catch (int status) {
            return status;
        }
    }
};
} // namespace game
#define start game::World().start<long>
#else
static __attribute__((noinline)) long start(VkDevice device)
{
    return 2L * load_level(device); /* start in C */
}
#endif

int main(void)
{
    VkDevice device = open_device();
    long status = start(device); /* main */

    vkDestroyDevice(device, NULL);
    return (int)status;
}
