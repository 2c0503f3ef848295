/* Which work the program has seen finish. A fence or semaphore that is signalled shows that the
 * submits before it on its queue have finished, and so have those that they waited for. */
#include <stdlib.h>

#include "layer/use/hooks.h"

/* Of one timeline that are yet to be seen. Past this, a signal takes the place of the latest. */
#define MAX_SIGNALS 1024

struct fence {
    struct object object;
    struct progress implied;
};

struct signal {
    uint64_t value; /* 0 for a binary semaphore. */
    struct progress implied;
};

struct semaphore {
    struct object object;
    bool is_timeline;
    size_t count, capacity;
    struct signal *signals;
};

/* Returns whether it advanced. */
static bool advance(struct progress *progress, const struct progress *to)
{
    bool advanced = false;
    for (size_t i = 0; i <= FOLLOWED_QUEUES; i++) {
        if (to->of[i] > progress->of[i]) {
            progress->of[i] = to->of[i];
            advanced = true;
        }
    }
    return advanced;
}

static bool has_reached(const struct progress *progress, const struct progress *goal)
{
    struct progress copy = *progress;
    return !advance(&copy, goal);
}

bool activity_has_finished(const struct tracker *tracker, const struct activity *activity)
{
    for (size_t i = 0; i <= FOLLOWED_QUEUES; i++) {
        const uint64_t finished = tracker->finished.of[i];
        if (activity->queues >> i & 1 && finished < activity->last_submit &&
            finished < tracker->submitted.of[i])
            return false;
    }
    return true;
}

static void note_finished(struct tracker *tracker, const struct progress *progress)
{
    if (!advance(&tracker->finished, progress))
        return;
    const struct trace_use_wait event = {has_reached(&tracker->finished, &tracker->submitted)};
    recorder_append(tracker->device->recorder, TRACE_EVENT_USE_WAIT, tracker->device->id, &event,
                    NULL, 0);
    resources_note_finished(tracker);
}

/* ---- Submits -------------------------------------------------------------------------------- */

static unsigned index_of(struct tracker *tracker, VkQueue queue)
{
    unsigned index = 0;
    while (index < FOLLOWED_QUEUES && tracker->queues[index] && tracker->queues[index] != queue)
        index++;
    if (index < FOLLOWED_QUEUES)
        tracker->queues[index] = queue;
    return index;
}

void queue_begin_submit(struct tracker *tracker, VkQueue queue)
{
    const unsigned index = tracker->queue = index_of(tracker, queue);
    tracker->submitted.of[index] = ++tracker->submits;
    if (index < FOLLOWED_QUEUES)
        tracker->implied[index].of[index] = tracker->submits;
}

/* What has finished once the semaphore has this value. */
static struct progress implied_by(struct tracker *tracker, VkSemaphore handle, uint64_t value)
{
    const struct semaphore *semaphore = object_find(tracker, SEMAPHORE, HANDLE(handle));
    struct progress implied = {0};
    for (size_t i = 0; semaphore && i < semaphore->count; i++) {
        if (semaphore->signals[i].value <= value)
            advance(&implied, &semaphore->signals[i].implied);
    }
    return implied;
}

void queue_wait_for(struct tracker *tracker, VkSemaphore semaphore, uint64_t value)
{
    const struct progress implied = implied_by(tracker, semaphore, value);
    if (tracker->queue < FOLLOWED_QUEUES)
        advance(&tracker->implied[tracker->queue], &implied);
}

static void forget_finished(const struct tracker *tracker, struct semaphore *semaphore)
{
    size_t kept = 0;
    for (size_t i = 0; semaphore->is_timeline && i < semaphore->count; i++) {
        if (!has_reached(&tracker->finished, &semaphore->signals[i].implied))
            semaphore->signals[kept++] = semaphore->signals[i];
    }
    semaphore->count = kept < MAX_SIGNALS ? kept : kept - 1;
}

void queue_signal(struct tracker *tracker, VkSemaphore handle, uint64_t value)
{
    struct semaphore *semaphore = object_find(tracker, SEMAPHORE, HANDLE(handle));
    if (!semaphore)
        return;
    forget_finished(tracker, semaphore);
    if (semaphore->count == semaphore->capacity) {
        const size_t capacity = semaphore->capacity ? 2 * semaphore->capacity : 1;
        struct signal *signals = reallocarray(semaphore->signals, capacity, sizeof *signals);
        if (!signals) {
            tracker_give_up(tracker, TRACE_UNKNOWN_GAVE_UP, NULL);
            return;
        }
        semaphore->signals = signals;
        semaphore->capacity = capacity;
    }
    semaphore->signals[semaphore->count++] =
        (struct signal){semaphore->is_timeline ? value : 0, tracker->implied[tracker->queue]};
}

