/* The loader's way in: instances, devices, extensions and the lookup of commands. */
#include "tests/shims/mock/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum {
    MAX_GPUS = 8,
    LOADER_INTERFACE = 5
};

struct instance {
    VK_LOADER_DATA loader;
    struct physical_device gpus[MAX_GPUS];
    uint32_t gpu_count;
};

static const char *const instance_extensions[] = {
    "VK_EXT_debug_report",
    "VK_EXT_headless_surface",
    "VK_KHR_external_memory_capabilities",
    "VK_KHR_get_physical_device_properties2",
    "VK_KHR_surface",
};

static const char *const device_extensions[] = {
    "VK_AMDX_shader_enqueue",
    "VK_ARM_data_graph",
    "VK_ARM_shader_instrumentation",
    "VK_ARM_tensors",
    "VK_EXT_buffer_device_address",
    "VK_EXT_debug_marker",
    "VK_EXT_device_address_binding_report",
    "VK_EXT_device_generated_commands",
    "VK_EXT_display_control",
    "VK_EXT_external_memory_host",
    "VK_EXT_frame_boundary",
    "VK_EXT_map_memory_placed",
    "VK_EXT_memory_budget",
    "VK_EXT_memory_priority",
    "VK_EXT_opacity_micromap",
    "VK_EXT_pageable_device_local_memory",
    "VK_EXT_private_data",
    "VK_EXT_shader_object",
    "VK_EXT_tooling_info",
    "VK_EXT_validation_cache",
    "VK_INTEL_performance_query",
    "VK_KHR_acceleration_structure",
    "VK_KHR_bind_memory2",
    "VK_KHR_buffer_device_address",
    "VK_KHR_create_renderpass2",
    "VK_KHR_dedicated_allocation",
    "VK_KHR_deferred_host_operations",
    "VK_KHR_descriptor_update_template",
    "VK_KHR_device_address_commands",
    "VK_KHR_display_swapchain",
    "VK_KHR_driver_properties",
    "VK_KHR_extended_flags",
    "VK_KHR_external_memory",
    "VK_KHR_external_memory_fd",
    "VK_KHR_get_memory_requirements2",
    "VK_KHR_maintenance1",
    "VK_KHR_maintenance5",
    "VK_KHR_maintenance6",
    "VK_KHR_map_memory2",
    "VK_KHR_pipeline_binary",
    "VK_KHR_ray_tracing_pipeline",
    "VK_KHR_sampler_ycbcr_conversion",
    "VK_KHR_swapchain",
    "VK_KHR_synchronization2",
    "VK_KHR_video_queue",
    "VK_NVX_binary_import",
    "VK_NV_cuda_kernel_launch",
    "VK_NV_device_generated_commands",
    "VK_NV_external_compute_queue",
    "VK_NV_optical_flow",
    "VK_NV_ray_tracing",
};
_Static_assert(COUNT_OF(device_extensions) <= 64, "a device keeps a bit for each");

void misuse(const char *what)
{
    fprintf(stderr, "mock driver: %s\n", what);
    abort();
}

uint64_t number_from_environment(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);

    return text ? strtoull(text, NULL, 0) : fallback;
}

const void *find_chained(const void *info, uint32_t type)
{
    for (const VkBaseInStructure *link = info; link && (link = link->pNext);) {
        if (link->sType == type)
            return link;
    }
    return NULL;
}

void look_for_probe(const void *info)
{
    const struct mock_probe *probe = find_chained(info, MOCK_PROBE);

    if (probe && probe->self == probe)
        ++*probe->sightings;
}

VkResult fit_count(uint32_t *count, uint32_t available, const void *array)
{
    if (array && *count < available)
        return VK_INCOMPLETE;
    *count = available;
    return VK_SUCCESS;
}

VkResult succeed(void)
{
    return VK_SUCCESS;
}

VkResult accept_info(void *dispatchable, const void *info)
{
    look_for_probe(info);
    return VK_SUCCESS;
}

static bool is_hidden(const char *extension)
{
    const char *hidden = getenv("MOCK_HIDE");

    return hidden && strstr(hidden, extension);
}

static VkResult list_extensions(const char *const *names, size_t name_count, uint32_t *count,
                                VkExtensionProperties *properties)
{
    uint32_t offered = 0;

    for (size_t i = 0; i < name_count; i++) {
        if (is_hidden(names[i]))
            continue;
        if (properties && offered < *count) {
            properties[offered].specVersion = 1;
            snprintf(properties[offered].extensionName, VK_MAX_EXTENSION_NAME_SIZE, "%s", names[i]);
        }
        offered++;
    }
    return fit_count(count, offered, properties);
}

static VkResult list_instance_extensions(const char *layer, uint32_t *count,
                                         VkExtensionProperties *properties)
{
    return list_extensions(instance_extensions, COUNT_OF(instance_extensions), count, properties);
}

static VkResult list_device_extensions(VkPhysicalDevice physical, const char *layer,
                                       uint32_t *count, VkExtensionProperties *properties)
{
    return list_extensions(device_extensions, COUNT_OF(device_extensions), count, properties);
}

