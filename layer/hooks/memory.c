/* Device memory. */
#include "layer/hooks/file_identity.h"
#include "layer/hooks/object.h"

/* As trace_create_memory holds it. Out of range is the program's error, and counts as 0. */
static uint32_t priority_of(float priority)
{
    return priority >= 0 && priority <= 1 ? 1 + (uint32_t)(priority * 1000 + 0.5F) : 1;
}

static void read_file_import(struct trace_create_memory *event, const VkImportMemoryFdInfoKHR *info)
{
    if (!info->handleType)
        return;
    const struct file_identity file = file_identity_of(info->fd);
    event->flags |= TRACE_FLAG_IMPORTED;
    event->file_system = file.file_system;
    event->inode = file.inode;
}

static void read_host_import(struct trace_create_memory *event,
                             const VkImportMemoryHostPointerInfoEXT *info)
{
    if (!info->handleType)
        return;
    const uint64_t pointer = (uintptr_t)info->pHostPointer;
    event->flags |= TRACE_FLAG_IMPORTED;
    event->host_pointer = event->size <= UINT64_MAX - pointer ? pointer : 0;
}

static void read_chain(struct trace_create_memory *event, const VkBaseInStructure *link)
{
    for (; link; link = link->pNext) {
        const void *any = link;
        switch ((uint32_t)link->sType) {
        case VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO:
            event->allocate_flags = ((const VkMemoryAllocateFlagsInfo *)any)->flags;
            break;
        case VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO: {
            const VkMemoryDedicatedAllocateInfo *dedicated = any;
            event->flags |= dedicated->image || dedicated->buffer ? TRACE_FLAG_DEDICATED : 0;
            break;
        }
        case COMPAT_MEMORY_DEDICATED_ALLOCATE_INFO_TENSOR:
            if (((const struct compat_tensor_info *)any)->tensor)
                event->flags |= TRACE_FLAG_DEDICATED;
            break;
        case VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT:
            event->priority = priority_of(((const VkMemoryPriorityAllocateInfoEXT *)any)->priority);
            break;
        case VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR:
            read_file_import(event, any);
            break;
        case VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT:
            read_host_import(event, any);
            break;
        case VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO:
            if (((const VkExportMemoryAllocateInfo *)any)->handleTypes)
                event->flags |= TRACE_FLAG_EXTERNAL;
            break;
        default:
            break;
        }
    }
}