void queue_signal_fence(struct tracker *tracker, VkQueue queue, VkFence handle)
{
    if (!handle)
        return;
    struct fence *fence = object_find(tracker, FENCE, HANDLE(handle));
    const bool is_new = !fence;
    if (is_new && !(fence = object_new(tracker, FENCE, HANDLE(handle), sizeof *fence)))
        return;
    fence->implied = tracker->implied[index_of(tracker, queue)];
    if (is_new)
        object_add(tracker, &fence->object, 0);
}

static void release_semaphore(struct tracker *tracker, struct object *object)
{
    free(((struct semaphore *)object)->signals);
    free(object);
}

static void add_semaphore(struct tracker *tracker, const VkSemaphoreCreateInfo *info,
                          uint64_t handle)
{
    const VkSemaphoreTypeCreateInfo *type =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    struct semaphore *semaphore = object_new(tracker, SEMAPHORE, handle, sizeof *semaphore);
    if (!semaphore)
        return;
    semaphore->object.release = release_semaphore;
    semaphore->is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    object_add(tracker, &semaphore->object, 0);
}

/* ---- Waits ---------------------------------------------------------------------------------- */

/* Other threads may submit during a wait, so what it covers is worked out before it. A wait for any
 * one of several fences or semaphores does not say which, and covers nothing. */
#define WAIT_HOOK(command, parameters, arguments, handle, covered) \
    VKAPI_ATTR VkResult VKAPI_CALL use_##command parameters        \
    {                                                              \
        const struct device *device = device_from(handle);         \
        struct progress progress = {0};                            \
        WITH_TRACKER (tracker, device)                             \
            progress = (covered);                                  \
        const VkResult result = device->below.command arguments;   \
        if (result != VK_SUCCESS)                                  \
            return result;                                         \
        WITH_TRACKER (tracker, device)                             \
            note_finished(tracker, &progress);                     \
        return result;                                             \
    }

static struct progress implied_by_fences(struct tracker *tracker, uint32_t count,
                                         const VkFence *fences, bool all)
{
    struct progress implied = {0};
    for (uint32_t i = 0; (all || count == 1) && i < count; i++) {
        const struct fence *fence = object_find(tracker, FENCE, HANDLE(fences[i]));
        if (fence)
            advance(&implied, &fence->implied);
    }
    return implied;
}

static struct progress implied_by_semaphores(struct tracker *tracker,
                                             const VkSemaphoreWaitInfo *info)
{
    const bool all = !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) || info->semaphoreCount == 1;
    struct progress implied = {0};
    for (uint32_t i = 0; all && i < info->semaphoreCount; i++) {
        const struct progress more = implied_by(tracker, info->pSemaphores[i], info->pValues[i]);
        advance(&implied, &more);
    }
    return implied;
}

#define TIMELINE_HOOKS(suffix)                                                        \
    WAIT_HOOK(WaitSemaphores##suffix,                                                 \
              (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout),   \
              (handle, info, timeout), handle, implied_by_semaphores(tracker, info))  \
    VKAPI_ATTR VkResult VKAPI_CALL use_GetSemaphoreCounterValue##suffix(              \
        VkDevice handle, VkSemaphore semaphore, uint64_t *value)                      \
    {                                                                                 \
        const struct device *device = device_from(handle);                            \
        const VkResult result =                                                       \
            device->below.GetSemaphoreCounterValue##suffix(handle, semaphore, value); \
        if (result != VK_SUCCESS)                                                     \
            return result;                                                            \
        WITH_TRACKER (tracker, device) {                                              \
            const struct progress progress = implied_by(tracker, semaphore, *value);  \
            note_finished(tracker, &progress);                                        \
        }                                                                             \
        return result;                                                                \
    }

// clang-format off
WAIT_HOOK(DeviceWaitIdle, (VkDevice handle), (handle), handle, tracker->submitted)
WAIT_HOOK(QueueWaitIdle, (VkQueue queue), (queue), queue,
          tracker->implied[index_of(tracker, queue)])
WAIT_HOOK(GetFenceStatus, (VkDevice handle, VkFence fence), (handle, fence), handle,
          implied_by_fences(tracker, 1, &fence, true))
WAIT_HOOK(WaitForFences,
          (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout),
          (handle, count, fences, all, timeout), handle,
          implied_by_fences(tracker, count, fences, all))
TIMELINE_HOOKS()
TIMELINE_HOOKS(KHR)
CREATE_HOOK(CreateSemaphore, VkSemaphoreCreateInfo, VkSemaphore, add_semaphore)
DESTROY_HOOK(DestroySemaphore, VkSemaphore, SEMAPHORE)
DESTROY_HOOK(DestroyFence, VkFence, FENCE)
// clang-format on
