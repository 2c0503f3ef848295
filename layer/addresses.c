#include "layer/addresses.h"

#include <stdlib.h>

#include "layer/hooks/record.h"

#define EXTENSION VK_EXT_DEVICE_ADDRESS_BINDING_REPORT_EXTENSION_NAME

static struct trace_create_memory driver_memory(VkObjectType purpose, uint64_t address,
                                                uint64_t size)
{
    return (struct trace_create_memory){
        .handle = address,
        .size = size,
        .address = address,
        .kind = TRACE_KIND_DRIVER_MEMORY,
        .heap = TRACE_HEAP_INVISIBLE,
        .purpose = purpose,
    };
}

static VKAPI_ATTR VkBool32 VKAPI_CALL on_report(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                VkDebugUtilsMessageTypeFlagsEXT types,
                                                const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                void *user)
{
    const VkDeviceAddressBindingCallbackDataEXT *report =
        chain_find(data->pNext, VK_STRUCTURE_TYPE_DEVICE_ADDRESS_BINDING_CALLBACK_DATA_EXT);
    if (!report || !data->objectCount)
        return VK_FALSE;
    const VkObjectType type = data->pObjects[0].objectType;
    const bool bind = report->bindingType == VK_DEVICE_ADDRESS_BINDING_TYPE_BIND_EXT;
    struct address_scope *scope = this_thread.address_scope;
    const bool own = scope && scope->type == type;
    if (own && bind && !scope->size) {
        scope->address = report->baseAddress;
        scope->size = report->size;
    }
    if (type == VK_OBJECT_TYPE_BUFFER || type == VK_OBJECT_TYPE_IMAGE ||
        (own && type == VK_OBJECT_TYPE_DEVICE_MEMORY))
        return VK_FALSE;

    const struct trace_create_memory memory =
        driver_memory(type, report->baseAddress, report->size);
    struct device *device =
        scope ? scope->device : atomic_load(&((struct instance *)user)->reporting_device);
    if (device && bind)
        record(device, TRACE_EVENT_CREATE_MEMORY, &memory, sizeof memory);
    else if (device)
        record_destroy(device, TRACE_KIND_DRIVER_MEMORY, memory.handle);
    else if (scope && scope->setup && bind && scope->setup->early_count < MAX_EARLY_RANGES)
        scope->setup->early[scope->setup->early_count++] = memory;
    return VK_FALSE;
}

static bool listen(struct instance *instance)
{
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_DEVICE_ADDRESS_BINDING_BIT_EXT,
        .pfnUserCallback = on_report,
        .pUserData = instance,
    };
    VkDebugUtilsMessengerEXT messenger;
    uint64_t none = 0;
    if (atomic_load(&instance->messenger))
        return true;
    if (!instance->next.CreateDebugUtilsMessengerEXT ||
        instance->next.CreateDebugUtilsMessengerEXT(instance->handle, &info, NULL, &messenger))
        return false;
    if (!atomic_compare_exchange_strong(&instance->messenger, &none, HANDLE(messenger)))
        instance->next.DestroyDebugUtilsMessengerEXT(instance->handle, messenger, NULL);
    return true;
}

void addresses_prepare_device(struct address_setup *setup, struct instance *instance,
                              const struct gpu_access *access, const VkDeviceCreateInfo *info)
{
    *setup = (struct address_setup){
        .info = *info,
        .extensions = {info->ppEnabledExtensionNames, info->enabledExtensionCount},
        .feature = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ADDRESS_BINDING_REPORT_FEATURES_EXT,
                    (void *)info->pNext, VK_TRUE},
    };
    addresses_enter(&setup->scope, NULL, VK_OBJECT_TYPE_DEVICE);
    setup->scope.setup = setup;

    const VkPhysicalDeviceAddressBindingReportFeaturesEXT *chained =
        chain_find(info->pNext, setup->feature.sType);
    if (!instance->real_addresses || !gpu_has_extension(access, EXTENSION) ||
        (chained && !chained->reportAddressBinding) || !listen(instance))
        return;
    extension_list_add(&setup->extensions, EXTENSION);
    if (!(setup->enabled = extension_list_has(&setup->extensions, EXTENSION)))
        return;
    setup->info.ppEnabledExtensionNames = setup->extensions.names;
    setup->info.enabledExtensionCount = setup->extensions.count;
    if (!chained)
        setup->info.pNext = &setup->feature;
}

void addresses_finish_device(struct address_setup *setup, struct device *device)
{
    addresses_leave(&setup->scope);
    free(setup->extensions.owned);
    if (!device || !setup->enabled)
        return;
    for (unsigned i = 0; i < setup->early_count; i++)
        record(device, TRACE_EVENT_CREATE_MEMORY, &setup->early[i], sizeof setup->early[i]);
    atomic_store(&device->instance->reporting_device, device);
}

void addresses_release_device(struct device *device)
{
    atomic_compare_exchange_strong(&device->instance->reporting_device, &(struct device *){device},
                                   NULL);
}

void addresses_release_instance(struct instance *instance)
{
    const uint64_t messenger = atomic_load(&instance->messenger);
    if (messenger)
        instance->next.DestroyDebugUtilsMessengerEXT(instance->handle,
                                                     (VkDebugUtilsMessengerEXT)messenger, NULL);
}
