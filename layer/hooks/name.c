/* Object names. */
#include "layer/hooks/record.h"

static const struct {
    uint32_t type; /* VkObjectType */
    enum trace_kind kind;
} kinds[] = {
    {VK_OBJECT_TYPE_BUFFER, TRACE_KIND_BUFFER},
    {VK_OBJECT_TYPE_IMAGE, TRACE_KIND_IMAGE},
    {VK_OBJECT_TYPE_DEVICE_MEMORY, TRACE_KIND_ALLOCATION},
};

static void record_name(const struct device *device, uint32_t type, uint64_t handle,
                        const char *name)
{
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (kinds[i].type == type) {
            recorder_append(device->recorder, TRACE_EVENT_NAME, device->id,
                            &(struct trace_name){handle, kinds[i].kind}, name,
                            name ? strnlen(name, TRACE_MAX_TAIL + 1) : 0);
            return;
        }
    }
}

VKAPI_ATTR VkResult VKAPI_CALL
hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.SetDebugUtilsObjectNameEXT(handle, info);
    if (result == VK_SUCCESS)
        record_name(device, info->objectType, info->objectHandle, info->pObjectName);
    return result;
}
