/* Swapchains, frames and tools. */
#include <stdio.h>

#include "tests/programs/tour/tour.h"

enum {
    MAX_IMAGES = 8
};

/* Asks for the images in part, then in whole, and then again, as programs do. */
static void name_images(struct gpu *gpu, VkSwapchainKHR swapchain, const char *name)
{
    VkImage images[MAX_IMAGES];
    uint32_t count = 1;

    CHECK_VK(vkGetSwapchainImagesKHR(gpu->device, swapchain, &count, NULL));
    CHECK(count <= MAX_IMAGES);
    CHECK_RESULT(VK_INCOMPLETE,
                 vkGetSwapchainImagesKHR(gpu->device, swapchain, &(uint32_t){1}, images));
    CHECK_VK(vkGetSwapchainImagesKHR(gpu->device, swapchain, &count, images));
    for (uint32_t i = 0; i < count; i++)
        NAME(gpu, IMAGE, images[i], name);
    CHECK_VK(vkGetSwapchainImagesKHR(gpu->device, swapchain, &count, images));
    tell(name, count);
}

/* An image of the program's that shares the memory of the swapchain's second image. */
static VkImage create_alias(struct gpu *gpu, VkSwapchainKHR swapchain,
                            const VkSwapchainCreateInfoKHR *like)
{
    VkImageSwapchainCreateInfoKHR of = {VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR, NULL,
                                        swapchain};
    VkImageCreateInfo info = gpu_image_info(like->imageExtent.width, like->imageExtent.height);

    info.pNext = &of;
    info.format = like->imageFormat;
    info.usage = like->imageUsage;
    VkImage image = named_image(gpu, "alias", info, NULL);
    VkBindImageMemorySwapchainInfoKHR to = {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR,
                                            NULL, swapchain, 1};
    VkBindImageMemoryInfo bind = {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, probe(&to), image};
    CHECK_VK(vkBindImageMemory2(gpu->device, 1, &bind));
    return image;
}

static void swapchains(struct gpu *gpu)
{
    VkSwapchainCreateInfoKHR info = gpu_swapchain_info(gpu);
    VkSwapchainKHR swapchain;

    info.pNext = probe(NULL);
    CHECK_VK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &info.oldSwapchain));
    name_images(gpu, info.oldSwapchain, "old");
    info.pNext = NULL;
    info.imageExtent.width *= 2;
    CHECK_VK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &swapchain));
    name_images(gpu, swapchain, "new");
    snapshot(gpu, "both");
    vkDestroySwapchainKHR(gpu->device, info.oldSwapchain, NULL);

    VkImage alias = create_alias(gpu, swapchain, &info);
    snapshot(gpu, "aliased");
    vkDestroyImage(gpu->device, alias, NULL);
    vkDestroySwapchainKHR(gpu->device, swapchain, NULL);
    snapshot(gpu, "none");
}

static void shared_swapchains(struct gpu *gpu)
{
    VkSwapchainCreateInfoKHR infos[] = {gpu_swapchain_info(gpu), gpu_swapchain_info(gpu)};
    VkSwapchainKHR made[2] = {0};

    infos[1].pNext = probe(NULL);
    infos[1].imageExtent.width *= 2;
    CHECK_VK(DEVICE_PROC(gpu, vkCreateSharedSwapchainsKHR)(gpu->device, 2, infos, NULL, made));
    if (!made[0])
        die("success, but no swapchains");
    name_images(gpu, made[0], "left");
    name_images(gpu, made[1], "right");
    snapshot(gpu, "both");
    vkDestroySwapchainKHR(gpu->device, made[0], NULL);
    vkDestroySwapchainKHR(gpu->device, made[1], NULL);
}

