/* Images. */
#include "base/containers/arithmetic.h"
#include "layer/hooks/record.h"

#define MEMORY_PLANES                                                                  \
    (VK_IMAGE_ASPECT_MEMORY_PLANE_0_BIT_EXT | VK_IMAGE_ASPECT_MEMORY_PLANE_1_BIT_EXT | \
     VK_IMAGE_ASPECT_MEMORY_PLANE_2_BIT_EXT | VK_IMAGE_ASPECT_MEMORY_PLANE_3_BIT_EXT)

/* 0 for a format of an unknown extension. */
static uint32_t planes_of(VkFormat format)
{
    switch (format) {
    case VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM:
    case VK_FORMAT_G8_B8_R8_3PLANE_422_UNORM:
    case VK_FORMAT_G8_B8_R8_3PLANE_444_UNORM:
    case VK_FORMAT_G10X6_B10X6_R10X6_3PLANE_420_UNORM_3PACK16:
    case VK_FORMAT_G10X6_B10X6_R10X6_3PLANE_422_UNORM_3PACK16:
    case VK_FORMAT_G10X6_B10X6_R10X6_3PLANE_444_UNORM_3PACK16:
    case VK_FORMAT_G12X4_B12X4_R12X4_3PLANE_420_UNORM_3PACK16:
    case VK_FORMAT_G12X4_B12X4_R12X4_3PLANE_422_UNORM_3PACK16:
    case VK_FORMAT_G12X4_B12X4_R12X4_3PLANE_444_UNORM_3PACK16:
    case VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM:
    case VK_FORMAT_G16_B16_R16_3PLANE_422_UNORM:
    case VK_FORMAT_G16_B16_R16_3PLANE_444_UNORM:
        return 3;
    case VK_FORMAT_G8_B8R8_2PLANE_420_UNORM:
    case VK_FORMAT_G8_B8R8_2PLANE_422_UNORM:
    case VK_FORMAT_G8_B8R8_2PLANE_444_UNORM:
    case VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16:
    case VK_FORMAT_G10X6_B10X6R10X6_2PLANE_422_UNORM_3PACK16:
    case VK_FORMAT_G10X6_B10X6R10X6_2PLANE_444_UNORM_3PACK16:
    case VK_FORMAT_G12X4_B12X4R12X4_2PLANE_420_UNORM_3PACK16:
    case VK_FORMAT_G12X4_B12X4R12X4_2PLANE_422_UNORM_3PACK16:
    case VK_FORMAT_G12X4_B12X4R12X4_2PLANE_444_UNORM_3PACK16:
    case VK_FORMAT_G16_B16R16_2PLANE_420_UNORM:
    case VK_FORMAT_G16_B16R16_2PLANE_422_UNORM:
    case VK_FORMAT_G16_B16R16_2PLANE_444_UNORM:
        return 2;
    default:
        break;
    }
    const bool is_1_0 = format <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK;
    const bool is_1_1 =
        format >= VK_FORMAT_G8B8G8R8_422_UNORM && format <= VK_FORMAT_G16_B16_R16_3PLANE_444_UNORM;
    return is_1_0 || is_1_1 ? 1 : 0;
}

/* For a disjoint image. An `aspect` of 0 means that it has only one plane. */
static VkMemoryRequirements plane_needs(const struct device *device, VkImage image,
                                        VkImageAspectFlags aspect)
{
    const PFN_vkGetImageMemoryRequirements2 query =
        device->next.GetImageMemoryRequirements2KHR ? device->next.GetImageMemoryRequirements2KHR
                                                    : device->next.GetImageMemoryRequirements2;
    const VkImagePlaneMemoryRequirementsInfo plane = {
        VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO, NULL, aspect};
    const VkImageMemoryRequirementsInfo2 info = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                                 aspect ? &plane : NULL, image};
    VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    if (query)
        query(device->handle, &info, &needs);
    return needs.memoryRequirements;
}

/* Asking for a plane that does not exist is undefined. Where their number is not known, the size
 * stays 0 until the program names them in its bind. */
