/* Looks up every command named on stdin, in every way that a program can.
 *
 *     lookup MINOR none|all|EXTENSION...
 *
 * The instance is of Vulkan 1.MINOR. Each line of output has a name and then where
 * vkGetInstanceProcAddr without and with an instance, and vkGetDeviceProcAddr, point:
 * LIBRARY+OFFSET or null. Lines that start with "extension" list what the device offers. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/programs/support/gpu.h"

enum {
    MAX_EXTENSIONS = 512
};

static VkExtensionProperties offered[MAX_EXTENSIONS];
static const char *enabled[MAX_EXTENSIONS];

/* Fills `enabled` with those of the first `count` offered extensions that are wanted. */
static uint32_t choose(uint32_t count, char **wanted)
{
    uint32_t chosen = 0;

    for (uint32_t i = 0; i < count; i++) {
        for (char **name = wanted; *name; name++) {
            if (strcmp(*name, "all") == 0 || strcmp(*name, offered[i].extensionName) == 0)
                enabled[chosen++] = offered[i].extensionName;
        }
    }
    return chosen;
}

static VkInstance create_instance(uint32_t minor, char **wanted)
{
    uint32_t count = MAX_EXTENSIONS;
    VkInstance instance;

    CHECK_VK(vkEnumerateInstanceExtensionProperties(NULL, &count, offered));
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.apiVersion = VK_MAKE_API_VERSION(0, 1, minor, 0)},
        .enabledExtensionCount = choose(count, wanted),
        .ppEnabledExtensionNames = enabled,
    };
    CHECK_VK(vkCreateInstance(&info, NULL, &instance));
    return instance;
}

/* Some programs use whatever is not null, whether or not they enabled its extension. */
static void use_what_exists(VkInstance instance, VkPhysicalDevice physical)
{
#define FIND(variable, name) \
    PFN_##name variable = (PFN_##name)vkGetInstanceProcAddr(instance, #name)
    FIND(get_properties, vkGetPhysicalDeviceProperties2KHR);
    FIND(submit_message, vkSubmitDebugUtilsMessageEXT);
#undef FIND
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkDebugUtilsMessengerCallbackDataEXT message = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT, .pMessage = "lookup"};

    if (get_properties)
        get_properties(physical, &properties);
    if (submit_message)
        submit_message(instance, VK_DEBUG_UTILS_MESSAGE_SEVERITY_VERBOSE_BIT_EXT,
                       VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, &message);
}

static VkDevice create_device(VkInstance instance, char **wanted)
{
    uint32_t count = 1;
    VkPhysicalDevice physical;
    VkDevice device;

    CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical) >= VK_SUCCESS && count == 1);
    use_what_exists(instance, physical);
    count = MAX_EXTENSIONS;
    CHECK_VK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, offered));
    for (uint32_t i = 0; i < count; i++)
        printf("extension %s\n", offered[i].extensionName);

    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = choose(count, wanted),
        .ppEnabledExtensionNames = enabled,
    };
    CHECK_VK(vkCreateDevice(physical, &info, NULL, &device));
    return device;
}

static void print_place(PFN_vkVoidFunction function)
{
    Dl_info place;

    if (!function) {
        printf(" null");
        return;
    }
    CHECK(dladdr((void *)function, &place));
    printf(" %s+%#tx", basename(place.dli_fname), (char *)function - (char *)place.dli_fbase);
}

int main(int argc, char **argv)
{
    char name[256];

    CHECK(argc >= 3);
    VkInstance instance = create_instance(strtoul(argv[1], NULL, 10), argv + 2);
    VkDevice device = create_device(instance, argv + 2);
    while (scanf("%255s", name) == 1) {
        printf("%s", name);
        print_place(vkGetInstanceProcAddr(NULL, name));
        print_place(vkGetInstanceProcAddr(instance, name));
        print_place(vkGetDeviceProcAddr(device, name));
        printf("\n");
    }
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return 0;
}
