/* The layer's one exported function, and the lookup of commands by name. A command exists with the
 * layer exactly when it exists below, those of the layer's own extensions aside.
 *
 * The commands of instance extensions that the layer switches on for itself are not hidden. The
 * loader notes those extensions and hands out its own entry points without asking any layer, and
 * they would jump to whatever null pointer we had given it. */
#include <vulkan/vk_layer.h>

#include "layer/loader/dispatch.h"
#include "layer/process/process.h"
#include "layer/use/use.h"

#define LOADER_INTERFACE_VERSION 2

struct hook {
    const char *name;
    PFN_vkVoidFunction function;
};

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL hook_GetDeviceProcAddr(VkDevice, const char *);
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL hook_GetInstanceProcAddr(VkInstance, const char *);

#define ROW(name, type) {"vk" #name, (PFN_vkVoidFunction)hook_##name},
static const struct hook global_hooks[] = {ROW(CreateInstance, ) ROW(GetInstanceProcAddr, ){0}};
static const struct hook instance_hooks[] = {INSTANCE_HOOKS(ROW){0}};
static const struct hook life_hooks[] = {ROW(GetDeviceProcAddr, ) DEVICE_LIFE_HOOKS(ROW){0}};
static const struct hook record_hooks[] = {DEVICE_RECORD_HOOKS(ROW){0}};

static VKAPI_ATTR VkResult VKAPI_CALL ignore_label(VkDevice device, const void *info)
{
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL ignore_marker(VkCommandBuffer commands,
                                                const VkDebugMarkerMarkerInfoEXT *info)
{
}

static VKAPI_ATTR void VKAPI_CALL ignore_marker_end(VkCommandBuffer commands)
{
}

/* The layer offers VK_EXT_debug_marker whatever the driver does, so that older programs name their
 * objects. These stand in where there is nothing below. */
static const struct hook marker_stubs[] = {
    {"vkDebugMarkerSetObjectNameEXT", (PFN_vkVoidFunction)ignore_label},
    {"vkDebugMarkerSetObjectTagEXT", (PFN_vkVoidFunction)ignore_label},
    {"vkCmdDebugMarkerBeginEXT", (PFN_vkVoidFunction)ignore_marker},
    {"vkCmdDebugMarkerInsertEXT", (PFN_vkVoidFunction)ignore_marker},
    {"vkCmdDebugMarkerEndEXT", (PFN_vkVoidFunction)ignore_marker_end},
    {0},
};

static PFN_vkVoidFunction find(const struct hook *hook, const char *name)
{
    while (hook->name && strcmp(hook->name, name) != 0)
        hook++;
    return hook->function;
}

static PFN_vkVoidFunction device_hook(const char *name, bool recorded)
{
    const PFN_vkVoidFunction hook = find(life_hooks, name);
    return hook || !recorded ? hook : find(record_hooks, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL hook_GetDeviceProcAddr(VkDevice handle,
                                                                       const char *name)
{
    const struct device *device = handle ? device_from(handle) : NULL;
    if (!device)
        return NULL;
    PFN_vkVoidFunction next = use_lookup(device, name);
    if (next && device->use)
        use_note_lookup(device, name);
    if (!next && device->debug_marker)
        next = find(marker_stubs, name);
    const PFN_vkVoidFunction hook = device_hook(name, device->recorder != &recorder_none);
    return next && hook ? hook : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL hook_GetInstanceProcAddr(VkInstance handle,
                                                                         const char *name)
{
    PFN_vkVoidFunction hook = find(global_hooks, name);
    if (hook)
        return hook;
    /* A layer above may ask for vkCreateDevice with no instance. */
    hook = find(instance_hooks, name);
    const struct instance *instance = handle ? instance_from(handle) : NULL;
    if (!instance)
        return hook;

    /* Device commands too: the loader finds the debug-utils ones this way. */
    if (!hook)
        hook = device_hook(name, instance->recorded);
    if (!hook && instance->recorded && (process_settings()->use || process_settings()->touch))
        hook = use_hook(name);
    const PFN_vkVoidFunction next = instance->GetInstanceProcAddr(handle, name);
    return next && hook ? hook : next;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface)
{
    if (!interface || interface->sType != LAYER_NEGOTIATE_INTERFACE_STRUCT ||
        interface->loaderLayerInterfaceVersion < LOADER_INTERFACE_VERSION)
        return VK_ERROR_INITIALIZATION_FAILED;
    interface->loaderLayerInterfaceVersion = LOADER_INTERFACE_VERSION;
    interface->pfnGetInstanceProcAddr = hook_GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = hook_GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
