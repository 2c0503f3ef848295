/* The kinds of object that are recorded, and the hooks that most of them have in common. */
#pragma once

#include "layer/hooks/record.h"

#define PLAIN_TYPE(X, name, kind, type, marker_type) X(kind, type, marker_type)

/* X(enum trace_kind, VkObjectType, VkDebugReportObjectTypeEXT), the most often named first. */
#define OBJECT_TYPES(X)                                                                   \
    X(BUFFER, VK_OBJECT_TYPE_BUFFER, BUFFER)                                              \
    X(IMAGE, VK_OBJECT_TYPE_IMAGE, IMAGE)                                                 \
    X(ALLOCATION, VK_OBJECT_TYPE_DEVICE_MEMORY, DEVICE_MEMORY)                            \
    X(COMMAND_BUFFER, VK_OBJECT_TYPE_COMMAND_BUFFER, COMMAND_BUFFER)                      \
    X(PIPELINE, VK_OBJECT_TYPE_PIPELINE, PIPELINE)                                        \
    X(SHADER, COMPAT_OBJECT_SHADER, UNKNOWN)                                              \
    X(DESCRIPTOR_SET, VK_OBJECT_TYPE_DESCRIPTOR_SET, DESCRIPTOR_SET)                      \
    PLAIN_OBJECTS(PLAIN_TYPE, X)                                                          \
    X(COMMAND_POOL, VK_OBJECT_TYPE_COMMAND_POOL, COMMAND_POOL)                            \
    X(DESCRIPTOR_POOL, VK_OBJECT_TYPE_DESCRIPTOR_POOL, DESCRIPTOR_POOL)                   \
    X(QUERY_POOL, VK_OBJECT_TYPE_QUERY_POOL, QUERY_POOL)                                  \
    X(GPU_EVENT, VK_OBJECT_TYPE_EVENT, EVENT)                                             \
    X(SWAPCHAIN, VK_OBJECT_TYPE_SWAPCHAIN_KHR, SWAPCHAIN_KHR)                             \
    X(ACCELERATION_STRUCTURE, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR,                  \
      ACCELERATION_STRUCTURE_KHR)                                                         \
    X(ACCELERATION_STRUCTURE_NV, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_NV,                \
      ACCELERATION_STRUCTURE_NV)                                                          \
    X(MICROMAP, VK_OBJECT_TYPE_MICROMAP_EXT, UNKNOWN)                                     \
    X(VIDEO_SESSION, VK_OBJECT_TYPE_VIDEO_SESSION_KHR, UNKNOWN)                           \
    X(VIDEO_PARAMETERS, VK_OBJECT_TYPE_VIDEO_SESSION_PARAMETERS_KHR, UNKNOWN)             \
    X(INDIRECT_LAYOUT, COMPAT_OBJECT_INDIRECT_COMMANDS_LAYOUT, UNKNOWN)                   \
    X(INDIRECT_SET, COMPAT_OBJECT_INDIRECT_EXECUTION_SET, UNKNOWN)                        \
    X(TENSOR, COMPAT_OBJECT_TENSOR, UNKNOWN)                                              \
    X(DATA_GRAPH_SESSION, COMPAT_OBJECT_GRAPH_SESSION, UNKNOWN)                           \
    X(DEFERRED_OPERATION, VK_OBJECT_TYPE_DEFERRED_OPERATION_KHR, UNKNOWN)                 \
    X(PIPELINE_BINARY, COMPAT_OBJECT_PIPELINE_BINARY, UNKNOWN)                            \
    X(PERFORMANCE_CONFIGURATION, VK_OBJECT_TYPE_PERFORMANCE_CONFIGURATION_INTEL, UNKNOWN) \
    X(EXTERNAL_COMPUTE_QUEUE, COMPAT_OBJECT_EXTERNAL_COMPUTE_QUEUE, UNKNOWN)

/* OBJECT_TYPE_BUFFER and so on, by the name of the kind. */
enum {
#define X(kind, type, marker_type) OBJECT_TYPE_##kind = (type),
    OBJECT_TYPES(X)
#undef X
};

/* Runs `call` as the creation or destruction of an object of that kind, which the driver's address
 * reports are then about. */
#define IN_SCOPE(scope, device, kind, call)                               \
    do {                                                                  \
        addresses_enter(scope, device, (VkObjectType)OBJECT_TYPE_##kind); \
        call;                                                             \
        addresses_leave(scope);                                           \
    } while (0)

#define RECORD_OBJECT(device, event) \
    record(device, TRACE_EVENT_CREATE_OBJECT, event, sizeof(struct trace_create_object))

/* Defines the hook of a command that creates one object. `finish(device, info, event)` gets an
 * event with the handle, kind and stack filled in, adds the rest and records it. */
#define CREATE_HOOK(command, Info, Object, KIND, finish)                                           \
    VKAPI_ATTR VkResult VKAPI_CALL hook_##command(                                                 \
        VkDevice handle, const Info *info, const VkAllocationCallbacks *allocator, Object *object) \
    {                                                                                              \
        struct device *device = device_from(handle);                                               \
        struct address_scope scope;                                                                \
        VkResult result;                                                                           \
        IN_SCOPE(&scope, device, KIND,                                                             \
                 result = device->next.command(handle, info, allocator, object));                  \
        if (result == VK_SUCCESS) {                                                                \
            struct trace_create_object event = {.handle = HANDLE(*object),                         \
                                                .stack = current_stack(device),                    \
                                                .kind = TRACE_KIND_##KIND};                        \
            finish(device, info, &event);                                                          \
            if (!event.size)                                                                       \
                record_backing(device, TRACE_KIND_##KIND, event.handle, &scope);                   \
        }                                                                                          \
        RECORD_IF_FAILED(device, result, CREATING(KIND));                                          \
        return result;                                                                             \
    }

#define DESTROY_HOOK(command, Object, KIND)                                              \
    VKAPI_ATTR void VKAPI_CALL hook_##command(VkDevice handle, Object object,            \
                                              const VkAllocationCallbacks *allocator)    \
    {                                                                                    \
        struct device *device = device_from(handle);                                     \
        struct address_scope scope;                                                      \
        record_destroy(device, TRACE_KIND_##KIND, HANDLE(object));                       \
        IN_SCOPE(&scope, device, KIND, device->next.command(handle, object, allocator)); \
    }

/* The `finish` of an object of which there is nothing more to say. */
static inline void record_plain(const struct device *device, const void *info,
                                struct trace_create_object *event)
{
    RECORD_OBJECT(device, event);
}

/* The same for a command that CREATE_HOOK does not fit. Inlined, to add no frame to the stack. */
static inline __attribute__((always_inline)) void
record_creation(const struct device *device, enum trace_kind kind, uint64_t handle)
{
    const uint32_t stack = current_stack(device);
    RECORD(device, CREATE_OBJECT, create_object, .handle = handle, .stack = stack, .kind = kind);
}

/* The object dies with its owner. */
static inline void record_adopt(const struct device *device, enum trace_kind kind, uint64_t handle,
                                enum trace_kind owner_kind, uint64_t owner)
{
    RECORD(device, ADOPT, adopt, .handle = handle, .owner = owner, .kind = kind,
           .owner_kind = owner_kind);
}