/* Five frames. The snapshot after each step is named for the frames that have ended by then. */
static void boundaries(struct gpu *gpu)
{
    struct compat_frame_boundary boundary = {COMPAT_FRAME_BOUNDARY};
    VkSubmitInfo batches[] = {{VK_STRUCTURE_TYPE_SUBMIT_INFO, probe(NULL)},
                              {VK_STRUCTURE_TYPE_SUBMIT_INFO, &boundary}};
    VkSubmitInfo2 batch_2 = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, &boundary};
    VkBindSparseInfo sparse = {VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, &boundary};
    VkSwapchainCreateInfoKHR info = gpu_swapchain_info(gpu);
    VkSwapchainKHR swapchain;
    VkPresentInfoKHR present = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, probe(&boundary),
                                .swapchainCount = 1, .pSwapchains = &swapchain,
                                .pImageIndices = &(uint32_t){0}};

    CHECK_VK(vkQueueSubmit(gpu->queue, 1, &batches[1], VK_NULL_HANDLE));
    snapshot(gpu, "after 0");
    boundary.flags = COMPAT_FRAME_END_BIT;
    CHECK_VK(vkQueueSubmit(gpu->queue, 2, batches, VK_NULL_HANDLE));
    snapshot(gpu, "after 1");
    boundary.frameID++;
    CHECK_VK(vkQueueSubmit2(gpu->queue, 1, &batch_2, VK_NULL_HANDLE));
    snapshot(gpu, "after 2");
    boundary.frameID++;
    CHECK_VK(vkQueueBindSparse(gpu->queue, 1, &sparse, VK_NULL_HANDLE));
    snapshot(gpu, "after 3");

    CHECK_VK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &swapchain));
    boundary.frameID++;
    CHECK_VK(vkQueuePresentKHR(gpu->queue, &present));
    snapshot(gpu, "after 4");
    /* A program that marks the end of a frame and then presents it has made one frame. */
    boundary.frameID++;
    CHECK_VK(vkQueueSubmit2(gpu->queue, 1, &batch_2, VK_NULL_HANDLE));
    present.pNext = NULL;
    CHECK_VK(vkQueuePresentKHR(gpu->queue, &present));
    snapshot(gpu, "after 5");
    vkDestroySwapchainKHR(gpu->device, swapchain, NULL);
}

/* Prints the tools, having checked that every shorter list is a clean part of the whole. */
static void list_tools(struct gpu *gpu, const char *command)
{
    PFN_vkGetPhysicalDeviceToolProperties list =
        (PFN_vkGetPhysicalDeviceToolProperties)vkGetInstanceProcAddr(gpu->instance, command);
    VkPhysicalDeviceToolProperties tools[8];
    uint32_t total;

    CHECK(list);
    CHECK_VK(list(gpu->physical, &total, NULL));
    CHECK(total + 1 < COUNT_OF(tools));
    for (uint32_t room = 0; room <= total + 1; room++) {
        uint32_t count = room;

        for (size_t i = 0; i < COUNT_OF(tools); i++)
            tools[i] =
                (VkPhysicalDeviceToolProperties){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES};
        CHECK_RESULT(room < total ? VK_INCOMPLETE : VK_SUCCESS, list(gpu->physical, &count, tools));
        CHECK(count == (room < total ? room : total));
        for (size_t i = 0; i < COUNT_OF(tools); i++) {
            CHECK(tools[i].sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES);
            CHECK((tools[i].name[0] != '\0') == (i < count));
        }
    }
    for (uint32_t i = 0; i < total; i++)
        printf("%s|%s|%s %u\n", command, tools[i].name, tools[i].layer, tools[i].purposes);
}

static void tools(struct gpu *gpu)
{
    list_tools(gpu, "vkGetPhysicalDeviceToolProperties");
    list_tools(gpu, "vkGetPhysicalDeviceToolPropertiesEXT");
}

const struct stop queue_stops[] = {
    {"swapchains", swapchains, 1},
    {"shared-swapchains", shared_swapchains, 1, {"VK_KHR_display_swapchain"}},
    {"boundaries", boundaries, 3, {"VK_EXT_frame_boundary"}},
    {"tools", tools, 3, {"VK_EXT_tooling_info"}},
    {0},
};
