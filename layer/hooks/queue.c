/* Queues: submits, presents, sparse binds and labels. */
#include "layer/hooks/record.h"
#include "layer/use/use.h"
#include "layer/writer/triggers.h"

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

static void end_frame(const struct device *device, VkQueue queue, const VkPresentInfoKHR *present)
{
    const uint32_t count = present ? present->swapchainCount : 0;
    if (device->touch)
        touch_after_frame(device);
    RECORD(device, FRAME, frame, (uintptr_t)queue, engine_of(device, queue), count,
           count ? HANDLE(present->pSwapchains[0]) : 0);
    if (device->use)
        use_after_frame(device);
    triggers_end_frame(device->recorder);
}

/* `batches` is an array of any structure that may have a VkFrameBoundaryEXT chained. */
static void read_boundaries(struct device *device, VkQueue queue, uint32_t count,
                            const void *batches, size_t stride)
{
    for (uint32_t i = 0; device->frame_boundaries && i < count; i++) {
        const struct compat_frame_boundary *boundary =
            chain_find((const char *)batches + i * stride, COMPAT_FRAME_BOUNDARY);
        if (boundary && boundary->flags & COMPAT_FRAME_END_BIT) {
            atomic_store(&device->marked_frame_id, boundary->frameID);
            atomic_store(&device->frame_marked, true);
            end_frame(device, queue, NULL);
        }
    }
}

/* A program that marks the end of a frame and then presents that frame has made only one. */
static bool has_ended_already(struct device *device, const VkPresentInfoKHR *info)
{
    if (!device->frame_boundaries || !atomic_exchange(&device->frame_marked, false))
        return false;
    const struct compat_frame_boundary *boundary = chain_find(info, COMPAT_FRAME_BOUNDARY);
    return !boundary || boundary->frameID == atomic_load(&device->marked_frame_id);
}

#define SUBMIT_HOOK(command, Info)                                                             \
    VKAPI_ATTR VkResult VKAPI_CALL hook_##command(VkQueue queue, uint32_t count,               \
                                                  const Info *submits, VkFence fence)          \
    {                                                                                          \
        struct device *device = device_from(queue);                                            \
        if (device->touch)                                                                     \
            touch_before_submit(device);                                                       \
        const VkResult result = device->next.command(queue, count, submits, fence);            \
        if (result == VK_SUCCESS)                                                              \
            RECORD(device, SUBMIT, submit, (uintptr_t)queue, engine_of(device, queue), count); \
        if (device->use)                                                                       \
            use_after_submit(device);                                                          \
        if (result == VK_SUCCESS)                                                              \
            read_boundaries(device, queue, count, submits, sizeof *submits);                   \
        RECORD_IF_FAILED(device, result, .action = TRACE_ACTION_OTHER);                        \
        return result;                                                                         \
    }

static void record_ranges(const struct device *device, enum trace_kind kind, uint64_t handle,
                          uint32_t count, const VkSparseMemoryBind *binds)
{
    for (uint32_t i = 0; i < count; i++)
        RECORD(device, BIND_RANGE, bind_range, .handle = handle, .kind = kind,
               .memory = HANDLE(binds[i].memory), .offset = binds[i].memoryOffset,
               .size = binds[i].size, .resource_offset = binds[i].resourceOffset);
}

static void record_tiles(const struct device *device, const VkSparseImageMemoryBindInfo *list)
{
    for (uint32_t i = 0; i < list->bindCount; i++) {
        const VkSparseImageMemoryBind *bind = &list->pBinds[i];
        RECORD(device, BIND_TILES, bind_tiles, .handle = HANDLE(list->image),
               .memory = HANDLE(bind->memory), .offset = bind->memoryOffset,
               .layer = bind->subresource.arrayLayer, .mip = (uint16_t)bind->subresource.mipLevel,
               .aspect = (uint16_t)bind->subresource.aspectMask, .x = bind->offset.x,
               .y = bind->offset.y, .z = bind->offset.z, .width = bind->extent.width,
               .height = bind->extent.height, .depth = bind->extent.depth);
    }
}

/* They are recorded when they are queued, which may be before they take effect. */
static void record_sparse_binds(const struct device *device, const VkBindSparseInfo *batch)
{
    for (uint32_t i = 0; i < batch->bufferBindCount; i++) {
        const VkSparseBufferMemoryBindInfo *list = &batch->pBufferBinds[i];
        record_ranges(device, TRACE_KIND_BUFFER, HANDLE(list->buffer), list->bindCount,
                      list->pBinds);
    }
    for (uint32_t i = 0; i < batch->imageOpaqueBindCount; i++) {
        const VkSparseImageOpaqueMemoryBindInfo *list = &batch->pImageOpaqueBinds[i];
        record_ranges(device, TRACE_KIND_IMAGE, HANDLE(list->image), list->bindCount, list->pBinds);
    }
    for (uint32_t i = 0; i < batch->imageBindCount; i++)
        record_tiles(device, &batch->pImageBinds[i]);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_QueueBindSparse(VkQueue queue, uint32_t count,
                                                    const VkBindSparseInfo *batches, VkFence fence)
{
    struct device *device = device_from(queue);
    const VkResult result = device->next.QueueBindSparse(queue, count, batches, fence);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
        record_sparse_binds(device, &batches[i]);
        read_boundaries(device, queue, 1, &batches[i], sizeof *batches);
    }
    RECORD_IF_FAILED(device, result, .action = TRACE_ACTION_OTHER);
    return result;
}

/* A present ends the program's frame whatever it returns, out of date or suboptimal included. */
VKAPI_ATTR VkResult VKAPI_CALL hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct device *device = device_from(queue);
    const VkResult result = device->next.QueuePresentKHR(queue, info);
    RECORD_IF_FAILED(device, result, .action = TRACE_ACTION_OTHER);
    if (!has_ended_already(device, info))
        end_frame(device, queue, info);
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_QueueInsertDebugUtilsLabelEXT(VkQueue queue,
                                                              const VkDebugUtilsLabelEXT *label)
{
    const struct device *device = device_from(queue);
    device->next.QueueInsertDebugUtilsLabelEXT(queue, label);
    triggers_read_label(device->recorder, label->pLabelName);
}

SUBMIT_HOOK(QueueSubmit, VkSubmitInfo)
SUBMIT_HOOK(QueueSubmit2, VkSubmitInfo2)
SUBMIT_HOOK(QueueSubmit2KHR, VkSubmitInfo2)
