/* What the mock GPUs say about themselves. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/shims/mock/driver.h"

#define MIB(count) ((VkDeviceSize)(count) << 20)
#define GIB(count) ((VkDeviceSize)(count) << 30)

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    LAZY = VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT,
    VENDOR_ID = 0xfffe, /* Nobody's. */
    FIRST_DEVICE_ID = 0x100,
};

/* Each heap has one memory type, of the same index. */
static const struct profile {
    const char *name;
    VkPhysicalDeviceType type;
    uint32_t heap_count;
    struct {
        VkDeviceSize size;
        VkMemoryPropertyFlags flags;
    } heaps[3];
} profiles[] = {
    {"discrete",
     VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
     3,
     {{GIB(16) - MIB(256), LOCAL}, {GIB(8), VISIBLE}, {MIB(256), LOCAL | VISIBLE}}},
    {"huge",
     VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
     3,
     {{GIB(128) - MIB(256), LOCAL}, {GIB(128), VISIBLE}, {MIB(256), LOCAL | VISIBLE}}},
    {"integrated", VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, 1, {{GIB(4), LOCAL | VISIBLE}}},
    {"two-heaps",
     VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
     2,
     {{MIB(3840), LOCAL}, {MIB(256), LOCAL | VISIBLE}}},
    {"tiler",
     VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
     2,
     {{GIB(4), LOCAL | VISIBLE}, {GIB(4), LOCAL | LAZY}}},
};

static const struct profile *find_profile(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        if (strlen(profiles[i].name) == length && strncmp(profiles[i].name, name, length) == 0)
            return &profiles[i];
    }
    misuse("unknown profile in MOCK_GPUS");
}

uint32_t describe_gpus(struct physical_device *gpus, uint32_t capacity)
{
    const char *list = getenv("MOCK_GPUS");
    uint32_t count = 0;

    for (list = list ? list : profiles[0].name; *list && count < capacity; count++) {
        size_t length = strcspn(list, ",");

        gpus[count] = (struct physical_device){.profile = find_profile(list, length),
                                               .index = count,
                                               .budget = number_from_environment("MOCK_BUDGET", 0),
                                               .usage = number_from_environment("MOCK_USAGE", 0)};
        set_loader_magic_value(&gpus[count]);
        list += length + (list[length] == ',');
    }
    return count;
}

uint32_t supported_version(void)
{
    return VK_MAKE_API_VERSION(0, 1, number_from_environment("MOCK_API_MINOR", 4), 0);
}

VkDeviceSize max_allocation_size(void)
{
    return number_from_environment("MOCK_MAX_ALLOCATION", UINT64_C(1) << 40);
}

uint32_t max_object_count(void)
{
    return number_from_environment("MOCK_MAX_COUNT", UINT32_MAX);
}

uint32_t all_memory_types(const struct physical_device *physical)
{
    return (1U << physical->profile->heap_count) - 1;
}

static void get_properties(VkPhysicalDevice handle, VkPhysicalDeviceProperties *properties)
{
    const struct physical_device *physical = (struct physical_device *)handle;

    *properties = (VkPhysicalDeviceProperties){
        .apiVersion = supported_version(),
        .driverVersion = 1,
        .vendorID = VENDOR_ID,
        .deviceID = FIRST_DEVICE_ID + physical->index,
        .deviceType = physical->profile->type,
        .limits = {.maxMemoryAllocationCount = max_object_count(),
                   .maxSamplerAllocationCount = max_object_count(),
                   .bufferImageGranularity = 1},
    };
    snprintf(properties->deviceName, sizeof(properties->deviceName), "Mock GPU %u",
             physical->index);
}

