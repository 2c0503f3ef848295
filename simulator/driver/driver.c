/* The only Vulkan driver of a simulated run. It hands every call to the system's RADV, but only in
 * a process that has the node. One that has lost LD_PRELOAD gets no driver, and so no real GPU. */
#include <pthread.h>
#include <stdio.h>

#include <vulkan/vulkan_core.h>

#include "simulator/presence.h"

#define RADV "libvulkan_radeon.so"
#define EXPORT __attribute__((visibility("default")))

EXPORT VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version);
EXPORT PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance instance,
                                                               const char *name);
EXPORT PFN_vkVoidFunction VKAPI_CALL vk_icdGetPhysicalDeviceProcAddr(VkInstance instance,
                                                                     const char *name);

static void *radv;

static void load_radv(void)
{
    if (!simulator_gpu_in_process())
        fputs("vkrmv: this process gets no GPU, as LD_PRELOAD no longer has the simulator. Have "
              "its launcher add to that variable, not replace it\n",
              stderr);
    else if (!(radv = dlopen(RADV, RTLD_LAZY)))
        fprintf(stderr, "vkrmv: cannot load RADV: %s\n", dlerror());
}

static void *find_in_radv(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_radv);
    return radv ? dlsym(radv, name) : NULL;
}

VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    VkResult(VKAPI_PTR * negotiate)(uint32_t *) = find_in_radv(__func__);

    return negotiate ? negotiate(version) : VK_ERROR_INCOMPATIBLE_DRIVER;
}

PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    PFN_vkGetInstanceProcAddr look_up = find_in_radv(__func__);

    return look_up ? look_up(instance, name) : NULL;
}

PFN_vkVoidFunction VKAPI_CALL vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name)
{
    PFN_vkGetInstanceProcAddr look_up = find_in_radv(__func__);

    return look_up ? look_up(instance, name) : NULL;
}
