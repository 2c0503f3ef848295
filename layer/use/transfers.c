/* Copies, clears and resolves, by the GPU and by the host. */
#include "layer/use/hooks.h"

/* Filling a layer, level or aspect of an image is no sign that it is needed. */
static void write_image(struct command_list *list, VkImage image)
{
    list_add_range(list, IMAGE, HANDLE(image), RANGE_NONE, WRITES);
}

static void read_image(struct command_list *list, VkImage image,
                       const VkImageSubresourceLayers *layers)
{
    const uint16_t stencil = layers->aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT ? USES_STENCIL : 0;
    list_add_range(list, IMAGE, HANDLE(image), range_of_layers(layers), READS | stencil);
}

/* A copy within one image, as when it makes its own mip levels, shows its contents to nobody. */
static void copy_image(struct command_list *list, VkImage from, VkImage to,
                       const VkImageSubresourceLayers *layers)
{
    if (from != to)
        read_image(list, from, layers);
    write_image(list, to);
}

static void copy_bytes(struct command_list *list, VkBuffer from, VkDeviceSize from_offset,
                       VkBuffer to, VkDeviceSize to_offset, VkDeviceSize size)
{
    list_add_bytes(list, from, from_offset, size, READS);
    list_add_bytes(list, to, to_offset, size, WRITES);
}

/* A swapchain's images are not followed, and count as having the largest texels. */
static VkFormat format_of(const struct device *device, VkImage handle)
{
    VkFormat format = VK_FORMAT_MAX_ENUM;
    WITH_TRACKER (tracker, device) {
        const struct resource *image = resource_find(tracker, IMAGE, HANDLE(handle));
        format = image ? image->format : format;
    }
    return format;
}

/* Both versions of the structures for a region have the same members. Each macro is a statement of
 * a COMMAND_HOOK. */
#define EACH(count) for (uint32_t i = 0; i < (count); i++)
#define COPY_BUFFERS(from, to, count, regions) \
    EACH(count)                                \
    copy_bytes(list, from, (regions)[i].srcOffset, to, (regions)[i].dstOffset, (regions)[i].size)
#define COPY_IMAGES(from, to, count, regions) \
    EACH(count) copy_image(list, from, to, &(regions)[i].srcSubresource)
#define ADD_TEXELS(buffer, region, how)                                                  \
    list_add_bytes(list, buffer, (region).bufferOffset,                                  \
                   bytes_of_image_copy(format, (region).bufferRowLength,                 \
                                       (region).bufferImageHeight, (region).imageExtent, \
                                       (region).imageSubresource.layerCount),            \
                   how)
#define UPLOAD(from, to, count, regions)               \
    const VkFormat format = format_of(device, to);     \
    EACH(count) ADD_TEXELS(from, (regions)[i], READS); \
    write_image(list, to)
#define DOWNLOAD(from, to, count, regions)                              \
    const VkFormat format = format_of(device, from);                    \
    EACH(count) read_image(list, from, &(regions)[i].imageSubresource); \
    EACH(count) ADD_TEXELS(to, (regions)[i], WRITES | MAY_NOT_FILL)

// clang-format off
#define COPY_IMAGE(command, Region) \
    COMMAND_HOOK(command, \
                 (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout, \
                  uint32_t count, const Region *regions), \
                 (from, from_layout, to, to_layout, count, regions), \
                 COPY_IMAGES(from, to, count, regions))
#define COPY_2(command, Info, COPY, from, to) \
    COMMAND_HOOK(command, (const Info *info), (info), \
                 COPY(info->from, info->to, info->regionCount, info->pRegions)) \
    COMMAND_HOOK(command##KHR, (const Info *info), (info), \
                 COPY(info->from, info->to, info->regionCount, info->pRegions))
#define CLEAR(command, Value) \
    COMMAND_HOOK(command, \
                 (VkImage to, VkImageLayout layout, const Value *value, uint32_t count, \
                  const VkImageSubresourceRange *ranges), \
                 (to, layout, value, count, ranges), write_image(list, to))
#define MARKER(command, Stage) \
    COMMAND_HOOK(command, (Stage stage, VkBuffer to, VkDeviceSize at, uint32_t marker), \
                 (stage, to, at, marker), list_add_bytes(list, to, at, sizeof marker, WRITES))
#define IMAGE_OF(info) ((const struct compat_address_image_copy *)(info))->image

COMMAND_HOOK(CmdCopyBuffer,
             (VkBuffer from, VkBuffer to, uint32_t count, const VkBufferCopy *regions),
             (from, to, count, regions), COPY_BUFFERS(from, to, count, regions))
COPY_IMAGE(CmdCopyImage, VkImageCopy)
COPY_IMAGE(CmdResolveImage, VkImageResolve)
COMMAND_HOOK(CmdBlitImage,
             (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout,
              uint32_t count, const VkImageBlit *regions, VkFilter filter),
             (from, from_layout, to, to_layout, count, regions, filter),
             COPY_IMAGES(from, to, count, regions))
