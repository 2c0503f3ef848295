/* Devices. */
#include <stdlib.h>
#include <vulkan/vk_layer.h>

#include "layer/hooks/batch.h"
#include "layer/hooks/record.h"
#include "layer/process/guest.h"
#include "layer/process/log.h"
#include "layer/process/process.h"
#include "layer/use/use.h"
#include "layer/writer/lifecycle.h"
#include "layer/writer/sampler.h"

/* As for an instance: takes our link, and cuts out any second copy of the layer. */
static const VkLayerDeviceLink *take_link(const VkDeviceCreateInfo *info)
{
    VkLayerDeviceCreateInfo *loader = (void *)info;
    do
        loader = (void *)chain_find(loader->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (loader && loader->function != VK_LAYER_LINK_INFO);
    if (!loader || !loader->u.pLayerInfo)
        return NULL;

    VkLayerDeviceLink *ours = loader->u.pLayerInfo;
    for (VkLayerDeviceLink *link = ours; link; link = link->pNext) {
        while (link->pNext && is_our_layer(link->pfnNextGetInstanceProcAddr))
            *link = *link->pNext;
    }
    loader->u.pLayerInfo = ours->pNext;
    return ours;
}

/* The caller frees the list of extensions, which stays empty if it cannot be had. */
static struct gpu_access access_to(const struct instance *instance, VkPhysicalDevice physical)
{
    struct gpu_access access = {
        .physical = physical,
        .GetProperties = instance->next.GetPhysicalDeviceProperties,
        .GetMemoryProperties = instance->next.GetPhysicalDeviceMemoryProperties,
        .GetProperties2 = instance->next.GetPhysicalDeviceProperties2,
        .GetMemoryProperties2 = instance->next.GetPhysicalDeviceMemoryProperties2,
    };
    uint32_t count = 0;
    VkExtensionProperties *extensions = NULL;
    if (instance->recorded &&
        instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &count, NULL) >= 0 &&
        (extensions = calloc(count + 1, sizeof *extensions)) &&
        instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &count, extensions) >= 0)
        access.extension_count = count;
    access.extensions = extensions;
    return access;
}

