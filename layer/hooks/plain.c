/* Views, samplers, fences and the other objects of which only the life is recorded. */
#include "layer/hooks/object.h"

#define PLAIN_HOOKS(X, name, kind, ...)                           \
    CREATE_HOOK(Create##name, void, uint64_t, kind, record_plain) \
    DESTROY_HOOK(Destroy##name, uint64_t, kind)

VKAPI_ATTR VkResult VKAPI_CALL hook_RegisterDisplayEventEXT(VkDevice handle, VkDisplayKHR display,
                                                            const VkDisplayEventInfoEXT *info,
                                                            const VkAllocationCallbacks *allocator,
                                                            VkFence *fence)
{
    const struct device *device = device_from(handle);
    const VkResult result =
        device->next.RegisterDisplayEventEXT(handle, display, info, allocator, fence);
    if (result == VK_SUCCESS)
        record_creation(device, TRACE_KIND_FENCE, HANDLE(*fence));
    RECORD_IF_FAILED(device, result, CREATING(FENCE));
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_AcquirePerformanceConfigurationINTEL(
    VkDevice handle, const VkPerformanceConfigurationAcquireInfoINTEL *info,
    VkPerformanceConfigurationINTEL *configuration)
{
    const struct device *device = device_from(handle);
    const VkResult result =
        device->next.AcquirePerformanceConfigurationINTEL(handle, info, configuration);
    if (result == VK_SUCCESS)
        record_creation(device, TRACE_KIND_PERFORMANCE_CONFIGURATION, HANDLE(*configuration));
    RECORD_IF_FAILED(device, result, CREATING(PERFORMANCE_CONFIGURATION));
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_ReleasePerformanceConfigurationINTEL(
    VkDevice handle, VkPerformanceConfigurationINTEL configuration)
{
    const struct device *device = device_from(handle);
    record_destroy(device, TRACE_KIND_PERFORMANCE_CONFIGURATION, HANDLE(configuration));
    return device->next.ReleasePerformanceConfigurationINTEL(handle, configuration);
}

/* Its handle is a pointer in 32-bit builds too. */
VKAPI_ATTR VkResult VKAPI_CALL hook_CreateExternalComputeQueueNV(
    VkDevice handle, const void *info, const VkAllocationCallbacks *allocator, void **queue)
{
    const struct device *device = device_from(handle);
    const VkResult result =
        device->next.CreateExternalComputeQueueNV(handle, info, allocator, queue);
    if (result == VK_SUCCESS)
        record_creation(device, TRACE_KIND_EXTERNAL_COMPUTE_QUEUE, (uintptr_t)*queue);
    RECORD_IF_FAILED(device, result, CREATING(EXTERNAL_COMPUTE_QUEUE));
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyExternalComputeQueueNV(
    VkDevice handle, void *queue, const VkAllocationCallbacks *allocator)
{
    const struct device *device = device_from(handle);
    record_destroy(device, TRACE_KIND_EXTERNAL_COMPUTE_QUEUE, (uintptr_t)queue);
    device->next.DestroyExternalComputeQueueNV(handle, queue, allocator);
}

PLAIN_OBJECTS(PLAIN_HOOKS, )
PLAIN_ALIASES(PLAIN_HOOKS, )
CREATE_HOOK(CreateRenderPass2, void, uint64_t, RENDER_PASS, record_plain)
CREATE_HOOK(CreateRenderPass2KHR, void, uint64_t, RENDER_PASS, record_plain)
CREATE_HOOK(RegisterDeviceEventEXT, void, uint64_t, FENCE, record_plain)
