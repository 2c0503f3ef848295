/* Pipelines and shader objects are created in batches, which may succeed in part, and which a
 * deferred operation may complete on another thread long after the call has returned. */
#pragma once

#include "layer/loader/dispatch.h"

struct batch {
    enum trace_kind kind;
    uint32_t count;
    const void *infos;   /* The program's array, which it must keep until the batch is complete. */
    const void *handles; /* Likewise. Those that failed are null. */
    /* Fills in the flags, subtype and stages of element `index`. */
    void (*describe)(const void *infos, uint32_t index, struct trace_create_object *event);
    const char *hook; /* Its __func__. */
};

/* Records what the batch made, now or once `operation` is seen to be complete. Returns `result`. */
VkResult batch_record(struct device *device, const struct batch *batch,
                      VkDeferredOperationKHR operation, VkResult result);

void batches_release_device(struct device *device);
