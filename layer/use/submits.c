/* Submits: the resources that they use, and what they wait for and signal. */
#include "layer/use/hooks.h"

static uint64_t value_at(const uint64_t *values, uint32_t count, uint32_t index)
{
    return values && index < count ? values[index] : 0;
}

static void submit_batch(struct tracker *tracker, const VkSubmitInfo *batch)
{
    static const VkTimelineSemaphoreSubmitInfo no_values;
    const VkTimelineSemaphoreSubmitInfo *values =
        chain_find(batch->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    values = values ? values : &no_values;
    for (uint32_t i = 0; i < batch->waitSemaphoreCount; i++)
        queue_wait_for(tracker, batch->pWaitSemaphores[i],
                       value_at(values->pWaitSemaphoreValues, values->waitSemaphoreValueCount, i));
    for (uint32_t i = 0; i < batch->commandBufferCount; i++)
        list_submit(tracker, batch->pCommandBuffers[i]);
    for (uint32_t i = 0; i < batch->signalSemaphoreCount; i++)
        queue_signal(
            tracker, batch->pSignalSemaphores[i],
            value_at(values->pSignalSemaphoreValues, values->signalSemaphoreValueCount, i));
}

static void submit_batch_2(struct tracker *tracker, const VkSubmitInfo2 *batch)
{
    const VkSemaphoreSubmitInfo *waits = batch->pWaitSemaphoreInfos;
    const VkSemaphoreSubmitInfo *signals = batch->pSignalSemaphoreInfos;
    for (uint32_t i = 0; i < batch->waitSemaphoreInfoCount; i++)
        queue_wait_for(tracker, waits[i].semaphore, waits[i].value);
    for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++)
        list_submit(tracker, batch->pCommandBufferInfos[i].commandBuffer);
    for (uint32_t i = 0; i < batch->signalSemaphoreInfoCount; i++)
        queue_signal(tracker, signals[i].semaphore, signals[i].value);
}

/* Marks first: once the driver has the work, another thread may see it end and free it all. Each
 * batch counts as a submit here, since it may signal before the next has run. */
#define SUBMIT_HOOK(command, Info, submit)                                           \
    VKAPI_ATTR VkResult VKAPI_CALL use_##command(VkQueue queue, uint32_t count,      \
                                                 const Info *batches, VkFence fence) \
    {                                                                                \
        const struct device *device = device_from(queue);                            \
        WITH_TRACKER (tracker, device) {                                             \
            tracker->submits_in_progress++;                                          \
            for (uint32_t i = 0; i < count; i++) {                                   \
                queue_begin_submit(tracker, queue);                                  \
                submit(tracker, &batches[i]);                                        \
            }                                                                        \
            queue_signal_fence(tracker, queue, fence);                               \
        }                                                                            \
        return device->below.command(queue, count, batches, fence);                  \
    }

SUBMIT_HOOK(QueueSubmit, VkSubmitInfo, submit_batch)
SUBMIT_HOOK(QueueSubmit2, VkSubmitInfo2, submit_batch_2)
SUBMIT_HOOK(QueueSubmit2KHR, VkSubmitInfo2, submit_batch_2)
