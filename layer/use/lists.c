/* What the commands of each command buffer name, and its submission. A list holds bare handles:
 * what they refer to is looked up at each submit, when Vulkan requires them to be valid. */
#include <stdlib.h>
#include <string.h>

#include "layer/use/hooks.h"

struct command_list {
    struct object object;
    struct tracker *tracker;
    uint64_t walked_in;             /* The submit. */
    struct map named[LISTED_TYPES]; /* By handle: not a pointer, but its TRACE_USE_ bits. */
};

/* Each thread remembers the list that it last recorded into, until any list is freed. */
static atomic_ulong lists_freed;
/* initial-exec: any other model may allocate, and abort if that fails, on a thread's first call. */
static _Thread_local struct {
    VkCommandBuffer commands;
    struct command_list *list;
    unsigned long lists_freed;
} recent __attribute__((tls_model("initial-exec")));

struct command_list *list_of(const struct device *device, VkCommandBuffer commands)
{
    const unsigned long freed = atomic_load_explicit(&lists_freed, memory_order_relaxed);
    if (recent.commands == commands && recent.lists_freed == freed && recent.list)
        return recent.list;

    recent.commands = commands;
    recent.lists_freed = freed;
    recent.list = NULL;
    WITH_TRACKER (tracker, device) {
        if (!(recent.list = object_find(tracker, COMMAND_BUFFER, (uintptr_t)commands)))
            tracker_give_up(tracker, TRACE_UNKNOWN_COMMAND);
    }
    return recent.list;
}

void list_add(struct command_list *list, enum object_type type, uint64_t handle, uint16_t how)
{
    if (!list || !handle)
        return;
    const uintptr_t known = (uintptr_t)map_get(&list->named[type], handle);
    if (!(how & ~known))
        return;
    const int saved_errno = errno;
    tsan_ignore_begin();
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (!map_try_put(&list->named[type], handle, (void *)(known | how)))
        tracker_give_up(list->tracker, TRACE_UNKNOWN_GAVE_UP);
    tsan_ignore_end();
    errno = saved_errno;
}

static void release_list(struct tracker *tracker, struct object *object)
{
    struct command_list *list = (struct command_list *)object;
    atomic_fetch_add(&lists_freed, 1);
    for (size_t type = 0; type < LISTED_TYPES; type++)
        map_clear(&list->named[type], NULL);
    free(list);
}

VKAPI_ATTR VkResult VKAPI_CALL use_AllocateCommandBuffers(VkDevice handle,
                                                          const VkCommandBufferAllocateInfo *info,
                                                          VkCommandBuffer *buffers)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->below.AllocateCommandBuffers(handle, info, buffers);
    WITH_TRACKER (tracker, device) {
        for (uint32_t i = 0; i < info->commandBufferCount && result == VK_SUCCESS; i++) {
            struct command_list *list =
                object_new(tracker, COMMAND_BUFFER, (uintptr_t)buffers[i], sizeof *list);
            if (!list)
                break;
            list->object.release = release_list;
            list->tracker = tracker;
            object_add(tracker, &list->object, KEY(info->commandPool));
        }
    }
    return result;
}

VKAPI_ATTR void VKAPI_CALL use_FreeCommandBuffers(VkDevice handle, VkCommandPool pool,
                                                  uint32_t count, const VkCommandBuffer *buffers)
{
    const struct device *device = device_from(handle);
    WITH_TRACKER (tracker, device) {
        for (uint32_t i = 0; i < count; i++)
            object_remove(tracker, COMMAND_BUFFER, (uintptr_t)buffers[i]);
    }
    device->below.FreeCommandBuffers(handle, pool, count, buffers);
}

/* Keeps the room, unless most of it went unused. */
static void empty(struct map *named)
{
    if (named->capacity > 64 && named->count < named->capacity / 16)
        map_clear(named, NULL);
    else if (named->count)
        memset(named->slots, 0, named->capacity * sizeof *named->slots);
    named->count = 0;
}

/* Resets need no hook: after one, a command buffer cannot be submitted until it has begun again. */
VKAPI_ATTR VkResult VKAPI_CALL use_BeginCommandBuffer(VkCommandBuffer commands,
                                                      const VkCommandBufferBeginInfo *info)
{
    const struct device *device = device_from(commands);
    struct command_list *list = list_of(device, commands);
    const struct guest guest = guest_enter();
    for (size_t type = 0; list && type < LISTED_TYPES; type++)
        empty(&list->named[type]);
    guest_leave(guest);
    return device->below.BeginCommandBuffer(commands, info);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as command buffers nest.
static void submit_list(struct tracker *tracker, uint64_t handle)
{
    struct command_list *list = object_find(tracker, COMMAND_BUFFER, handle);
    if (!list || list->walked_in == tracker->submits)
        return;
    list->walked_in = tracker->submits;

    for (enum object_type type = 0; type < LISTED_TYPES; type++) {
        const struct map *named = &list->named[type];
        for (size_t i = 0; named->count && i < named->capacity; i++) {
            const uint64_t key = named->slots[i].key;
            const uint16_t how = (uint16_t)(uintptr_t)named->slots[i].value;
            if (!how)
                continue;
            if (type == SET)
                set_use(tracker, object_find(tracker, SET, key));
            else if (type == COMMAND_BUFFER)
                submit_list(tracker, key);
            else
                resource_use(tracker, resource_find(tracker, type, key), how);
        }
    }
}

static void submit_batch(struct tracker *tracker, const VkSubmitInfo *batch)
{
    for (uint32_t i = 0; i < batch->commandBufferCount; i++)
        submit_list(tracker, (uintptr_t)batch->pCommandBuffers[i]);
}

static void submit_batch_2(struct tracker *tracker, const VkSubmitInfo2 *batch)
{
    for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++)
        submit_list(tracker, (uintptr_t)batch->pCommandBufferInfos[i].commandBuffer);
}

/* Marks first: once the driver has the work, another thread may see it end and free it all. */
#define SUBMIT_HOOK(command, Info, submit)                                           \
    VKAPI_ATTR VkResult VKAPI_CALL use_##command(VkQueue queue, uint32_t count,      \
                                                 const Info *batches, VkFence fence) \
    {                                                                                \
        const struct device *device = device_from(queue);                            \
        WITH_TRACKER (tracker, device) {                                             \
            tracker->submits++;                                                      \
            tracker->submits_in_progress++;                                          \
            for (uint32_t i = 0; i < count; i++)                                     \
                submit(tracker, &batches[i]);                                        \
        }                                                                            \
        return device->below.command(queue, count, batches, fence);                  \
    }

SUBMIT_HOOK(QueueSubmit, VkSubmitInfo, submit_batch)
SUBMIT_HOOK(QueueSubmit2, VkSubmitInfo2, submit_batch_2)
SUBMIT_HOOK(QueueSubmit2KHR, VkSubmitInfo2, submit_batch_2)
DESTROY_HOOK(DestroyCommandPool, VkCommandPool, COMMAND_POOL)
