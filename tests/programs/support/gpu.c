/* Instances and devices. */
#include "tests/programs/support/gpu.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_EXTENSIONS = 512,
    MAX_FAMILIES = 8,
    MAX_GPUS = 16,
};

struct names {
    const char *items[MAX_EXTENSIONS];
    uint32_t count;
};

static const struct gpu_options default_options;

static void add_names(struct names *names, const char *const *more)
{
    for (; more && *more; more++) {
        CHECK(names->count < MAX_EXTENSIONS);
        names->items[names->count++] = *more;
    }
}

static bool loader_offers(const char *name)
{
    uint32_t count = MAX_EXTENSIONS;
    VkExtensionProperties *offered = calloc(count, sizeof(*offered));
    bool found = false;

    CHECK(offered);
    CHECK_VK(vkEnumerateInstanceExtensionProperties(NULL, &count, offered));
    for (uint32_t i = 0; i < count && !found; i++)
        found = strcmp(offered[i].extensionName, name) == 0;
    free(offered);
    return found;
}

static void choose_physical_device(struct gpu *gpu, uint32_t index)
{
    VkPhysicalDevice all[MAX_GPUS];
    uint32_t count = MAX_GPUS;

    CHECK_VK(vkEnumeratePhysicalDevices(gpu->instance, &count, all));
    if (index >= count)
        die("there is no GPU %u", index);
    gpu->physical = all[index];
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &gpu->memory);
}

void gpu_create_instance(struct gpu *gpu, const struct gpu_options *options)
{
    struct names extensions = {0};

    options = options ? options : &default_options;
    *gpu = (struct gpu){.headless = loader_offers("VK_EXT_headless_surface")};
    add_names(&extensions, NAMES("VK_EXT_debug_utils"));
    if (gpu->headless)
        add_names(&extensions, NAMES("VK_KHR_surface", "VK_EXT_headless_surface"));
    add_names(&extensions, options->instance_extensions);

    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = options->api_version ? options->api_version : VK_API_VERSION_1_1,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = options->instance_next,
        .pApplicationInfo = &application,
        .enabledExtensionCount = extensions.count,
        .ppEnabledExtensionNames = extensions.items,
    };
    CHECK_VK(vkCreateInstance(&info, NULL, &gpu->instance));
    choose_physical_device(gpu, options->index);
}

/* The first family that can bind sparsely, or UINT32_MAX. */
static uint32_t find_sparse_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;

    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (families[i].queueFlags & VK_QUEUE_SPARSE_BINDING_BIT)
            return i;
    }
    return UINT32_MAX;
}

void gpu_create_device(struct gpu *gpu, const struct gpu_options *options)
{
    static const float priority = 1;
    struct names extensions = {0};
    VkPhysicalDeviceFeatures features;

    options = options ? options : &default_options;
    *gpu = (struct gpu){.instance = gpu->instance, .headless = gpu->headless};
    pthread_mutex_init(&gpu->queue_lock, NULL);
    choose_physical_device(gpu, options->index);
    vkGetPhysicalDeviceFeatures(gpu->physical, &features);
    if (gpu->headless)
        add_names(&extensions, NAMES("VK_KHR_swapchain"));
    add_names(&extensions, options->device_extensions);

    uint32_t sparse_family = find_sparse_family(gpu->physical);
    VkDeviceQueueCreateInfo queues[2];
    for (uint32_t i = 0; i < COUNT_OF(queues); i++) {
        queues[i] = (VkDeviceQueueCreateInfo){
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = i == 0 ? 0 : sparse_family,
            .queueCount = 1,
            .pQueuePriorities = &priority,
        };
    }
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = options->device_next,
        .queueCreateInfoCount = sparse_family == 0 || sparse_family == UINT32_MAX ? 1 : 2,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = extensions.count,
        .ppEnabledExtensionNames = extensions.items,
        .pEnabledFeatures = &features,
    };
    CHECK_VK(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
    if (sparse_family != UINT32_MAX)
        vkGetDeviceQueue(gpu->device, sparse_family, 0, &gpu->sparse_queue);
}

void gpu_destroy_device(struct gpu *gpu)
{
    CHECK_VK(vkDeviceWaitIdle(gpu->device));
    if (gpu->swapchain) {
        vkDestroyFence(gpu->device, gpu->acquired, NULL);
        vkDestroySwapchainKHR(gpu->device, gpu->swapchain, NULL);
    }
    if (gpu->surface)
        vkDestroySurfaceKHR(gpu->instance, gpu->surface, NULL);
    vkDestroyDevice(gpu->device, NULL);
    pthread_mutex_destroy(&gpu->queue_lock);
    gpu->device = VK_NULL_HANDLE;
}

void gpu_destroy_instance(struct gpu *gpu)
{
    vkDestroyInstance(gpu->instance, NULL);
    gpu->instance = VK_NULL_HANDLE;
}

void gpu_open(struct gpu *gpu, const struct gpu_options *options)
{
    gpu_create_instance(gpu, options);
    gpu_create_device(gpu, options);
}

void gpu_close(struct gpu *gpu)
{
    gpu_destroy_device(gpu);
    gpu_destroy_instance(gpu);
}

PFN_vkVoidFunction gpu_proc(const struct gpu *gpu, const char *name)
{
    PFN_vkVoidFunction function = vkGetDeviceProcAddr(gpu->device, name);

    if (!function)
        die("the device has no %s", name);
    return function;
}
