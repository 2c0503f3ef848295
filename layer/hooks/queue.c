/* Queues: what marks the passing of a program's time. */
#include "layer/hooks/record.h"
#include "layer/triggers.h"

static void learn_queue(struct device *device, VkQueue queue, uint32_t family)
{
    for (size_t i = 0; queue && family < MAX_QUEUE_FAMILIES && i < MAX_QUEUES; i++) {
        VkQueue known = VK_NULL_HANDLE;
        if (atomic_compare_exchange_strong(&device->queues[i].handle, &known, queue) ||
            known == queue) {
            atomic_store(&device->queues[i].engine, device->family_engines[family]);
            return;
        }
    }
}

static enum trace_engine engine_of(const struct device *device, VkQueue queue)
{
    for (size_t i = 0; i < MAX_QUEUES; i++) {
        if (atomic_load_explicit(&device->queues[i].handle, memory_order_relaxed) == queue)
            return atomic_load_explicit(&device->queues[i].engine, memory_order_relaxed);
    }
    return TRACE_ENGINE_GRAPHICS;
}

VKAPI_ATTR void VKAPI_CALL hook_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index,
                                               VkQueue *queue)
{
    struct device *device = device_from(handle);
    device->next.GetDeviceQueue(handle, family, index, queue);
    learn_queue(device, *queue, family);
}

VKAPI_ATTR void VKAPI_CALL hook_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info,
                                                VkQueue *queue)
{
    struct device *device = device_from(handle);
    device->next.GetDeviceQueue2(handle, info, queue);
    learn_queue(device, *queue, info->queueFamilyIndex);
}

static VkResult record_submit(const struct device *device, VkQueue queue, uint32_t count,
                              VkResult result)
{
    if (result == VK_SUCCESS)
        RECORD(device, SUBMIT, submit, (uintptr_t)queue, engine_of(device, queue), count);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_QueueSubmit(VkQueue queue, uint32_t count,
                                                const VkSubmitInfo *submits, VkFence fence)
{
    const struct device *device = device_from(queue);
    return record_submit(device, queue, count,
                         device->next.QueueSubmit(queue, count, submits, fence));
}

VKAPI_ATTR VkResult VKAPI_CALL hook_QueueSubmit2(VkQueue queue, uint32_t count,
                                                 const VkSubmitInfo2 *submits, VkFence fence)
{
    const struct device *device = device_from(queue);
    return record_submit(device, queue, count,
                         device->next.QueueSubmit2(queue, count, submits, fence));
}

VKAPI_ATTR VkResult VKAPI_CALL hook_QueueSubmit2KHR(VkQueue queue, uint32_t count,
                                                    const VkSubmitInfo2 *submits, VkFence fence)
{
    const struct device *device = device_from(queue);
    return record_submit(device, queue, count,
                         device->next.QueueSubmit2KHR(queue, count, submits, fence));
}

/* A present ends the program's frame whatever it returns, out of date or suboptimal included. */
VKAPI_ATTR VkResult VKAPI_CALL hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    const struct device *device = device_from(queue);
    const VkResult result = device->next.QueuePresentKHR(queue, info);
    RECORD(device, FRAME, frame, (uintptr_t)queue, engine_of(device, queue), info->swapchainCount);
    triggers_end_frame(device->recorder);
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_QueueInsertDebugUtilsLabelEXT(VkQueue queue,
                                                              const VkDebugUtilsLabelEXT *label)
{
    const struct device *device = device_from(queue);
    device->next.QueueInsertDebugUtilsLabelEXT(queue, label);
    triggers_read_label(device->recorder, label->pLabelName);
}
