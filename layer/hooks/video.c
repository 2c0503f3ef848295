/* Video sessions. */
#include "base/containers/arithmetic.h"
#include "layer/hooks/object.h"

#define MAX_BIND_INDICES 64

static uint64_t size_of_session(const struct device *device, VkVideoSessionKHR session)
{
    const PFN_vkGetVideoSessionMemoryRequirementsKHR query =
        device->next.GetVideoSessionMemoryRequirementsKHR;
    VkVideoSessionMemoryRequirementsKHR parts[MAX_BIND_INDICES];
    uint32_t count = 0;
    if (query(device->handle, session, &count, NULL) < VK_SUCCESS)
        return 0;
    count = smaller(count, MAX_BIND_INDICES);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = (VkVideoSessionMemoryRequirementsKHR){
            VK_STRUCTURE_TYPE_VIDEO_SESSION_MEMORY_REQUIREMENTS_KHR};
    if (query(device->handle, session, &count, parts) < VK_SUCCESS)
        return 0;

    uint64_t size = 0;
    for (uint32_t i = 0; i < count; i++)
        size += parts[i].memoryRequirements.size;
    return size;
}

static void record_session(const struct device *device, const VkVideoSessionCreateInfoKHR *info,
                           struct trace_create_object *event)
{
    event->size = size_of_session(device, (VkVideoSessionKHR)event->handle);
    event->create_flags = info->flags;
    event->subtype = info->pVideoProfile->videoCodecOperation;
    event->count = info->maxDpbSlots;
    event->format = info->pictureFormat;
    event->width = info->maxCodedExtent.width;
    event->height = info->maxCodedExtent.height;
    RECORD_OBJECT(device, event);
}

VKAPI_ATTR VkResult VKAPI_CALL
hook_BindVideoSessionMemoryKHR(VkDevice handle, VkVideoSessionKHR session, uint32_t count,
                               const VkBindVideoSessionMemoryInfoKHR *binds)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.BindVideoSessionMemoryKHR(handle, session, count, binds);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        record_bind_part(device, TRACE_KIND_VIDEO_SESSION, HANDLE(session),
                         binds[i].memoryBindIndex, binds[i].memory, binds[i].memoryOffset,
                         binds[i].memorySize);
    RECORD_IF_FAILED(device, result, BINDING(VIDEO_SESSION, HANDLE(session)));
    return result;
}

CREATE_HOOK(CreateVideoSessionKHR, VkVideoSessionCreateInfoKHR, VkVideoSessionKHR, VIDEO_SESSION,
            record_session)
DESTROY_HOOK(DestroyVideoSessionKHR, VkVideoSessionKHR, VIDEO_SESSION)
CREATE_HOOK(CreateVideoSessionParametersKHR, VkVideoSessionParametersCreateInfoKHR,
            VkVideoSessionParametersKHR, VIDEO_PARAMETERS, record_plain)
DESTROY_HOOK(DestroyVideoSessionParametersKHR, VkVideoSessionParametersKHR, VIDEO_PARAMETERS)
