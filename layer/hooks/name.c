/* Object names. */
#include "base/containers/array.h"
#include "layer/hooks/object.h"

static const struct kind_row {
    uint32_t type, marker_type;
    enum trace_kind kind;
} kinds[] = {
#define X(kind, type, marker_type) \
    {type, VK_DEBUG_REPORT_OBJECT_TYPE_##marker_type##_EXT, TRACE_KIND_##kind},
    OBJECT_TYPES(X)
#undef X
};
#define KINDS_END (kinds + LENGTH(kinds))

static void record_name(const struct device *device, const struct kind_row *row, uint64_t handle,
                        const char *name)
{
    if (row != KINDS_END)
        recorder_append(device->recorder, TRACE_EVENT_NAME, device->id,
                        &(struct trace_name){handle, row->kind}, name,
                        name ? strnlen(name, TRACE_MAX_TAIL + 1) : 0);
}

VKAPI_ATTR VkResult VKAPI_CALL
hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.SetDebugUtilsObjectNameEXT(handle, info);
    const struct kind_row *row = kinds;
    while (row != KINDS_END && row->type != info->objectType)
        row++;
    if (result == VK_SUCCESS)
        record_name(device, row, info->objectHandle, info->pObjectName);
    RECORD_IF_FAILED(device, result, .action = TRACE_ACTION_OTHER);
    return result;
}

/* The layer offers this extension itself, so there may be nothing below. */
VKAPI_ATTR VkResult VKAPI_CALL
hook_DebugMarkerSetObjectNameEXT(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.DebugMarkerSetObjectNameEXT
                                ? device->next.DebugMarkerSetObjectNameEXT(handle, info)
                                : VK_SUCCESS;
    const struct kind_row *row = kinds;
    while (row != KINDS_END && row->marker_type != info->objectType)
        row++;
    if (result == VK_SUCCESS && info->objectType != VK_DEBUG_REPORT_OBJECT_TYPE_UNKNOWN_EXT)
        record_name(device, row, info->object, info->pObjectName);
    RECORD_IF_FAILED(device, result, .action = TRACE_ACTION_OTHER);
    return result;
}