static void size_disjoint(const struct device *device, VkImage image,
                          struct trace_create_image *event)
{
    const uint32_t planes =
        event->tiling == VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT ? 0 : planes_of(event->format);
    for (uint32_t i = 0; i < planes; i++) {
        const VkMemoryRequirements needs =
            plane_needs(device, image, planes > 1 ? VK_IMAGE_ASPECT_PLANE_0_BIT << i : 0);
        event->size += needs.size;
        event->alignment = i ? event->alignment : (uint32_t)needs.alignment;
    }
}

static void find_tile(const struct device *device, VkImage image, struct trace_create_image *event)
{
    VkSparseImageMemoryRequirements aspects[4];
    uint32_t count = 0;
    device->next.GetImageSparseMemoryRequirements(device->handle, image, &count, NULL);
    count = smaller(count, 4);
    device->next.GetImageSparseMemoryRequirements(device->handle, image, &count, aspects);
    while (count--) {
        const VkSparseImageFormatProperties *format = &aspects[count].formatProperties;
        if (format->aspectMask & VK_IMAGE_ASPECT_METADATA_BIT)
            continue;
        event->tile_width = (uint16_t)format->imageGranularity.width;
        event->tile_height = (uint16_t)format->imageGranularity.height;
        event->tile_depth = (uint16_t)format->imageGranularity.depth;
    }
}

