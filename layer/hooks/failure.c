#include "layer/hooks/failure.h"

#include "layer/hooks/record.h"
#include "layer/writer/sampler.h"
#include "layer/writer/triggers.h"

static bool is_lack_of_room(VkResult result)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_FRAGMENTED_POOL:
    case VK_ERROR_FRAGMENTATION:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_MEMORY_MAP_FAILED:
        return true;
    default:
        return false;
    }
}

void record_failure(const struct device *device, const char *hook, VkResult result,
                    struct trace_call_failed *call)
{
    if (!is_lack_of_room(result))
        return;
    char command[64] = "vk";
    const char *name = hook + strlen("hook_");
    memcpy(command + 2, name, strnlen(name, sizeof command - 3));

    call->result = result;
    if (!call->stack)
        call->stack = current_stack(device);
    recorder_append(device->recorder, TRACE_EVENT_CALL_FAILED, device->id, call, command,
                    strlen(command));
}

void record_failed_allocation(const struct device *device, const VkMemoryAllocateInfo *info,
                              const struct trace_create_memory *wanted, VkResult result)
{
    const struct trace_heap_sample heap = sampler_read_budget(device, wanted->memory_type);
    struct trace_allocate_failed event = {
        .size = wanted->size,
        .stack = wanted->stack,
        .heap = wanted->heap,
        .memory_type = wanted->memory_type,
        .result = result,
        .budget = heap.budget,
        .usage = heap.usage,
        .flags = wanted->flags,
    };
    const VkMemoryDedicatedAllocateInfo *dedicated =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    if (dedicated && (dedicated->image || dedicated->buffer)) {
        event.resource = dedicated->image ? HANDLE(dedicated->image) : HANDLE(dedicated->buffer);
        event.resource_kind = dedicated->image ? TRACE_KIND_IMAGE : TRACE_KIND_BUFFER;
    }
    recorder_append(device->recorder, TRACE_EVENT_ALLOCATE_FAILED, device->id, &event, NULL, 0);
    triggers_fail_allocation(device->recorder);
}
