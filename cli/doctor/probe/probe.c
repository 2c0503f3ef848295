/* The smallest Vulkan program, for `vkrmv doctor`. It enables no layer itself, and prints what the
 * loader did, a fact per line:
 *
 *     no-loader WHY    libvulkan cannot be opened
 *     loader VERSION
 *     found NAME       the loader lists this layer
 *     error TEXT       the loader's own words
 *     failed CALL RESULT
 *     loaded PATH      a vkrmv layer is in the process
 *     gpu NAME         with --gpus: a device was created on it, and one allocation made
 *     version NUMBER   after each of those: its driverVersion
 *     done
 */
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#define MAX_GPUS 64
#define MAX_LAYERS 256

static PFN_vkGetInstanceProcAddr lookup;
#define VULKAN(instance, name) ((PFN_##name)lookup(instance, #name))

static bool succeeded(VkResult result, const char *call)
{
    if (result < 0)
        printf("failed %s %d\n", call, result);
    return result >= 0;
}

static VKAPI_ATTR VkBool32 VKAPI_CALL print_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                  VkDebugUtilsMessageTypeFlagsEXT types,
                                                  const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                  void *context)
{
    printf("error %s\n", data->pMessage);
    return VK_FALSE;
}

static int print_if_layer(struct dl_phdr_info *library, size_t size, void *context)
{
    if (strstr(library->dlpi_name, "libVkLayer_vkrmv_capture"))
        printf("loaded %s\n", library->dlpi_name);
    return 0;
}

static void describe_loader(void)
{
    uint32_t version = VK_API_VERSION_1_0;

    if (VULKAN(NULL, vkEnumerateInstanceVersion))
        VULKAN(NULL, vkEnumerateInstanceVersion)(&version);
    printf("loader %u.%u.%u\n", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
           VK_API_VERSION_PATCH(version));
}

/* This comes last. For it, a loader may open an implicit layer that it would not use, and ours then
 * stays in memory. */
static void list_layers(void)
{
    static VkLayerProperties layers[MAX_LAYERS];
    uint32_t count = MAX_LAYERS;

    if (VULKAN(NULL, vkEnumerateInstanceLayerProperties)(&count, layers) < 0)
        return;
    for (uint32_t i = 0; i < count; i++)
        printf("found %s\n", layers[i].layerName);
}

static void use_gpu(VkInstance instance, VkPhysicalDevice physical)
{
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1, .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    const VkMemoryAllocateInfo page = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .allocationSize = 4096};
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    VkDeviceMemory memory;

    VULKAN(instance, vkGetPhysicalDeviceProperties)(physical, &properties);
    if (!succeeded(VULKAN(instance, vkCreateDevice)(physical, &info, NULL, &device),
                   "vkCreateDevice"))
        return;
    if (succeeded(VULKAN(instance, vkAllocateMemory)(device, &page, NULL, &memory),
                  "vkAllocateMemory")) {
        VULKAN(instance, vkFreeMemory)(device, memory, NULL);
        printf("gpu %s\nversion %u\n", properties.deviceName, properties.driverVersion);
    }
    VULKAN(instance, vkDestroyDevice)(device, NULL);
}

static void use_instance(bool with_gpus)
{
    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, .pfnUserCallback = print_error};
    const VkInstanceCreateInfo info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &messenger, .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &(const char *){VK_EXT_DEBUG_UTILS_EXTENSION_NAME}};
    VkPhysicalDevice gpus[MAX_GPUS];
    uint32_t count = MAX_GPUS;
    VkInstance instance;

    if (!succeeded(VULKAN(NULL, vkCreateInstance)(&info, NULL, &instance), "vkCreateInstance"))
        return;
    dl_iterate_phdr(print_if_layer, NULL);
    if (with_gpus && succeeded(VULKAN(instance, vkEnumeratePhysicalDevices)(instance, &count, gpus),
                               "vkEnumeratePhysicalDevices")) {
        for (uint32_t i = 0; i < count; i++)
            use_gpu(instance, gpus[i]);
    }
    VULKAN(instance, vkDestroyInstance)(instance, NULL);
}

int main(int argc, char **argv)
{
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);

    setvbuf(stdout, NULL, _IOLBF, 0); /* What was printed before a crash says where it was. */
    lookup = loader ? (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr") : NULL;
    if (lookup) {
        describe_loader();
        use_instance(argc > 1 && strcmp(argv[1], "--gpus") == 0);
        list_layers();
    } else {
        printf("no-loader %s\n", dlerror());
    }
    puts("done");
    return EXIT_SUCCESS;
}
