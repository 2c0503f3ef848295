/* Buffers. */
#include "layer/hooks/record.h"

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info,
                                                 const VkAllocationCallbacks *allocator,
                                                 VkBuffer *buffer)
{
    struct device *device = device_from(handle);
    struct address_scope scope;
    addresses_enter(&scope, device, VK_OBJECT_TYPE_BUFFER);
    const VkResult result = device->next.CreateBuffer(handle, info, allocator, buffer);
    addresses_leave(&scope);
    RECORD_IF_FAILED(device, result, CREATING(BUFFER), .size = info->size);
    if (result != VK_SUCCESS)
        return result;

    const VkExternalMemoryBufferCreateInfo *external =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO);
    RECORD(device, CREATE_BUFFER, create_buffer, .handle = HANDLE(*buffer), .size = info->size,
           .address = scope.address, .stack = current_stack(device), .kind = TRACE_KIND_BUFFER,
           .flags = (info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT ? TRACE_FLAG_SPARSE : 0) |
                    (external && external->handleTypes ? TRACE_FLAG_EXTERNAL : 0),
           .usage = widest_flags(info->pNext, COMPAT_BUFFER_USAGE_FLAGS_2, info->usage),
           .create_flags = info->flags);
    if (device->touch)
        touch_create(device, TRACE_KIND_BUFFER, HANDLE(*buffer), info->size, 0);
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyBuffer(VkDevice handle, VkBuffer buffer,
                                              const VkAllocationCallbacks *allocator)
{
    const struct device *device = device_from(handle);
    record_destroy(device, TRACE_KIND_BUFFER, HANDLE(buffer));
    device->next.DestroyBuffer(handle, buffer, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_BindBufferMemory(VkDevice handle, VkBuffer buffer,
                                                     VkDeviceMemory memory, VkDeviceSize offset)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.BindBufferMemory(handle, buffer, memory, offset);
    if (result == VK_SUCCESS)
        record_bind(device, TRACE_KIND_BUFFER, HANDLE(buffer), memory, offset);
    RECORD_IF_FAILED(device, result, BINDING(BUFFER, HANDLE(buffer)));
    return result;
}

static inline __attribute__((always_inline)) void record_one_of(const struct device *device,
                                                                const VkBindBufferMemoryInfo *bind,
                                                                uint32_t count,
                                                                const VkBindBufferMemoryInfo *binds)
{
    record_bind(device, TRACE_KIND_BUFFER, HANDLE(bind->buffer), bind->memory, bind->memoryOffset);
}

BINDS_HOOK(BindBufferMemory2, VkBindBufferMemoryInfo, BUFFER, buffer, record_one_of)
BINDS_HOOK(BindBufferMemory2KHR, VkBindBufferMemoryInfo, BUFFER, buffer, record_one_of)
