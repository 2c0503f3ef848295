/* Queues and swapchains. All work is done the moment it is submitted. */
#include "tests/shims/mock/driver.h"

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    *queue = (VkQueue)(&((struct device *)device)->queue);
}

static void get_queue_2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    look_for_probe(info);
    get_queue(device, 0, 0, queue);
}

static VkResult submit(VkQueue queue, uint32_t count, const void *batches, uint64_t fence)
{
    look_for_probe(count ? batches : NULL);
    return forced_result(((struct queue *)queue)->device);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    look_for_probe(info);
    return ((struct queue *)queue)->device->present_result;
}

static VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, uint64_t *handle)
{
    struct object *swapchain = object_create(device, KIND_STATEFUL);

    look_for_probe(info);
    for (int i = 0; i < MOCK_SWAPCHAIN_IMAGES; i++) {
        struct object *image = object_create(device, KIND_IMAGE);

        image->size = (VkDeviceSize)info->imageExtent.width * info->imageExtent.height * 4;
        swapchain->images[i] = image->handle;
    }
    *handle = swapchain->handle;
    return VK_SUCCESS;
}

static VkResult create_swapchains(VkDevice device, uint32_t count,
                                  const VkSwapchainCreateInfoKHR *infos,
                                  const VkAllocationCallbacks *allocator, uint64_t *handles)
{
    for (uint32_t i = 0; i < count; i++)
        create_swapchain(device, &infos[i], allocator, &handles[i]);
    return VK_SUCCESS;
}

static void destroy_swapchain(VkDevice device, uint64_t handle,
                              const VkAllocationCallbacks *allocator)
{
    for (int i = 0; handle && i < MOCK_SWAPCHAIN_IMAGES; i++)
        object_destroy(device, KIND_IMAGE, object_find(device, KIND_STATEFUL, handle)->images[i]);
    object_destroy(device, KIND_STATEFUL, handle);
}

static VkResult get_images(VkDevice device, uint64_t handle, uint32_t *count, uint64_t *images)
{
    VkResult result = fit_count(count, MOCK_SWAPCHAIN_IMAGES, images);

    for (uint32_t i = 0; images && i < *count; i++)
        images[i] = object_find(device, KIND_STATEFUL, handle)->images[i];
    return result;
}

static VkResult acquire(VkDevice device, uint64_t swapchain, uint64_t timeout, uint64_t semaphore,
                        uint64_t fence, uint32_t *index)
{
    *index = 0;
    return VK_SUCCESS;
}

const struct command queue_commands[] = {
    COMMAND(GetDeviceQueue, get_queue, NULL),
    COMMAND(GetDeviceQueue2, get_queue_2, "1.1"),
    COMMAND(QueueSubmit, submit, NULL),
    PROMOTED(QueueSubmit2, submit, "1.3", "VK_KHR_synchronization2"),
    COMMAND(QueueBindSparse, submit, NULL),
    COMMAND(QueueWaitIdle, succeed, NULL),
    COMMAND(QueueDoTheUnheardOfMOCK, succeed, NULL), /* As if from a later Vulkan. */
    COMMAND(DeviceWaitIdle, succeed, NULL),
    COMMAND(WaitForFences, succeed, NULL),
    COMMAND(ResetFences, succeed, NULL),
    COMMAND(CreateSwapchainKHR, create_swapchain, "VK_KHR_swapchain"),
    COMMAND(CreateSharedSwapchainsKHR, create_swapchains, "VK_KHR_display_swapchain"),
    COMMAND(DestroySwapchainKHR, destroy_swapchain, "VK_KHR_swapchain"),
    COMMAND(GetSwapchainImagesKHR, get_images, "VK_KHR_swapchain"),
    COMMAND(AcquireNextImageKHR, acquire, "VK_KHR_swapchain"),
    COMMAND(QueuePresentKHR, present, "VK_KHR_swapchain"),
    {0},
};