/* An identity without its ordinal. */
static struct gpu_identity model_of(const struct instance *instance, VkPhysicalDevice physical)
{
    VkPhysicalDeviceProperties properties;
    instance->next.GetPhysicalDeviceProperties(physical, &properties);
    struct gpu_identity model = {properties.vendorID, properties.deviceID,
                                 properties.driverVersion};
    memcpy(model.name, properties.deviceName, strnlen(properties.deviceName, sizeof model.name));
    return model;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_EnumeratePhysicalDevices(VkInstance handle, uint32_t *count,
                                                             VkPhysicalDevice *all)
{
    struct instance *instance = instance_from(handle);
    const VkResult result = instance->next.EnumeratePhysicalDevices(handle, count, all);
    for (uint32_t i = 0; result >= 0 && all && i < *count && i < MAX_PHYSICAL_DEVICES; i++)
        instance->enumerated[i] = all[i];
    return result;
}

/* Lists the GPUs, at least as far as `physical`. The program's own list is used if it has that one,
 * because loader 1.3.204 frees the program's handles when it is asked again. */
static uint32_t list_gpus(const struct instance *instance, VkPhysicalDevice physical,
                          VkPhysicalDevice all[MAX_PHYSICAL_DEVICES])
{
    uint32_t count = 0;
    while (count < MAX_PHYSICAL_DEVICES) {
        all[count] = instance->enumerated[count];
        if (all[count++] == physical)
            return count;
    }
    return instance->next.EnumeratePhysicalDevices(instance->handle, &count, all) < 0 ? 0 : count;
}

static struct gpu_identity identity_of(const struct instance *instance, VkPhysicalDevice physical)
{
    VkPhysicalDevice all[MAX_PHYSICAL_DEVICES];
    const uint32_t count = list_gpus(instance, physical, all);
    const struct gpu_identity model = model_of(instance, physical);
    struct gpu_identity identity = model;
    for (uint32_t i = 0; i < count && all[i] != physical; i++) {
        const struct gpu_identity earlier = model_of(instance, all[i]);
        identity.ordinal += !memcmp(&earlier, &model, sizeof model);
    }
    return identity;
}

static void load_functions(struct device *device)
{
#define LOAD(name, type) \
    device->below.name = (type)device->GetDeviceProcAddr(device->handle, "vk" #name);
    USE_HOOKS(LOAD)
#undef LOAD
#define LOAD(name, type) device->next.name = (type)use_lookup(device, "vk" #name);
    DEVICE_HOOKS(LOAD)
    DEVICE_CALLS(LOAD)
#undef LOAD
    /* These belong to an instance extension, and may be known only to the instance's lookup. */
    const struct instance *instance = device->instance;
#define LOAD(name, type)    \
    if (!device->next.name) \
        device->next.name = (type)instance->GetInstanceProcAddr(instance->handle, "vk" #name);
    KNOWN(LOAD, SetDebugUtilsObjectNameEXT)
    KNOWN(LOAD, QueueInsertDebugUtilsLabelEXT)
#undef LOAD
}

static void note_extensions(struct device *device, const VkDeviceCreateInfo *info)
{
    const struct extension_list enabled = {info->ppEnabledExtensionNames,
                                           info->enabledExtensionCount};
    device->debug_marker = extension_list_has(&enabled, VK_EXT_DEBUG_MARKER_EXTENSION_NAME);
    device->frame_boundaries = extension_list_has(&enabled, "VK_EXT_frame_boundary");
}

static void learn_engines(struct device *device)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    device->instance->next.GetPhysicalDeviceQueueFamilyProperties(device->access.physical, &count,
                                                                  families);
    for (uint32_t i = 0; i < count; i++) {
        const VkQueueFlags flags = families[i].queueFlags;
        device->family_engines[i] = flags & VK_QUEUE_GRAPHICS_BIT  ? TRACE_ENGINE_GRAPHICS
                                    : flags & VK_QUEUE_COMPUTE_BIT ? TRACE_ENGINE_COMPUTE
                                                                   : TRACE_ENGINE_COPY;
    }
}

static void start_recording(struct device *device)
{
    const struct instance *instance = device->instance;
    const struct gpu_identity identity = identity_of(instance, device->access.physical);
    struct recorder *recorder = lifecycle_recorder(&device->access, &identity);
    if (recorder == &recorder_none)
        return;
    const uint32_t id = atomic_fetch_add(&recorder->device_ids, 1) + 1;
    if (id > TRACE_MAX_DEVICE) {
        trace_queue_close(&recorder->queue, TRACE_LOSS_LIMIT);
        return;
    }

    device->recorder = recorder;
    device->id = id;
    learn_engines(device);
    const bool first_on_gpu = atomic_fetch_add(&recorder->live_devices, 1) == 0;
    const struct trace_create_device event = {instance->api_version, device->real_addresses,
                                              instance->translators};
    recorder_append(recorder, TRACE_EVENT_CREATE_DEVICE, id, &event, instance->application,
                    strlen(instance->application));
    sampler_add(device, first_on_gpu);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateDevice(VkPhysicalDevice physical,
                                                 const VkDeviceCreateInfo *info,
                                                 const VkAllocationCallbacks *allocator,
                                                 VkDevice *handle)
{
    struct instance *instance = instance_from(physical);
    const VkLayerDeviceLink *link = take_link(info);
    if (!instance || !link)
        return VK_ERROR_INITIALIZATION_FAILED;
    const PFN_vkGetDeviceProcAddr lookup = link->pfnNextGetDeviceProcAddr;
    const PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)link->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");

    const struct gpu_access access = access_to(instance, physical);
    struct address_setup setup;
    addresses_prepare_device(&setup, instance, &access, info);
    const bool watches_pages = instance->recorded && process_settings()->touch &&
                               touch_prepare_device(instance, &access, &setup.extensions);
    setup.info.ppEnabledExtensionNames = setup.extensions.names;
    setup.info.enabledExtensionCount = setup.extensions.count;
    VkResult result = create(physical, &setup.info, allocator, handle);

    const struct guest guest = guest_enter();
    struct device *device = result == VK_SUCCESS ? device_add(*handle) : NULL;
    if (device) {
        device->recorder = &recorder_none;
        device->real_addresses = setup.enabled;
        device->GetDeviceProcAddr = lookup;
        device->handle = *handle;
        device->instance = instance;
        device->access = access;
        note_extensions(device, info);
        pthread_mutex_init(&device->pending_lock, NULL);
        if (instance->recorded)
            start_recording(device);
        if (device->recorder->use)
            use_start(device, info);
        load_functions(device);
        if (watches_pages && device->recorder != &recorder_none)
            touch_start(device);
        if (process_settings()->touch && device->recorder != &recorder_none && !device->touch)
            log_message(LOG_LEVEL_WARNING,
                        "this device's pages cannot be watched, so its touches are unknown");
        device->access.extensions = NULL;
        device->access.extension_count = 0;
    }
    addresses_finish_device(&setup, device);
    free((void *)access.extensions);
    guest_leave(guest);

    if (!device && result == VK_SUCCESS) {
        ((PFN_vkDestroyDevice)lookup(*handle, "vkDestroyDevice"))(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return result;
}

static void stop_recording(struct device *device)
{
    struct recorder *recorder = device->recorder;
    const struct guest guest = guest_enter();
    sampler_remove(device);
    use_stop(device);
    if (device->touch)
        touch_stop(device);
    addresses_release_device(device);
    RECORD(device, DESTROY_DEVICE, destroy_device, device->id);

    uint64_t never = 0;
    if (atomic_fetch_sub(&recorder->live_devices, 1) == 1)
        atomic_compare_exchange_strong(&recorder->last_device_went_ns, &never,
                                       clock_ns(CLOCK_MONOTONIC));
    guest_leave(guest);
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyDevice(VkDevice handle,
                                              const VkAllocationCallbacks *allocator)
{
    struct device *device = handle ? device_from(handle) : NULL;
    if (!device)
        return;
    const PFN_vkDestroyDevice destroy = device->next.DestroyDevice;
    batches_release_device(device);
    stop_recording(device);
    dispatch_remove(&device->entry);

    struct address_scope scope;
    addresses_enter(&scope, NULL, VK_OBJECT_TYPE_DEVICE);
    destroy(handle, allocator);
    addresses_leave(&scope);
}