VKAPI_ATTR VkResult VKAPI_CALL hook_AllocateMemory(VkDevice handle,
                                                   const VkMemoryAllocateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkDeviceMemory *memory)
{
    struct device *device = device_from(handle);
    const uint32_t type = info->memoryTypeIndex;
    const struct gpu *gpu = &device->recorder->gpu;
    struct trace_create_memory event = {
        .size = info->allocationSize,
        .kind = TRACE_KIND_ALLOCATION,
        .heap = type < VK_MAX_MEMORY_TYPES ? gpu->types[type].heap : TRACE_HEAP_NONE,
        .memory_type = type,
        .properties = type < VK_MAX_MEMORY_TYPES ? gpu->types[type].properties : 0,
    };
    read_chain(&event, info->pNext); /* The driver may close a descriptor that it imports. */

    struct address_scope scope;
    addresses_enter(&scope, device, VK_OBJECT_TYPE_DEVICE_MEMORY);
    const VkResult result =
        device->touch ? touch_allocate(device, info, allocator, memory,
                                       event.flags & (TRACE_FLAG_IMPORTED | TRACE_FLAG_EXTERNAL))
                      : device->next.AllocateMemory(handle, info, allocator, memory);
    addresses_leave(&scope);

    event.address = scope.address;
    event.stack = current_stack(device);
    if (result == VK_SUCCESS) {
        event.handle = HANDLE(*memory);
        if (event.flags & TRACE_FLAG_IMPORTED)
            record(device, TRACE_EVENT_CREATE_MEMORY, &event, sizeof event);
        else
            record(device, TRACE_EVENT_CREATE_MEMORY, &event,
                   offsetof(struct trace_create_memory, file_system));
    } else {
        record_failed_allocation(device, info, &event, result);
    }
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_FreeMemory(VkDevice handle, VkDeviceMemory memory,
                                           const VkAllocationCallbacks *allocator)
{
    struct device *device = device_from(handle);
    struct address_scope scope;
    record_destroy(device, TRACE_KIND_ALLOCATION, HANDLE(memory));
    addresses_enter(&scope, device, VK_OBJECT_TYPE_DEVICE_MEMORY);
    if (device->touch)
        touch_free(device, memory, allocator);
    else
        device->next.FreeMemory(handle, memory, allocator);
    addresses_leave(&scope);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_MapMemory(VkDevice handle, VkDeviceMemory memory,
                                              VkDeviceSize offset, VkDeviceSize size,
                                              VkMemoryMapFlags flags, void **data)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.MapMemory(handle, memory, offset, size, flags, data);
    if (result == VK_SUCCESS)
        RECORD(device, MAP, map_memory, HANDLE(memory), offset, size);
    if (result == VK_SUCCESS && device->touch)
        touch_redirect(device, memory, data);
    RECORD_IF_FAILED(device, result, MAPPING(HANDLE(memory)));
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_UnmapMemory(VkDevice handle, VkDeviceMemory memory)
{
    const struct device *device = device_from(handle);
    RECORD(device, UNMAP, unmap_memory, HANDLE(memory), TRACE_KIND_ALLOCATION);
    device->next.UnmapMemory(handle, memory);
}

#define MAP_2_HOOK(command)                                                                  \
    VKAPI_ATTR VkResult VKAPI_CALL hook_##command(                                           \
        VkDevice handle, const struct compat_memory_map_info *info, void **data)             \
    {                                                                                        \
        const struct device *device = device_from(handle);                                   \
        const VkResult result = device->next.command(handle, info, data);                    \
        if (result == VK_SUCCESS)                                                            \
            RECORD(device, MAP, map_memory, HANDLE(info->memory), info->offset, info->size); \
        if (result == VK_SUCCESS && device->touch)                                           \
            touch_redirect(device, info->memory, data);                                      \
        RECORD_IF_FAILED(device, result, MAPPING(HANDLE(info->memory)));                     \
        return result;                                                                       \
    }

#define UNMAP_2_HOOK(command)                                                                  \
    VKAPI_ATTR VkResult VKAPI_CALL hook_##command(VkDevice handle,                             \
                                                  const struct compat_memory_unmap_info *info) \
    {                                                                                          \
        const struct device *device = device_from(handle);                                     \
        const VkResult result = device->next.command(handle, info);                            \
        if (result == VK_SUCCESS)                                                              \
            RECORD(device, UNMAP, unmap_memory, HANDLE(info->memory), TRACE_KIND_ALLOCATION);  \
        RECORD_IF_FAILED(device, result, TARGET(ALLOCATION, HANDLE(info->memory)));            \
        return result;                                                                         \
    }

#define RANGES_HOOK(command, EVENT)                                                    \
    VKAPI_ATTR VkResult VKAPI_CALL hook_##command(VkDevice handle, uint32_t count,     \
                                                  const VkMappedMemoryRange *ranges)   \
    {                                                                                  \
        const struct device *device = device_from(handle);                             \
        const VkResult result = device->next.command(handle, count, ranges);           \
        for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)                   \
            RECORD(device, EVENT, flush, HANDLE(ranges[i].memory), ranges[i].offset,   \
                   ranges[i].size);                                                    \
        RECORD_IF_FAILED(device, result,                                               \
                         TARGET(ALLOCATION, count == 1 ? HANDLE(ranges->memory) : 0)); \
        return result;                                                                 \
    }

VKAPI_ATTR void VKAPI_CALL hook_SetDeviceMemoryPriorityEXT(VkDevice handle, VkDeviceMemory memory,
                                                           float priority)
{
    const struct device *device = device_from(handle);
    device->next.SetDeviceMemoryPriorityEXT(handle, memory, priority);
    RECORD(device, PRIORITY, priority, HANDLE(memory), TRACE_KIND_ALLOCATION,
           priority_of(priority));
}

VKAPI_ATTR VkResult VKAPI_CALL hook_GetMemoryFdKHR(VkDevice handle,
                                                   const VkMemoryGetFdInfoKHR *info, int *fd)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.GetMemoryFdKHR(handle, info, fd);
    if (result == VK_SUCCESS) {
        const struct file_identity file = file_identity_of(*fd);
        RECORD(device, EXPORT, export_memory, HANDLE(info->memory), TRACE_KIND_ALLOCATION,
               info->handleType, file.file_system, file.inode);
    }
    RECORD_IF_FAILED(device, result, TARGET(ALLOCATION, HANDLE(info->memory)));
    return result;
}

MAP_2_HOOK(MapMemory2)
MAP_2_HOOK(MapMemory2KHR)
UNMAP_2_HOOK(UnmapMemory2)
UNMAP_2_HOOK(UnmapMemory2KHR)
RANGES_HOOK(FlushMappedMemoryRanges, FLUSH)
RANGES_HOOK(InvalidateMappedMemoryRanges, INVALIDATE)
