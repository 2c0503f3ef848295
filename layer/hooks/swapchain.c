/* Swapchains. Their images and memory pass through no create, bind or destroy call, so they are
 * asked for once, at creation, and die with the swapchain. */
#include "base/containers/arithmetic.h"
#include "layer/hooks/object.h"

#define MAX_IMAGES 64

/* For a driver that does not say where the image is. The memory has the handle of its image. */
static struct address_place invent_memory(const struct device *device,
                                          const struct trace_create_object *swapchain,
                                          VkImage image, uint64_t size)
{
    RECORD(device, CREATE_MEMORY, create_memory, .handle = HANDLE(image), .size = size,
           .stack = swapchain->stack, .kind = TRACE_KIND_SWAPCHAIN_MEMORY,
           .flags = TRACE_FLAG_DEDICATED, .heap = addresses_swapchain_heap(device));
    record_adopt(device, TRACE_KIND_SWAPCHAIN_MEMORY, HANDLE(image), TRACE_KIND_SWAPCHAIN,
                 swapchain->handle);
    return (struct address_place){HANDLE(image), 0, size};
}

/* `reported` is NULL if the driver has not said where the image is. */
static void record_image(const struct device *device, const VkSwapchainCreateInfoKHR *info,
                         const struct trace_create_object *swapchain, VkImage image,
                         const struct address_place *reported)
{
    VkMemoryRequirements needs;
    device->next.GetImageMemoryRequirements(device->handle, image, &needs);
    const struct address_place place =
        reported ? *reported : invent_memory(device, swapchain, image, needs.size);

    RECORD(device, CREATE_IMAGE, create_image, .handle = HANDLE(image), .size = place.size,
           .stack = swapchain->stack, .kind = TRACE_KIND_SWAPCHAIN_IMAGE,
           .usage = widest_flags(info->pNext, COMPAT_IMAGE_USAGE_FLAGS_2, info->imageUsage),
           .format = info->imageFormat, .width = info->imageExtent.width,
           .height = info->imageExtent.height, .depth = 1, .layers = info->imageArrayLayers,
           .tiling = VK_IMAGE_TILING_OPTIMAL, .alignment = (uint32_t)needs.alignment, .mips = 1,
           .samples = 1, .image_type = VK_IMAGE_TYPE_2D);
    record_adopt(device, TRACE_KIND_SWAPCHAIN_IMAGE, HANDLE(image), TRACE_KIND_SWAPCHAIN,
                 swapchain->handle);
    RECORD(device, BIND, bind, .handle = HANDLE(image), .kind = TRACE_KIND_SWAPCHAIN_IMAGE,
           .host = place.memory, .host_kind = TRACE_KIND_SWAPCHAIN_MEMORY, .offset = place.offset);
}

static void record_swapchain(const struct device *device, const VkSwapchainCreateInfoKHR *info,
                             VkSwapchainKHR swapchain, const struct address_swapchain *reports)
{
    VkImage images[MAX_IMAGES];
    uint32_t count = 0;
    /* Layers below expect the count to be asked for first. */
    if (device->next.GetSwapchainImagesKHR(device->handle, swapchain, &count, NULL) < VK_SUCCESS)
        count = 0;
    count = smaller(count, MAX_IMAGES);
    if (count &&
        device->next.GetSwapchainImagesKHR(device->handle, swapchain, &count, images) < VK_SUCCESS)
        count = 0;

    const struct trace_create_object event = {
        .handle = HANDLE(swapchain),
        .stack = current_stack(device),
        .kind = TRACE_KIND_SWAPCHAIN,
        .create_flags = info->flags,
        .count = count,
        .format = info->imageFormat,
        .width = info->imageExtent.width,
        .height = info->imageExtent.height,
    };
    RECORD_OBJECT(device, &event);
    if (reports)
        addresses_record_swapchain(reports, event.handle);
    for (uint32_t i = 0; i < count; i++) {
        struct address_place place;
        const bool known = reports && addresses_swapchain_image(reports, i, &place);
        record_image(device, info, &event, images[i], known ? &place : NULL);
    }
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateSwapchainKHR(VkDevice handle,
                                                       const VkSwapchainCreateInfoKHR *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkSwapchainKHR *swapchain)
{
    struct device *device = device_from(handle);
    struct address_swapchain reports;
    addresses_enter_swapchain(&reports, device);
    const VkResult result = device->next.CreateSwapchainKHR(handle, info, allocator, swapchain);
    addresses_leave(&reports.scope);
    if (result == VK_SUCCESS)
        record_swapchain(device, info, *swapchain, &reports);
    RECORD_IF_FAILED(device, result, CREATING(SWAPCHAIN), .format = info->imageFormat,
                     .width = info->imageExtent.width, .height = info->imageExtent.height);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateSharedSwapchainsKHR(
    VkDevice handle, uint32_t count, const VkSwapchainCreateInfoKHR *infos,
    const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchains)
{
    struct device *device = device_from(handle);
    struct address_scope scope;
    VkResult result;
    IN_SCOPE(&scope, device, SWAPCHAIN,
             result = device->next.CreateSharedSwapchainsKHR(handle, count, infos, allocator,
                                                             swapchains));
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        record_swapchain(device, &infos[i], swapchains[i], NULL);
    RECORD_IF_FAILED(device, result, CREATING(SWAPCHAIN));
    return result;
}

DESTROY_HOOK(DestroySwapchainKHR, VkSwapchainKHR, SWAPCHAIN)