/* 0 if the extension is not offered. */
static uint64_t extension_bit(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(device_extensions); i++) {
        if (strcmp(name, device_extensions[i]) == 0 && !is_hidden(name))
            return UINT64_C(1) << i;
    }
    return 0;
}

static VkResult get_instance_version(uint32_t *version)
{
    *version = COMPAT_API_VERSION_1_4;
    return VK_SUCCESS;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *out)
{
    struct instance *instance = calloc(1, sizeof(*instance));

    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    look_for_probe(info);
    set_loader_magic_value(instance);
    instance->gpu_count = describe_gpus(instance->gpus, MAX_GPUS);
    for (uint32_t i = 0; i < instance->gpu_count; i++)
        instance->gpus[i].app_version =
            info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0;
    *out = (VkInstance)instance;
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
    free(instance);
}

static VkResult list_gpus(VkInstance handle, uint32_t *count, VkPhysicalDevice *gpus)
{
    struct instance *instance = (struct instance *)handle;
    VkResult result = fit_count(count, instance->gpu_count, gpus);

    if (number_from_environment("MOCK_SAY_LISTED", 0))
        puts("mock: GPUs listed");
    for (uint32_t i = 0; gpus && i < *count; i++)
        gpus[i] = (VkPhysicalDevice)&instance->gpus[i];
    return result;
}

static VkResult create_device(VkPhysicalDevice handle, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *out)
{
    const struct physical_device *physical = (struct physical_device *)handle;
    uint64_t extensions = 0;

    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        uint64_t bit = extension_bit(info->ppEnabledExtensionNames[i]);

        if (!bit)
            return VK_ERROR_EXTENSION_NOT_PRESENT;
        extensions |= bit;
    }
    struct device *device = malloc(sizeof(*device));
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    look_for_probe(info);
    *device = (struct device){
        .queue.device = device,
        .physical = physical,
        .version = physical->app_version < supported_version() ? physical->app_version
                                                               : supported_version(),
        .extensions = extensions,
        .max_allocation = max_allocation_size(),
        .max_count = max_object_count(),
        .fail_result = (int32_t)number_from_environment("MOCK_FAIL_RESULT", VK_SUCCESS),
        .present_result = (int32_t)number_from_environment("MOCK_PRESENT_RESULT", VK_SUCCESS),
    };
    set_loader_magic_value(device);
    set_loader_magic_value(&device->queue);
    tables_create(device);
    *out = (VkDevice)device;
    return VK_SUCCESS;
}

static void destroy_device(VkDevice device, const VkAllocationCallbacks *allocator)
{
    if (device)
        tables_destroy((struct device *)device);
    free(device);
}

static const struct command *find_in(const struct command *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list->name ? list : NULL;
}

static PFN_vkVoidFunction get_device_proc(VkDevice handle, const char *name);

static const struct command *find_device_command(const char *name)
{
    static const struct command own[] = {
        COMMAND(GetDeviceProcAddr, get_device_proc, NULL),
        COMMAND(DestroyDevice, destroy_device, NULL),
        {0},
    };
    const struct command *lists[] = {own, memory_commands, object_commands, queue_commands};
    const struct command *found = NULL;

    for (size_t i = 0; !found && i < COUNT_OF(lists); i++)
        found = find_in(lists[i], name);
    return found;
}

static bool is_enabled(const struct device *device, const char *needs)
{
    if (needs && needs[0] == '1')
        return VK_API_VERSION_MINOR(device->version) >= (uint32_t)(needs[2] - '0');
    return !needs || (device->extensions & extension_bit(needs));
}

static PFN_vkVoidFunction get_device_proc(VkDevice handle, const char *name)
{
    const struct command *command = find_device_command(name);

    return command && is_enabled((struct device *)handle, command->needs) ? command->function
                                                                          : NULL;
}

/* Newer headers declare these three, older ones do not. */
// NOLINTBEGIN(readability-redundant-declaration)
EXPORT VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version);
EXPORT PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name);
EXPORT PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name);
// NOLINTEND(readability-redundant-declaration)

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    if (*version > LOADER_INTERFACE)
        *version = LOADER_INTERFACE;
    return VK_SUCCESS;
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name)
{
    const struct command *command = find_in(physical_commands, name);

    return command ? command->function : NULL;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    static const struct command own[] = {
        COMMAND(EnumerateInstanceVersion, get_instance_version, NULL),
        COMMAND(EnumerateInstanceExtensionProperties, list_instance_extensions, NULL),
        COMMAND(EnumerateDeviceExtensionProperties, list_device_extensions, NULL),
        COMMAND(CreateInstance, create_instance, NULL),
        COMMAND(DestroyInstance, destroy_instance, NULL),
        COMMAND(EnumeratePhysicalDevices, list_gpus, NULL),
        COMMAND(CreateDevice, create_device, NULL),
        {0},
    };
    const struct command *command = find_in(own, name);

    command = command ? command : find_device_command(name);
    return command ? command->function : vk_icdGetPhysicalDeviceProcAddr(instance, name);
}
