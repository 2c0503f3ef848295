/* The shapes that most hooks of this folder have. */
#pragma once

#include "layer/use/tracker.h"

#define UNWRAP(...) __VA_ARGS__

/* A vkCmd command with these further parameters. `note` adds to `list`. */
#define COMMAND_HOOK(command, parameters, arguments, note)                                \
    VKAPI_ATTR void VKAPI_CALL use_##command(VkCommandBuffer commands, UNWRAP parameters) \
    {                                                                                     \
        const struct device *device = device_from(commands);                              \
        struct command_list *list = list_of(device, commands);                            \
        note;                                                                             \
        device->below.command(commands, UNWRAP arguments);                                \
    }

/* `add(tracker, info, handle)` hears of each new object. */
#define CREATE_HOOK(command, Info, Object, add)                                                    \
    VKAPI_ATTR VkResult VKAPI_CALL use_##command(                                                  \
        VkDevice handle, const Info *info, const VkAllocationCallbacks *allocator, Object *object) \
    {                                                                                              \
        const struct device *device = device_from(handle);                                         \
        const VkResult result = device->below.command(handle, info, allocator, object);            \
        if (result != VK_SUCCESS)                                                                  \
            return result;                                                                         \
        WITH_TRACKER (tracker, device)                                                             \
            add(tracker, info, HANDLE(*object));                                                   \
        return result;                                                                             \
    }

#define DESTROY_HOOK(command, Object, type)                                          \
    VKAPI_ATTR void VKAPI_CALL use_##command(VkDevice handle, Object object,         \
                                             const VkAllocationCallbacks *allocator) \
    {                                                                                \
        const struct device *device = device_from(handle);                           \
        WITH_TRACKER (tracker, device)                                               \
            object_remove(tracker, type, HANDLE(object));                            \
        device->below.command(handle, object, allocator);                            \
    }