/* An image's usage is that of all its aspects together. */
static void read_chain(struct trace_create_image *event, const void *chain)
{
    const VkImageStencilUsageCreateInfo *stencil =
        chain_find(chain, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO);
    const VkExternalMemoryImageCreateInfo *external =
        chain_find(chain, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
    event->create_flags = widest_flags(chain, COMPAT_IMAGE_CREATE_FLAGS_2, event->create_flags);
    event->usage =
        widest_flags(chain, COMPAT_IMAGE_USAGE_FLAGS_2, event->usage) |
        widest_flags(chain, COMPAT_IMAGE_STENCIL_USAGE_2, stencil ? stencil->stencilUsage : 0);
    if (external && external->handleTypes)
        event->flags |= TRACE_FLAG_EXTERNAL;
}

static void ask_driver(const struct device *device, VkImage image, struct trace_create_image *event)
{
    if (event->create_flags & VK_IMAGE_CREATE_DISJOINT_BIT) {
        event->flags |= TRACE_FLAG_DISJOINT;
        size_disjoint(device, image, event);
    } else {
        VkMemoryRequirements needs;
        device->next.GetImageMemoryRequirements(device->handle, image, &needs);
        event->size = needs.size;
        event->alignment = (uint32_t)needs.alignment;
    }
    if (event->create_flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT)
        event->flags |= TRACE_FLAG_SPARSE;
    if (event->create_flags & VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT)
        find_tile(device, image, event);
}

/* Whether it can be sampled, and has one colour aspect in one range of memory. */
static bool is_plain_texture(const struct trace_create_image *image)
{
    const bool has_depth =
        image->format >= VK_FORMAT_D16_UNORM && image->format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    return image->usage & VK_IMAGE_USAGE_SAMPLED_BIT && !has_depth &&
           image->format <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK && !(image->flags & TRACE_FLAG_SPARSE);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateImage(VkDevice handle, const VkImageCreateInfo *info,
                                                const VkAllocationCallbacks *allocator,
                                                VkImage *image)
{
    struct device *device = device_from(handle);
    struct address_scope scope;
    addresses_enter(&scope, device, VK_OBJECT_TYPE_IMAGE);
    const VkResult result = device->next.CreateImage(handle, info, allocator, image);
    addresses_leave(&scope);
    RECORD_IF_FAILED(device, result, CREATING(IMAGE), .format = info->format,
                     .width = info->extent.width, .height = info->extent.height);
    if (result != VK_SUCCESS)
        return result;

    struct trace_create_image event = {
        .handle = HANDLE(*image),
        .address = scope.address,
        .stack = current_stack(device),
        .kind = TRACE_KIND_IMAGE,
        .usage = info->usage,
        .create_flags = info->flags,
        .format = info->format,
        .width = info->extent.width,
        .height = info->extent.height,
        .depth = info->extent.depth,
        .layers = info->arrayLayers,
        .tiling = info->tiling,
        .mips = (uint16_t)info->mipLevels,
        .samples = (uint8_t)info->samples,
        .image_type = (uint8_t)info->imageType,
    };
    if (info->pNext)
        read_chain(&event, info->pNext);
    ask_driver(device, *image, &event);
    record(device, TRACE_EVENT_CREATE_IMAGE, &event, sizeof event);
    if (device->touch)
        touch_create(device, TRACE_KIND_IMAGE, event.handle, event.size,
                     is_plain_texture(&event) ? info->mipLevels : 0);
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyImage(VkDevice handle, VkImage image,
                                             const VkAllocationCallbacks *allocator)
{
    const struct device *device = device_from(handle);
    record_destroy(device, TRACE_KIND_IMAGE, HANDLE(image));
    device->next.DestroyImage(handle, image, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_BindImageMemory(VkDevice handle, VkImage image,
                                                    VkDeviceMemory memory, VkDeviceSize offset)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.BindImageMemory(handle, image, memory, offset);
    if (result == VK_SUCCESS)
        record_bind(device, TRACE_KIND_IMAGE, HANDLE(image), memory, offset);
    RECORD_IF_FAILED(device, result, BINDING(IMAGE, HANDLE(image)));
    return result;
}

/* 0 if the bind is for a whole image. */
static VkImageAspectFlags plane_in(const VkBindImageMemoryInfo *bind)
{
    const VkBindImagePlaneMemoryInfo *plane =
        chain_find(bind->pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO);
    return plane ? plane->planeAspect : 0;
}

/* One call binds all the planes of an image, so it tells the size of the whole. */
static void record_size(const struct device *device, VkImage image, uint32_t count,
                        const VkBindImageMemoryInfo *binds)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (binds[i].image == image)
            size += plane_needs(device, image, plane_in(&binds[i])).size;
    }
    RECORD(device, BIND, bind, .handle = HANDLE(image), .kind = TRACE_KIND_IMAGE,
           .host_kind = TRACE_KIND_ALLOCATION, .size = size);
}

static void record_one_of(const struct device *device, const VkBindImageMemoryInfo *bind,
                          uint32_t count, const VkBindImageMemoryInfo *binds)
{
    const VkBindImageMemorySwapchainInfoKHR *swapchain =
        chain_find(bind->pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
    const VkImageAspectFlags plane = plane_in(bind);
    if (swapchain && swapchain->swapchain) {
        RECORD(device, BIND, bind, .handle = HANDLE(bind->image), .kind = TRACE_KIND_IMAGE,
               .host = HANDLE(swapchain->swapchain), .host_kind = TRACE_KIND_SWAPCHAIN,
               .offset = swapchain->imageIndex);
    } else if (plane) {
        const uint32_t first = plane & MEMORY_PLANES ? VK_IMAGE_ASPECT_MEMORY_PLANE_0_BIT_EXT
                                                     : VK_IMAGE_ASPECT_PLANE_0_BIT;
        if (plane == first)
            record_size(device, bind->image, count, binds);
        record_bind_part(device, TRACE_KIND_IMAGE, HANDLE(bind->image),
                         __builtin_ctz(plane) - __builtin_ctz(first), bind->memory,
                         bind->memoryOffset, plane_needs(device, bind->image, plane).size);
    } else {
        record_bind(device, TRACE_KIND_IMAGE, HANDLE(bind->image), bind->memory,
                    bind->memoryOffset);
    }
}

BINDS_HOOK(BindImageMemory2, VkBindImageMemoryInfo, IMAGE, image, record_one_of)
BINDS_HOOK(BindImageMemory2KHR, VkBindImageMemoryInfo, IMAGE, image, record_one_of)
