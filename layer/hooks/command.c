/* Command pools, command buffers, and the objects behind device-generated commands. */
#include "layer/hooks/object.h"

static void record_pool(const struct device *device, const VkCommandPoolCreateInfo *info,
                        struct trace_create_object *event)
{
    event->create_flags = info->flags;
    event->subtype = info->queueFamilyIndex;
    RECORD_OBJECT(device, event);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_ResetCommandPool(VkDevice handle, VkCommandPool pool,
                                                     VkCommandPoolResetFlags flags)
{
    struct device *device = device_from(handle);
    struct address_scope scope;
    VkResult result;
    IN_SCOPE(&scope, device, COMMAND_BUFFER,
             result = device->next.ResetCommandPool(handle, pool, flags));
    if (result == VK_SUCCESS)
        RECORD(device, RESET, reset, HANDLE(pool), TRACE_KIND_COMMAND_POOL, flags);
    RECORD_IF_FAILED(device, result, TARGET(COMMAND_POOL, HANDLE(pool)));
    return result;
}

#define TRIM_HOOK(command)                                                                   \
    VKAPI_ATTR void VKAPI_CALL hook_##command(VkDevice handle, VkCommandPool pool,           \
                                              VkCommandPoolTrimFlags flags)                  \
    {                                                                                        \
        struct device *device = device_from(handle);                                         \
        struct address_scope scope;                                                          \
        IN_SCOPE(&scope, device, COMMAND_BUFFER, device->next.command(handle, pool, flags)); \
        RECORD(device, TRIM, trim, HANDLE(pool), TRACE_KIND_COMMAND_POOL);                   \
    }

VKAPI_ATTR VkResult VKAPI_CALL hook_AllocateCommandBuffers(VkDevice handle,
                                                           const VkCommandBufferAllocateInfo *info,
                                                           VkCommandBuffer *buffers)
{
    struct device *device = device_from(handle);
    struct address_scope scope;
    VkResult result;
    IN_SCOPE(&scope, device, COMMAND_BUFFER,
             result = device->next.AllocateCommandBuffers(handle, info, buffers));
    const uint32_t stack = result == VK_SUCCESS ? current_stack(device) : 0;
    for (uint32_t i = 0; i < info->commandBufferCount && result == VK_SUCCESS; i++) {
        const uint64_t buffer = (uintptr_t)buffers[i];
        RECORD(device, CREATE_OBJECT, create_object, .handle = buffer, .stack = stack,
               .kind = TRACE_KIND_COMMAND_BUFFER, .subtype = info->level);
        record_adopt(device, TRACE_KIND_COMMAND_BUFFER, buffer, TRACE_KIND_COMMAND_POOL,
                     HANDLE(info->commandPool));
    }
    RECORD_IF_FAILED(device, result, CREATING(COMMAND_BUFFER),
                     TARGET(COMMAND_POOL, HANDLE(info->commandPool)),
                     .count = info->commandBufferCount);
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool,
                                                   uint32_t count, const VkCommandBuffer *buffers)
{
    struct device *device = device_from(handle);
    struct address_scope scope;
    for (uint32_t i = 0; i < count; i++)
        record_destroy(device, TRACE_KIND_COMMAND_BUFFER, (uintptr_t)buffers[i]);
    IN_SCOPE(&scope, device, COMMAND_BUFFER,
             device->next.FreeCommandBuffers(handle, pool, count, buffers));
}

CREATE_HOOK(CreateCommandPool, VkCommandPoolCreateInfo, VkCommandPool, COMMAND_POOL, record_pool)
DESTROY_HOOK(DestroyCommandPool, VkCommandPool, COMMAND_POOL)
TRIM_HOOK(TrimCommandPool)
TRIM_HOOK(TrimCommandPoolKHR)
CREATE_HOOK(CreateIndirectCommandsLayoutEXT, void, uint64_t, INDIRECT_LAYOUT, record_plain)
DESTROY_HOOK(DestroyIndirectCommandsLayoutEXT, uint64_t, INDIRECT_LAYOUT)
CREATE_HOOK(CreateIndirectExecutionSetEXT, void, uint64_t, INDIRECT_SET, record_plain)
DESTROY_HOOK(DestroyIndirectExecutionSetEXT, uint64_t, INDIRECT_SET)
