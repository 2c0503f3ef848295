/* Submits, labels and presents. */
#include "tests/programs/support/gpu.h"

void gpu_submit(struct gpu *gpu)
{
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO};

    pthread_mutex_lock(&gpu->queue_lock);
    CHECK_VK(vkQueueSubmit(gpu->queue, 1, &batch, VK_NULL_HANDLE));
    pthread_mutex_unlock(&gpu->queue_lock);
}

struct gpu_work gpu_begin(const struct gpu *gpu)
{
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
    };
    VkCommandBufferAllocateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandBufferCount = 1,
    };
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    struct gpu_work work;

    CHECK_VK(vkCreateCommandPool(gpu->device, &pool, NULL, &work.pool));
    buffer.commandPool = work.pool;
    CHECK_VK(vkAllocateCommandBuffers(gpu->device, &buffer, &work.commands));
    CHECK_VK(vkBeginCommandBuffer(work.commands, &begin));
    return work;
}

void gpu_run(struct gpu *gpu, VkCommandBuffer commands)
{
    VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
    };

    pthread_mutex_lock(&gpu->queue_lock);
    CHECK_VK(vkQueueSubmit(gpu->queue, 1, &batch, VK_NULL_HANDLE));
    CHECK_VK(vkQueueWaitIdle(gpu->queue));
    pthread_mutex_unlock(&gpu->queue_lock);
}

void gpu_finish(struct gpu *gpu, struct gpu_work work)
{
    CHECK_VK(vkEndCommandBuffer(work.commands));
    gpu_run(gpu, work.commands);
    vkDestroyCommandPool(gpu->device, work.pool, NULL);
}

void gpu_make_general(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = image,
        .subresourceRange = {aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS},
    };

    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void gpu_label(struct gpu *gpu, const char *text)
{
    VkDebugUtilsLabelEXT label = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
        .pLabelName = text,
    };

    pthread_mutex_lock(&gpu->queue_lock);
    DEVICE_PROC(gpu, vkQueueInsertDebugUtilsLabelEXT)(gpu->queue, &label);
    pthread_mutex_unlock(&gpu->queue_lock);
}

static void create_surface(struct gpu *gpu)
{
    VkHeadlessSurfaceCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT,
    };

    if (!gpu->headless)
        die("this driver has no headless surface");
    PFN_vkCreateHeadlessSurfaceEXT create = (PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(
        gpu->instance, "vkCreateHeadlessSurfaceEXT");
    CHECK_VK(create(gpu->instance, &info, NULL, &gpu->surface));
}

VkSwapchainCreateInfoKHR gpu_swapchain_info(struct gpu *gpu)
{
    VkSurfaceCapabilitiesKHR capabilities;

    if (!gpu->surface)
        create_surface(gpu);
    CHECK_VK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, gpu->surface, &capabilities));
    return (VkSwapchainCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = gpu->surface,
        .minImageCount = capabilities.minImageCount,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = {64, 64},
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
    };
}

static void create_swapchain(struct gpu *gpu)
{
    VkSwapchainCreateInfoKHR info = gpu_swapchain_info(gpu);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkImage images[16];
    uint32_t count = COUNT_OF(images);

    CHECK_VK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &gpu->swapchain));
    CHECK_VK(vkGetSwapchainImagesKHR(gpu->device, gpu->swapchain, &count, images));
    CHECK_VK(vkCreateFence(gpu->device, &fence, NULL, &gpu->acquired));
}

void gpu_present(struct gpu *gpu)
{
    uint32_t index;
    VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .swapchainCount = 1,
        .pSwapchains = &gpu->swapchain,
        .pImageIndices = &index,
    };

    pthread_mutex_lock(&gpu->queue_lock);
    if (!gpu->swapchain)
        create_swapchain(gpu);
    CHECK_VK(vkAcquireNextImageKHR(gpu->device, gpu->swapchain, UINT64_MAX, VK_NULL_HANDLE,
                                   gpu->acquired, &index));
    CHECK_VK(vkWaitForFences(gpu->device, 1, &gpu->acquired, VK_TRUE, UINT64_MAX));
    CHECK_VK(vkResetFences(gpu->device, 1, &gpu->acquired));
    CHECK(vkQueuePresentKHR(gpu->queue, &info) >= VK_SUCCESS);
    pthread_mutex_unlock(&gpu->queue_lock);
}
