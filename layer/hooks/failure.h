/* Recording the calls that fail. Whether the program recovers is decided on replay. */
#pragma once

#include "layer/loader/dispatch.h"

/* For the end of a hook: RECORD_IF_FAILED(device, result, CREATING(BUFFER), .size = size). The
 * arguments after the result are fields of struct trace_call_failed, and are evaluated only after
 * an error. */
#define RECORD_IF_FAILED(device, result, ...)                                                   \
    do {                                                                                        \
        if (__builtin_expect((result) < VK_SUCCESS, 0))                                         \
            record_failure(device, __func__, result, &(struct trace_call_failed){__VA_ARGS__}); \
    } while (0)

#define TARGET(KIND, handle) .target = (handle), .target_kind = TRACE_KIND_##KIND
#define CREATING(KIND) .action = TRACE_ACTION_CREATE, .kind = TRACE_KIND_##KIND
#define BINDING(KIND, handle) \
    .action = TRACE_ACTION_BIND, .kind = TRACE_KIND_##KIND, TARGET(KIND, handle)
#define MAPPING(memory) \
    .action = TRACE_ACTION_MAP, .kind = TRACE_KIND_ALLOCATION, TARGET(ALLOCATION, memory)

/* Records the call if `result` means a lack of memory or room. `hook` is the hook's __func__. Fills
 * in the result, and the stack unless `call` has one. */
void record_failure(const struct device *device, const char *hook, VkResult result,
                    struct trace_call_failed *call) __attribute__((cold));

/* Records a failed vkAllocateMemory, whatever its result. `wanted` is the event that a success
 * would have had. */
void record_failed_allocation(const struct device *device, const VkMemoryAllocateInfo *info,
                              const struct trace_create_memory *wanted, VkResult result)
    __attribute__((cold));