static void get_properties_2(VkPhysicalDevice handle, VkPhysicalDeviceProperties2 *properties)
{
    VkPhysicalDeviceIDProperties *id =
        (void *)find_chained(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
    VkPhysicalDeviceDriverProperties *driver =
        (void *)find_chained(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    VkPhysicalDeviceMaintenance3Properties *third = (void *)find_chained(
        properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES);
    VkPhysicalDeviceMaintenance4Properties *fourth = (void *)find_chained(
        properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
    const VkDeviceSize size = number_from_environment("MOCK_CLAIMED_SIZE", max_allocation_size());

    get_properties(handle, &properties->properties);
    if (third)
        third->maxMemoryAllocationSize = size;
    if (fourth)
        fourth->maxBufferSize = size;
    if (driver)
        driver->driverID = number_from_environment("MOCK_DRIVER_ID", 0);
    if (id) {
        *id = (VkPhysicalDeviceIDProperties){id->sType, id->pNext, "mock gpu", "mock driver"};
        id->deviceUUID[VK_UUID_SIZE - 1] = ((struct physical_device *)handle)->index;
    }
}

static void get_memory(VkPhysicalDevice handle, VkPhysicalDeviceMemoryProperties *memory)
{
    const struct profile *profile = ((struct physical_device *)handle)->profile;

    *memory = (VkPhysicalDeviceMemoryProperties){.memoryTypeCount = profile->heap_count,
                                                 .memoryHeapCount = profile->heap_count};
    for (uint32_t i = 0; i < profile->heap_count; i++) {
        VkMemoryPropertyFlags flags = profile->heaps[i].flags;

        memory->memoryTypes[i] = (VkMemoryType){flags, i};
        memory->memoryHeaps[i] = (VkMemoryHeap){
            profile->heaps[i].size, flags & LOCAL ? VK_MEMORY_HEAP_DEVICE_LOCAL_BIT : 0};
    }
}

static void get_memory_2(VkPhysicalDevice handle, VkPhysicalDeviceMemoryProperties2 *memory)
{
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *heaps = (void *)find_chained(
        memory, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);

    get_memory(handle, &memory->memoryProperties);
    for (uint32_t i = 0; heaps && i < memory->memoryProperties.memoryHeapCount; i++) {
        heaps->heapBudget[i] = ((struct physical_device *)handle)->budget;
        heaps->heapUsage[i] = ((struct physical_device *)handle)->usage;
    }
}

static void get_features(VkPhysicalDevice handle, VkPhysicalDeviceFeatures *features)
{
    *features = (VkPhysicalDeviceFeatures){
        .sparseBinding = VK_TRUE,
        .sparseResidencyBuffer = VK_TRUE,
        .sparseResidencyImage2D = VK_TRUE,
    };
}

static void get_features_2(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *features)
{
    get_features(handle, &features->features);
}

static void get_families(VkPhysicalDevice handle, uint32_t *count,
                         VkQueueFamilyProperties *families)
{
    fit_count(count, 1, families);
    if (families && *count) {
        *families = (VkQueueFamilyProperties){
            .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT |
                          VK_QUEUE_SPARSE_BINDING_BIT,
            .queueCount = 1,
        };
    }
}

static void get_families_2(VkPhysicalDevice handle, uint32_t *count,
                           VkQueueFamilyProperties2 *families)
{
    get_families(handle, count, families ? &families->queueFamilyProperties : NULL);
}

static VkResult create_surface(VkInstance instance, const void *info,
                               const VkAllocationCallbacks *allocator, uint64_t *surface)
{
    *surface = 1;
    return VK_SUCCESS;
}

static VkResult get_surface_capabilities(VkPhysicalDevice handle, VkSurfaceKHR surface,
                                         VkSurfaceCapabilitiesKHR *capabilities)
{
    *capabilities = (VkSurfaceCapabilitiesKHR){.minImageCount = MOCK_SWAPCHAIN_IMAGES,
                                               .maxImageCount = MOCK_SWAPCHAIN_IMAGES};
    return VK_SUCCESS;
}

static VkResult list_tools(VkPhysicalDevice handle, uint32_t *count,
                           VkPhysicalDeviceToolProperties *tools)
{
    VkResult result = fit_count(count, 1, tools);

    if (tools && *count)
        snprintf(tools->name, sizeof(tools->name), "mock tool");
    return result;
}

static void unimplemented(void)
{
    misuse("format queries are not implemented");
}

const struct command physical_commands[] = {
    COMMAND(GetPhysicalDeviceProperties, get_properties, NULL),
    PROMOTED(GetPhysicalDeviceProperties2, get_properties_2, NULL, NULL),
    COMMAND(GetPhysicalDeviceMemoryProperties, get_memory, NULL),
    PROMOTED(GetPhysicalDeviceMemoryProperties2, get_memory_2, NULL, NULL),
    COMMAND(GetPhysicalDeviceFeatures, get_features, NULL),
    PROMOTED(GetPhysicalDeviceFeatures2, get_features_2, NULL, NULL),
    COMMAND(GetPhysicalDeviceQueueFamilyProperties, get_families, NULL),
    PROMOTED(GetPhysicalDeviceQueueFamilyProperties2, get_families_2, NULL, NULL),
    COMMAND(GetPhysicalDeviceSurfaceCapabilitiesKHR, get_surface_capabilities, NULL),
    COMMAND(GetPhysicalDeviceToolProperties, list_tools, NULL),
    COMMAND(GetPhysicalDeviceToolPropertiesEXT, list_tools, NULL),
    COMMAND(CreateHeadlessSurfaceEXT, create_surface, NULL),
    COMMAND(DestroySurfaceKHR, succeed, NULL),
    /* The loader refuses a driver without these. */
    COMMAND(GetPhysicalDeviceFormatProperties, unimplemented, NULL),
    COMMAND(GetPhysicalDeviceImageFormatProperties, unimplemented, NULL),
    COMMAND(GetPhysicalDeviceSparseImageFormatProperties, unimplemented, NULL),
    {0},
};
