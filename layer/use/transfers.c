/* Copies, clears and resolves, by the GPU and by the host. */
#include "layer/use/hooks.h"

#define WRITE(type, to) list_add(list, type, KEY(to), WRITES)
#define COPY(from_type, from, to_type, to) \
    (list_add(list, from_type, KEY(from), READS), WRITE(to_type, to))

// clang-format off
#define COPY_IMAGE(command, Region) \
    COMMAND_HOOK(command, \
                 (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout, \
                  uint32_t count, const Region *regions), \
                 (from, from_layout, to, to_layout, count, regions), COPY(IMAGE, from, IMAGE, to))
#define COPY_2(command, Info, from_type, from, to_type, to) \
    COMMAND_HOOK(command, (const Info *info), (info), \
                 COPY(from_type, info->from, to_type, info->to)) \
    COMMAND_HOOK(command##KHR, (const Info *info), (info), \
                 COPY(from_type, info->from, to_type, info->to))
#define CLEAR(command, Value) \
    COMMAND_HOOK(command, \
                 (VkImage to, VkImageLayout layout, const Value *value, uint32_t count, \
                  const VkImageSubresourceRange *ranges), \
                 (to, layout, value, count, ranges), WRITE(IMAGE, to))
#define MARKER(command, Stage) \
    COMMAND_HOOK(command, (Stage stage, VkBuffer to, VkDeviceSize at, uint32_t marker), \
                 (stage, to, at, marker), WRITE(BUFFER, to))

COMMAND_HOOK(CmdCopyBuffer,
             (VkBuffer from, VkBuffer to, uint32_t count, const VkBufferCopy *regions),
             (from, to, count, regions), COPY(BUFFER, from, BUFFER, to))
COPY_IMAGE(CmdCopyImage, VkImageCopy)
COPY_IMAGE(CmdResolveImage, VkImageResolve)
COMMAND_HOOK(CmdBlitImage,
             (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout,
              uint32_t count, const VkImageBlit *regions, VkFilter filter),
             (from, from_layout, to, to_layout, count, regions, filter),
             COPY(IMAGE, from, IMAGE, to))
COMMAND_HOOK(CmdCopyBufferToImage,
             (VkBuffer from, VkImage to, VkImageLayout layout, uint32_t count,
              const VkBufferImageCopy *regions),
             (from, to, layout, count, regions), COPY(BUFFER, from, IMAGE, to))
COMMAND_HOOK(CmdCopyImageToBuffer,
             (VkImage from, VkImageLayout layout, VkBuffer to, uint32_t count,
              const VkBufferImageCopy *regions),
             (from, layout, to, count, regions), COPY(IMAGE, from, BUFFER, to))
COPY_2(CmdCopyBuffer2, VkCopyBufferInfo2, BUFFER, srcBuffer, BUFFER, dstBuffer)
COPY_2(CmdCopyImage2, VkCopyImageInfo2, IMAGE, srcImage, IMAGE, dstImage)
COPY_2(CmdBlitImage2, VkBlitImageInfo2, IMAGE, srcImage, IMAGE, dstImage)
COPY_2(CmdResolveImage2, VkResolveImageInfo2, IMAGE, srcImage, IMAGE, dstImage)
COPY_2(CmdCopyBufferToImage2, VkCopyBufferToImageInfo2, BUFFER, srcBuffer, IMAGE, dstImage)
COPY_2(CmdCopyImageToBuffer2, VkCopyImageToBufferInfo2, IMAGE, srcImage, BUFFER, dstBuffer)
COMMAND_HOOK(CmdUpdateBuffer, (VkBuffer to, VkDeviceSize at, VkDeviceSize size, const void *data),
             (to, at, size, data), WRITE(BUFFER, to))
COMMAND_HOOK(CmdFillBuffer, (VkBuffer to, VkDeviceSize at, VkDeviceSize size, uint32_t word),
             (to, at, size, word), WRITE(BUFFER, to))
CLEAR(CmdClearColorImage, VkClearColorValue)
CLEAR(CmdClearDepthStencilImage, VkClearDepthStencilValue)
COMMAND_HOOK(CmdCopyQueryPoolResults,
             (VkQueryPool pool, uint32_t first, uint32_t count, VkBuffer to, VkDeviceSize at,
              VkDeviceSize stride, VkQueryResultFlags flags),
             (pool, first, count, to, at, stride, flags), WRITE(BUFFER, to))
MARKER(CmdWriteBufferMarkerAMD, VkPipelineStageFlagBits)
MARKER(CmdWriteBufferMarker2AMD, VkPipelineStageFlags2)
COMMAND_HOOK(CmdCopyMemoryToImageIndirectNV,
             (VkDeviceAddress from, uint32_t count, uint32_t stride, VkImage to,
              VkImageLayout layout, const VkImageSubresourceLayers *layers),
             (from, count, stride, to, layout, layers), WRITE(IMAGE, to))
COMMAND_HOOK(CmdCopyMemoryToImageIndirectKHR, (const void *info), (info),
             WRITE(IMAGE, ((const struct compat_indirect_image_copy *)info)->dstImage))
// clang-format on

static void copy_on_host(const struct device *device, VkImage from, VkImage to)
{
    WITH_TRACKER (tracker, device) {
        resource_use_on_host(tracker, resource_find(tracker, IMAGE, KEY(from)), READS);
        resource_use_on_host(tracker, resource_find(tracker, IMAGE, KEY(to)), WRITES);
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
