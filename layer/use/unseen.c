/* Commands after which a resource can be reached without being named. */
#include "layer/use/hooks.h"

static void make_unknown(const struct device *device, enum object_type type, uint64_t handle,
                         uint16_t reason)
{
    WITH_TRACKER (tracker, device)
        resource_make_unknown(tracker, resource_find(tracker, type, handle), reason);
}

#define UNSEEN_HOOK(Result, command, parameters, arguments, type, object, reason)  \
    VKAPI_ATTR Result VKAPI_CALL use_##command(VkDevice handle, UNWRAP parameters) \
    {                                                                              \
        const struct device *device = device_from(handle);                         \
        make_unknown(device, type, HANDLE(object), TRACE_UNKNOWN_##reason);        \
        return device->below.command(handle, UNWRAP arguments);                    \
    }

// clang-format off
#define ADDRESS(command) \
    UNSEEN_HOOK(VkDeviceAddress, command, (const VkBufferDeviceAddressInfo *info), (info), \
                BUFFER, info->buffer, DEVICE_ADDRESS)
#define VIEW_HANDLE(Result, command) \
    UNSEEN_HOOK(Result, command, (const VkImageViewHandleInfoNVX *info), (info), \
                IMAGE_VIEW, info->imageView, DEVICE_ADDRESS)

ADDRESS(GetBufferDeviceAddress)
ADDRESS(GetBufferDeviceAddressKHR)
ADDRESS(GetBufferDeviceAddressEXT)
UNSEEN_HOOK(VkResult, CreateMicromapEXT,
            (const VkMicromapCreateInfoEXT *info, const VkAllocationCallbacks *allocator,
             VkMicromapEXT *micromap),
            (info, allocator, micromap), BUFFER, info->buffer, DEVICE_ADDRESS)
VIEW_HANDLE(uint32_t, GetImageViewHandleNVX)
VIEW_HANDLE(uint64_t, GetImageViewHandle64NVX)
UNSEEN_HOOK(VkResult, GetImageViewAddressNVX,
            (VkImageView view, VkImageViewAddressPropertiesNVX *address), (view, address),
            IMAGE_VIEW, view, DEVICE_ADDRESS)
UNSEEN_HOOK(VkResult, BindOpticalFlowSessionImageNV,
            (VkOpticalFlowSessionNV session, VkOpticalFlowSessionBindingPointNV point,
             VkImageView view, VkImageLayout layout),
            (session, point, view, layout), IMAGE_VIEW, view, COMMAND)
// clang-format on

/* In these two, buffers go by their addresses, and so are unknown already. */

VKAPI_ATTR void VKAPI_CALL use_GetDescriptorEXT(VkDevice handle, const VkDescriptorGetInfoEXT *info,
                                                size_t size, void *descriptor)
{
    const struct device *device = device_from(handle);
    if (descriptor_class_of(info->type).type == IMAGE_VIEW && info->data.pSampledImage)
        make_unknown(device, IMAGE_VIEW, HANDLE(info->data.pSampledImage->imageView),
                     TRACE_UNKNOWN_DESCRIPTOR_BUFFER);
    device->below.GetDescriptorEXT(handle, info, size, descriptor);
}

VKAPI_ATTR VkResult VKAPI_CALL use_WriteResourceDescriptorsEXT(
    VkDevice handle, uint32_t count, const struct compat_resource_descriptor *infos,
    const void *descriptors)
{
    const struct device *device = device_from(handle);
    for (uint32_t i = 0; i < count; i++) {
        if (descriptor_class_of(infos[i].type).type == IMAGE_VIEW && infos[i].pImage)
            make_unknown(device, IMAGE, HANDLE(infos[i].pImage->pView->image),
                         TRACE_UNKNOWN_DESCRIPTOR_BUFFER);
    }
    return device->below.WriteResourceDescriptorsEXT(handle, count, infos, descriptors);
}
