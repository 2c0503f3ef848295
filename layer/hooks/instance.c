/* Instances. */
#include <stdlib.h>
#include <vulkan/vk_layer.h>

#include "base/text/utf8.h"
#include "layer/gpu/node.h"
#include "layer/hooks/addresses.h"
#include "layer/loader/chain.h"
#include "layer/process/guest.h"
#include "layer/writer/lifecycle.h"
#include "layer/writer/sampler.h"
#include "settings/program.h"

/* Takes our link off the loader's chain, and returns the way down; `end` gets the last link's. If
 * the layer has been enabled twice, the lower copy is cut out, so that each call is recorded
 * once. */
static PFN_vkGetInstanceProcAddr take_link(const VkInstanceCreateInfo *info, struct chain_end *end)
{
    VkLayerInstanceCreateInfo *loader = (void *)info;
    do
        loader = (void *)chain_find(loader->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (loader && loader->function != VK_LAYER_LINK_INFO);
    if (!loader || !loader->u.pLayerInfo)
        return NULL;

    VkLayerInstanceLink *ours = loader->u.pLayerInfo;
    for (VkLayerInstanceLink *link = ours; link; link = link->pNext) {
        while (link->pNext && is_our_layer(link->pfnNextGetInstanceProcAddr))
            *link = *link->pNext;
        end->lookup = link->pfnNextGetInstanceProcAddr;
    }
    loader->u.pLayerInfo = ours->pNext;
    return ours->pfnNextGetInstanceProcAddr;
}

static uint64_t translators_named(const char *engine)
{
#define X(constant, name) | (uint64_t)!strcmp(engine, name) << TRACE_TRANSLATOR_##constant
    return 0 TRACE_TRANSLATORS(X);
#undef X
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateInstance(const VkInstanceCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkInstance *handle)
{
    struct chain_end chain_end = {*handle}; /* On entry, that holds the loader's handle. */
    const PFN_vkGetInstanceProcAddr lookup = take_link(info, &chain_end);
    const PFN_vkCreateInstance create =
        lookup ? (PFN_vkCreateInstance)lookup(VK_NULL_HANDLE, "vkCreateInstance") : NULL;
    if (!create)
        return VK_ERROR_INITIALIZATION_FAILED;

    const VkApplicationInfo *application = info->pApplicationInfo;
    const uint32_t version =
        application && application->apiVersion ? application->apiVersion : VK_API_VERSION_1_0;
    bool real_addresses;
    const bool recorded = lifecycle_configure(info->pNext, &real_addresses);

    /* The loader provides both, whatever the drivers do, and then hands their commands to the
     * program too; so debug utils stay off where there is no GPU to report addresses. For a Vulkan
     * 1.0 program, the core vkGetPhysicalDeviceProperties2 would leave chained structures empty. */
    const struct guest guest = guest_enter();
    const bool has_hardware = real_addresses && gpu_node_any_exists();
    guest_leave(guest);
    struct extension_list extensions = {info->ppEnabledExtensionNames, info->enabledExtensionCount};
    if (recorded && version < VK_API_VERSION_1_1)
        extension_list_add(&extensions, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
    if (has_hardware)
        extension_list_add(&extensions, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    const bool has_properties2 =
        version >= VK_API_VERSION_1_1 ||
        extension_list_has(&extensions, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
    real_addresses &= extension_list_has(&extensions, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);

    VkInstanceCreateInfo extended = *info;
    extended.ppEnabledExtensionNames = extensions.names;
    extended.enabledExtensionCount = extensions.count;
    const VkResult result = create(&extended, allocator, handle);
    free(extensions.owned);
    if (result != VK_SUCCESS)
        return result;

    struct instance *instance = instance_add(*handle);
    if (!instance) {
        ((PFN_vkDestroyInstance)lookup(*handle, "vkDestroyInstance"))(*handle, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    instance->handle = *handle;
    instance->GetInstanceProcAddr = lookup;
    instance->api_version = version;
    instance->recorded = recorded;
    instance->real_addresses = real_addresses;
    const char *name = application ? application->pApplicationName : NULL;
    if (name)
        text_clean(instance->application, sizeof instance->application,
                   program_arguments_are_in(name) ? program_name().text : name, SIZE_MAX);
    if (application && application->pEngineName)
        instance->translators = translators_named(application->pEngineName);

#define LOAD(name, type) instance->next.name = (type)lookup(*handle, "vk" #name);
    INSTANCE_CALLS(LOAD)
    INSTANCE_HOOKS(LOAD)
#undef LOAD
    addresses_start_instance(instance, chain_end);
    if (version < VK_API_VERSION_1_1) {
#define USE_KHR(name) instance->next.name = has_properties2 ? instance->next.name##KHR : NULL
        USE_KHR(GetPhysicalDeviceProperties2);
        USE_KHR(GetPhysicalDeviceMemoryProperties2);
#undef USE_KHR
    }
    return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyInstance(VkInstance handle,
                                                const VkAllocationCallbacks *allocator)
{
    struct instance *instance = handle ? instance_from(handle) : NULL;
    if (!instance)
        return;
    const PFN_vkDestroyInstance destroy = instance->next.DestroyInstance;
    sampler_remove_instance(instance);
    addresses_release_instance(instance);
    dispatch_remove(&instance->entry);
    destroy(handle, allocator);
}
