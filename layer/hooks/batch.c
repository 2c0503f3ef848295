#include "layer/hooks/batch.h"

#include <stdlib.h>

#include "layer/hooks/object.h"
#include "layer/process/guest.h"

/* A deferred batch, whose handles the driver has yet to write. */
struct pending_batch {
    struct pending_batch *next;
    VkDeferredOperationKHR operation;
    struct batch batch;
    uint32_t stack;
};

/* Returns whether all of the batch was made. */
static bool record_made(const struct device *device, const struct batch *batch, uint32_t stack)
{
    bool is_whole = true;
    for (uint32_t i = 0; i < batch->count; i++) {
        struct trace_create_object event = {.stack = stack, .kind = batch->kind};
        memcpy(&event.handle, (const char *)batch->handles + i * sizeof event.handle,
               sizeof event.handle);
        if (event.handle) {
            if (batch->describe)
                batch->describe(batch->infos, i, &event);
            RECORD_OBJECT(device, &event);
        } else {
            is_whole = false;
        }
    }
    return is_whole;
}

static void record_if_failed(const struct device *device, const struct batch *batch,
                             VkResult result, uint32_t stack)
{
    if (result < VK_SUCCESS)
        record_failure(device, batch->hook, result,
                       &(struct trace_call_failed){
                           .action = TRACE_ACTION_CREATE, .kind = batch->kind, .stack = stack});
}

/* Once recording has stopped, nothing is worth waiting for. */
static bool lock_pending(struct device *device)
{
    struct trace_queue *queue = &device->recorder->queue;
    if (!trace_queue_is_closed(queue) && guest_lock(&device->pending_lock, GUEST_CALL_WAIT_MS))
        return true;
    if (!trace_queue_is_closed(queue))
        trace_queue_close(queue, TRACE_LOSS_BLOCKED);
    return false;
}

/* Forgets the operation's batch, after recording it if it is `complete`. That happens under the
 * lock, so no thread learns of the completion before the pipelines are in the queue. */
static void end_deferral(struct device *device, VkDeferredOperationKHR operation, bool complete)
{
    const struct guest guest = guest_enter();
    if (lock_pending(device)) {
        struct pending_batch **link = &device->pending;
        while (*link && (*link)->operation != operation)
            link = &(*link)->next;
        struct pending_batch *found = *link;
        if (found)
            *link = found->next;
        const bool is_whole =
            !found || !complete || record_made(device, &found->batch, found->stack);
        pthread_mutex_unlock(&device->pending_lock);
        if (!is_whole)
            record_if_failed(device, &found->batch,
                             device->next.GetDeferredOperationResultKHR(device->handle, operation),
                             found->stack);
        free(found);
    }
    guest_leave(guest);
}

static void defer(struct device *device, const struct batch *batch,
                  VkDeferredOperationKHR operation, uint32_t stack)
{
    const struct guest guest = guest_enter();
    struct pending_batch *pending = malloc(sizeof *pending);
    recorder_origin(device->recorder, device->id); /* Notices an inherited device. */
    if (!pending) {
        trace_queue_close(&device->recorder->queue, TRACE_LOSS_NO_MEMORY);
    } else if (lock_pending(device)) {
        *pending = (struct pending_batch){device->pending, operation, *batch, stack};
        device->pending = pending;
        pthread_mutex_unlock(&device->pending_lock);
    } else {
        free(pending);
    }
    guest_leave(guest);
}

VkResult batch_record(struct device *device, const struct batch *batch,
                      VkDeferredOperationKHR operation, VkResult result)
{
    if (operation)
        end_deferral(device, operation, false);
    if (result == VK_OPERATION_DEFERRED_KHR)
        defer(device, batch, operation, current_stack(device));
    else if (result != VK_ERROR_VALIDATION_FAILED_EXT) /* Then no handle has been written. */
        record_made(device, batch, current_stack(device));
    record_if_failed(device, batch, result, 0);
    return result;
}

void batches_release_device(struct device *device)
{
    while (device->pending) {
        struct pending_batch *pending = device->pending;
        device->pending = pending->next;
        free(pending);
    }
    pthread_mutex_destroy(&device->pending_lock);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateDeferredOperationKHR(
    VkDevice handle, const VkAllocationCallbacks *allocator, VkDeferredOperationKHR *operation)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.CreateDeferredOperationKHR(handle, allocator, operation);
    if (result == VK_SUCCESS)
        record_creation(device, TRACE_KIND_DEFERRED_OPERATION, HANDLE(*operation));
    RECORD_IF_FAILED(device, result, CREATING(DEFERRED_OPERATION));
    return result;
}

/* A program can learn in three ways that an operation is complete. */

VKAPI_ATTR VkResult VKAPI_CALL hook_DeferredOperationJoinKHR(VkDevice handle,
                                                             VkDeferredOperationKHR operation)
{
    struct device *device = device_from(handle);
    struct address_scope scope;
    VkResult result;
    IN_SCOPE(&scope, device, PIPELINE,
             result = device->next.DeferredOperationJoinKHR(handle, operation));
    if (result == VK_SUCCESS)
        end_deferral(device, operation, true);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_GetDeferredOperationResultKHR(VkDevice handle,
                                                                  VkDeferredOperationKHR operation)
{
    struct device *device = device_from(handle);
    const VkResult result = device->next.GetDeferredOperationResultKHR(handle, operation);
    if (result != VK_NOT_READY)
        end_deferral(device, operation, true);
    return result;
}

VKAPI_ATTR uint32_t VKAPI_CALL
hook_GetDeferredOperationMaxConcurrencyKHR(VkDevice handle, VkDeferredOperationKHR operation)
{
    const uint32_t threads =
        device_from(handle)->next.GetDeferredOperationMaxConcurrencyKHR(handle, operation);
    if (!threads)
        hook_GetDeferredOperationResultKHR(handle, operation);
    return threads;
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyDeferredOperationKHR(VkDevice handle,
                                                            VkDeferredOperationKHR operation,
                                                            const VkAllocationCallbacks *allocator)
{
    struct device *device = device_from(handle);
    end_deferral(device, operation, false);
    record_destroy(device, TRACE_KIND_DEFERRED_OPERATION, HANDLE(operation));
    device->next.DestroyDeferredOperationKHR(handle, operation, allocator);
}
