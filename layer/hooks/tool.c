/* VK_EXT_tooling_info, which the layer offers whatever the driver does, to say that it is there. */
#include "layer/loader/dispatch.h"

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
