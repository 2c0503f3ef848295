#include "layer/hooks/tool.h"

#include <string.h>

#include "layer/loader/dispatch.h"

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

PFN_vkVoidFunction idle_marker_command(const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } commands[] = {
        {"vkDebugMarkerSetObjectNameEXT", (PFN_vkVoidFunction)ignore_label},
        {"vkDebugMarkerSetObjectTagEXT", (PFN_vkVoidFunction)ignore_label},
        {"vkCmdDebugMarkerBeginEXT", (PFN_vkVoidFunction)ignore_marker},
        {"vkCmdDebugMarkerInsertEXT", (PFN_vkVoidFunction)ignore_marker},
        {"vkCmdDebugMarkerEndEXT", (PFN_vkVoidFunction)ignore_marker_end},
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (!strcmp(name, commands[i].name))
            return commands[i].function;
    }
    return NULL;
}

static void describe_tool(VkPhysicalDeviceToolProperties *tool)
{
    *tool = (VkPhysicalDeviceToolProperties){
        .sType = tool->sType,
        .pNext = tool->pNext,
        .name = "vkrmv",
        .version = VKRMV_VERSION,
        .purposes = VK_TOOL_PURPOSE_PROFILING_BIT | VK_TOOL_PURPOSE_TRACING_BIT |
                    VK_TOOL_PURPOSE_DEBUG_MARKERS_BIT_EXT,
        .description = "GPU memory capture for Radeon Memory Visualizer",
        .layer = "VK_LAYER_VKRMV_capture",
    };
}

/* Ours comes first, and the tools below share the room that is left. In a program that is not being
 * recorded, the layer is no tool. */
static VkResult list_tools(const struct instance *instance,
                           PFN_vkGetPhysicalDeviceToolProperties next, VkPhysicalDevice physical,
                           uint32_t *count, VkPhysicalDeviceToolProperties *tools)
{
    if (!instance->recorded)
        return next(physical, count, tools);
    if (tools && !*count)
        return VK_INCOMPLETE;

    uint32_t below = tools ? *count - 1 : 0;
    const VkResult result = next(physical, &below, tools ? tools + 1 : NULL);
    if (result < VK_SUCCESS)
        return result;
    if (tools)
        describe_tool(tools);
    *count = below + 1;
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_GetPhysicalDeviceToolProperties(
    VkPhysicalDevice physical, uint32_t *count, VkPhysicalDeviceToolProperties *tools)
{
    const struct instance *instance = instance_from(physical);
    return list_tools(instance, instance->next.GetPhysicalDeviceToolProperties, physical, count,
                      tools);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_GetPhysicalDeviceToolPropertiesEXT(
    VkPhysicalDevice physical, uint32_t *count, VkPhysicalDeviceToolProperties *tools)
{
    const struct instance *instance = instance_from(physical);
    return list_tools(instance, instance->next.GetPhysicalDeviceToolPropertiesEXT, physical, count,
                      tools);
}