COMMAND_HOOK(CmdCopyBufferToImage,
             (VkBuffer from, VkImage to, VkImageLayout layout, uint32_t count,
              const VkBufferImageCopy *regions),
             (from, to, layout, count, regions), UPLOAD(from, to, count, regions))
COMMAND_HOOK(CmdCopyImageToBuffer,
             (VkImage from, VkImageLayout layout, VkBuffer to, uint32_t count,
              const VkBufferImageCopy *regions),
             (from, layout, to, count, regions), DOWNLOAD(from, to, count, regions))
COPY_2(CmdCopyBuffer2, VkCopyBufferInfo2, COPY_BUFFERS, srcBuffer, dstBuffer)
COPY_2(CmdCopyImage2, VkCopyImageInfo2, COPY_IMAGES, srcImage, dstImage)
COPY_2(CmdBlitImage2, VkBlitImageInfo2, COPY_IMAGES, srcImage, dstImage)
COPY_2(CmdResolveImage2, VkResolveImageInfo2, COPY_IMAGES, srcImage, dstImage)
COPY_2(CmdCopyBufferToImage2, VkCopyBufferToImageInfo2, UPLOAD, srcBuffer, dstImage)
COPY_2(CmdCopyImageToBuffer2, VkCopyImageToBufferInfo2, DOWNLOAD, srcImage, dstBuffer)
COMMAND_HOOK(CmdUpdateBuffer, (VkBuffer to, VkDeviceSize at, VkDeviceSize size, const void *data),
             (to, at, size, data), list_add_bytes(list, to, at, size, WRITES))
COMMAND_HOOK(CmdFillBuffer, (VkBuffer to, VkDeviceSize at, VkDeviceSize size, uint32_t word),
             (to, at, size, word), list_add_bytes(list, to, at, size, WRITES))
CLEAR(CmdClearColorImage, VkClearColorValue)
CLEAR(CmdClearDepthStencilImage, VkClearDepthStencilValue)
/* The size of a single result depends on its pool. */
COMMAND_HOOK(CmdCopyQueryPoolResults,
             (VkQueryPool pool, uint32_t first, uint32_t count, VkBuffer to, VkDeviceSize at,
              VkDeviceSize stride, VkQueryResultFlags flags),
             (pool, first, count, to, at, stride, flags),
             list_add_bytes(list, to, at, count > 1 ? count * stride : VK_WHOLE_SIZE,
                            WRITES | MAY_NOT_FILL))
MARKER(CmdWriteBufferMarkerAMD, VkPipelineStageFlagBits)
MARKER(CmdWriteBufferMarker2AMD, VkPipelineStageFlags2)
COMMAND_HOOK(CmdCopyMemoryToImageIndirectNV,
             (VkDeviceAddress from, uint32_t count, uint32_t stride, VkImage to,
              VkImageLayout layout, const VkImageSubresourceLayers *layers),
             (from, count, stride, to, layout, layers), write_image(list, to))
COMMAND_HOOK(CmdCopyMemoryToImageIndirectKHR, (const void *info), (info),
             write_image(list, ((const struct compat_indirect_image_copy *)info)->dstImage))
COMMAND_HOOK(CmdCopyMemoryToImageKHR, (const void *info), (info), write_image(list, IMAGE_OF(info)))
COMMAND_HOOK(CmdCopyImageToMemoryKHR, (const void *info), (info),
             list_add(list, IMAGE, HANDLE(IMAGE_OF(info)), READS | USES_STENCIL))
// clang-format on

static void copy_on_host(const struct device *device, VkImage from, VkImage to)
{
    WITH_TRACKER (tracker, device) {
        const struct reference source =
            reference_to(tracker, IMAGE, HANDLE(from), RANGE_ALL, READS | USES_STENCIL);
        const struct reference target =
            reference_to(tracker, IMAGE, HANDLE(to), RANGE_NONE, WRITES);
        resource_use_on_host(tracker, &source);
        resource_use_on_host(tracker, &target);
    }
}

#define HOST_COPY(command, from, to)                                                        \
    VKAPI_ATTR VkResult VKAPI_CALL use_##command(VkDevice handle,                           \
                                                 const struct compat_host_image_copy *info) \
    {                                                                                       \
        const struct device *device = device_from(handle);                                  \
        copy_on_host(device, from, to);                                                     \
        return device->below.command(handle, info);                                         \
    }
#define HOST_COPIES(suffix)                                           \
    HOST_COPY(CopyMemoryToImage##suffix, VK_NULL_HANDLE, info->image) \
    HOST_COPY(CopyImageToMemory##suffix, info->image, VK_NULL_HANDLE) \
    HOST_COPY(CopyImageToImage##suffix, info->image, info->dstImage)

HOST_COPIES()
HOST_COPIES(EXT)
