/* What hooks record with.
 *
 * A hook calls down, appends raw facts and returns the driver's result. It keeps no table of
 * objects, allocates nothing and makes no system call. The exceptions are a deferred batch of
 * pipelines, identifying a file descriptor, reading the budget when an allocation has failed, and
 * the settings `use`, `touch` and `tracy`. A creation is recorded after the call and a destruction
 * before it, since another thread may be given the handle the moment it is free. */
#pragma once

#include "layer/hooks/addresses.h"
#include "layer/hooks/failure.h"
#include "layer/loader/chain.h"
#include "layer/loader/dispatch.h"
#include "layer/stacks/stacks.h"
#include "layer/touch/touch.h"

/* Fields beyond `size` read as zero. */
static inline __attribute__((always_inline)) void
record(const struct device *device, enum trace_event_type type, const void *fields, size_t size)
{
    struct recorder *recorder = device->recorder;
    if (__builtin_expect(recorder->listener != NULL, 0)) {
        union trace_fields copy; /* So that the usual path can keep the fields in registers. */
        memset(&copy, 0, sizeof copy);
        recorder_append(recorder, type, device->id, memcpy(&copy, fields, size), NULL, 0);
        return;
    }
    trace_queue_append(&recorder->queue, type, recorder_origin(recorder, device->id), fields, size);
}

/* RECORD(device, BIND, bind, .handle = ...): an event of TRACE_EVENTS that has no tail. */
#define RECORD(device, constant, name, ...)                                     \
    record(device, TRACE_EVENT_##constant, &(struct trace_##name){__VA_ARGS__}, \
           sizeof(struct trace_##name))

static inline __attribute__((always_inline)) uint32_t current_stack(const struct device *device)
{
    struct recorder *recorder = device->recorder;
    return recorder->stacks ? stack_table_capture(recorder->stacks, recorder) : 0;
}

static inline __attribute__((always_inline)) void
record_destroy(const struct device *device, enum trace_kind kind, uint64_t handle)
{
    const bool has_pages =
        kind == TRACE_KIND_BUFFER || kind == TRACE_KIND_IMAGE || kind == TRACE_KIND_ALLOCATION;
    if (has_pages && __builtin_expect(device->touch != NULL, 0))
        touch_destroy(device, kind, handle);
    if (handle)
        RECORD(device, DESTROY, destroy, handle, kind);
}

static inline __attribute__((always_inline)) void record_bind(const struct device *device,
                                                              enum trace_kind kind, uint64_t handle,
                                                              VkDeviceMemory memory,
                                                              VkDeviceSize offset)
{
    RECORD(device, BIND, bind, .handle = handle, .kind = kind, .host = HANDLE(memory),
           .host_kind = TRACE_KIND_ALLOCATION, .offset = offset);
    if ((kind == TRACE_KIND_BUFFER || kind == TRACE_KIND_IMAGE) &&
        __builtin_expect(device->touch != NULL, 0))
        touch_bind(device, kind, handle, memory, offset);
}

/* Whether one bind of a batch took effect. When a batch fails, the state of each of its resources
 * is undefined, unless the program asked for the status of that bind. */
static inline bool bind_succeeded(VkResult batch, const void *chain)
{
    if (batch == VK_SUCCESS)
        return true;
    const struct compat_bind_memory_status *status = chain_find(chain, COMPAT_BIND_MEMORY_STATUS);
    return status && *status->pResult == VK_SUCCESS;
}

/* Defines the hook of vkBindBufferMemory2 or a command like it. `record_one(device, bind, count,
 * binds)` records each bind that took effect. `resource` is the member of Info that is bound. */
#define BINDS_HOOK(command, Info, KIND, resource, record_one)                      \
    VKAPI_ATTR VkResult VKAPI_CALL hook_##command(VkDevice handle, uint32_t count, \
                                                  const Info *binds)               \
    {                                                                              \
        const struct device *device = device_from(handle);                         \
        const VkResult result = device->next.command(handle, count, binds);        \
        uint64_t failed = 0;                                                       \
        for (uint32_t i = 0; i < count; i++) {                                     \
            if (bind_succeeded(result, binds[i].pNext))                            \
                record_one(device, &binds[i], count, binds);                       \
            else if (!failed)                                                      \
                failed = HANDLE(binds[i].resource);                                \
        }                                                                          \
        RECORD_IF_FAILED(device, result, BINDING(KIND, failed));                   \
        return result;                                                             \
    }

/* One plane of an image, or one bind index of a session. */
static inline void record_bind_part(const struct device *device, enum trace_kind kind,
                                    uint64_t handle, uint32_t part, VkDeviceMemory memory,
                                    VkDeviceSize offset, VkDeviceSize size)
{
    RECORD(device, BIND_RANGE, bind_range, .handle = handle, .kind = kind, .memory = HANDLE(memory),
           .offset = offset, .size = size, .resource_offset = TRACE_PART_OFFSET(part));
}

/* Puts a new object into the memory that the driver made for it, if the driver reported any. */
static inline void record_backing(const struct device *device, enum trace_kind kind,
                                  uint64_t handle, const struct address_scope *scope)
{
    if (scope->size)
        RECORD(device, BIND, bind, .handle = handle, .kind = kind, .host = scope->address,
               .host_kind = TRACE_KIND_DRIVER_MEMORY, .size = scope->size);
}

/* 64-bit flags chained as `type` replace the 32-bit field. */
static inline uint64_t widest_flags(const void *chain, uint32_t type, uint64_t field)
{
    const struct compat_flags_2 *wide = chain_find(chain, type);
    return wide ? wide->flags : field;
}
