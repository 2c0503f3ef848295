/* Arm's tensors, and the sessions in which data graphs run. */
#include "layer/hooks/object.h"

#define MAX_BIND_POINTS 16

static void record_tensor(const struct device *device, const void *info,
                          struct trace_create_object *event)
{
    const struct compat_tensor_info query = {COMPAT_TENSOR_MEMORY_REQUIREMENTS_INFO, NULL,
                                             event->handle};
    VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    device->next.GetTensorMemoryRequirementsARM(device->handle, &query, &needs);
    event->size = needs.memoryRequirements.size;
    RECORD_OBJECT(device, event);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_BindTensorMemoryARM(
    VkDevice handle, uint32_t count, const struct compat_bind_tensor_memory_info *binds)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.BindTensorMemoryARM(handle, count, binds);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        record_bind(device, TRACE_KIND_TENSOR, binds[i].tensor, binds[i].memory,
                    binds[i].memoryOffset);
    RECORD_IF_FAILED(device, result, BINDING(TENSOR, binds->tensor));
    return result;
}

static uint64_t size_of_part(const struct device *device, uint64_t session, uint32_t point,
                             uint32_t index)
{
    const struct compat_graph_session_memory_requirements_info query = {
        COMPAT_GRAPH_SESSION_MEMORY_REQUIREMENTS_INFO, NULL, session, point, index};
    VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    device->next.GetDataGraphPipelineSessionMemoryRequirementsARM(device->handle, &query, &needs);
    return needs.memoryRequirements.size;
}

static void record_session(const struct device *device, const void *info,
                           struct trace_create_object *event)
{
    const struct compat_graph_session_bind_points_info query = {
        COMPAT_GRAPH_SESSION_BIND_POINTS_INFO, NULL, event->handle};
    struct compat_graph_session_bind_point points[MAX_BIND_POINTS];
    uint32_t count = MAX_BIND_POINTS;
    for (uint32_t i = 0; i < count; i++)
        points[i] = (struct compat_graph_session_bind_point){COMPAT_GRAPH_SESSION_BIND_POINT};
    if (device->next.GetDataGraphPipelineSessionBindPointRequirementsARM(
            device->handle, &query, &count, points) < VK_SUCCESS)
        count = 0;

    for (uint32_t i = 0; i < count; i++) {
        if (points[i].bindPointType != COMPAT_BIND_POINT_TYPE_MEMORY)
            continue;
        for (uint32_t index = 0; index < points[i].numObjects; index++)
            event->size += size_of_part(device, event->handle, points[i].bindPoint, index);
    }
    RECORD_OBJECT(device, event);
}

/* A part has 16 bits. A prime keeps the few bind points apart, those of extensions included. */
static uint32_t part_of(const struct compat_bind_graph_session_memory_info *bind)
{
    return bind->bindPoint % 251 << 8 | (bind->objectIndex & 0xff);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_BindDataGraphPipelineSessionMemoryARM(
    VkDevice handle, uint32_t count, const struct compat_bind_graph_session_memory_info *binds)
{
    const struct device *device = device_from(handle);
    const VkResult result =
        device->next.BindDataGraphPipelineSessionMemoryARM(handle, count, binds);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
        const struct compat_bind_graph_session_memory_info *bind = &binds[i];
        record_bind_part(device, TRACE_KIND_DATA_GRAPH_SESSION, bind->session, part_of(bind),
                         bind->memory, bind->memoryOffset,
                         size_of_part(device, bind->session, bind->bindPoint, bind->objectIndex));
    }
    RECORD_IF_FAILED(device, result, BINDING(DATA_GRAPH_SESSION, binds->session));
    return result;
}

CREATE_HOOK(CreateTensorARM, void, uint64_t, TENSOR, record_tensor)
DESTROY_HOOK(DestroyTensorARM, uint64_t, TENSOR)
CREATE_HOOK(CreateDataGraphPipelineSessionARM, void, uint64_t, DATA_GRAPH_SESSION, record_session)
DESTROY_HOOK(DestroyDataGraphPipelineSessionARM, uint64_t, DATA_GRAPH_SESSION)
