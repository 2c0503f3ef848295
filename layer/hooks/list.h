/* Every command that the layer intercepts or calls, listed once. The lists become the dispatch
 * tables, their loading, the hooks' prototypes and the lookup by name. Any other command goes
 * straight to the next layer, at no cost. */
#pragma once

#include "layer/compat.h"

/* X(name, function pointer type) for a command that the oldest headers have. */
#define KNOWN(X, name) X(name, PFN_vk##name)

// clang-format off

/* Called, and not intercepted. */
#define INSTANCE_CALLS(X)                                                                          \
    KNOWN(X, EnumeratePhysicalDevices)                                                             \
    KNOWN(X, EnumerateDeviceExtensionProperties)                                                   \
    KNOWN(X, GetPhysicalDeviceProperties)                                                          \
    KNOWN(X, GetPhysicalDeviceProperties2)                                                         \
    KNOWN(X, GetPhysicalDeviceProperties2KHR)                                                      \
    KNOWN(X, GetPhysicalDeviceFeatures2)                                                           \
    KNOWN(X, GetPhysicalDeviceFeatures2KHR)                                                        \
    KNOWN(X, GetPhysicalDeviceMemoryProperties)                                                    \
    KNOWN(X, GetPhysicalDeviceMemoryProperties2)                                                   \
    KNOWN(X, GetPhysicalDeviceMemoryProperties2KHR)                                                \
    KNOWN(X, GetPhysicalDeviceQueueFamilyProperties)                                               \
    KNOWN(X, CreateDebugUtilsMessengerEXT)                                                         \
    KNOWN(X, DestroyDebugUtilsMessengerEXT)

#define DEVICE_CALLS(X)                                                                            \
    KNOWN(X, GetImageMemoryRequirements)                                                           \
    KNOWN(X, GetImageMemoryRequirements2)                                                          \
    KNOWN(X, GetImageMemoryRequirements2KHR)                                                       \
    KNOWN(X, GetImageSparseMemoryRequirements)                                                     \
    KNOWN(X, GetSwapchainImagesKHR)

#define INSTANCE_HOOKS(X)                                                                          \
    KNOWN(X, DestroyInstance)                                                                      \
    KNOWN(X, CreateDevice)

/* Intercepted even on a device that is not recorded. */
#define DEVICE_LIFE_HOOKS(X)                                                                       \
    KNOWN(X, DestroyDevice)

#define DEVICE_RECORD_HOOKS(X)                                                                     \
    /* memory.c */                                                                                 \
    KNOWN(X, AllocateMemory)                                                                       \
    KNOWN(X, FreeMemory)                                                                           \
    KNOWN(X, MapMemory)                                                                            \
    KNOWN(X, UnmapMemory)                                                                          \
    KNOWN(X, FlushMappedMemoryRanges)                                                              \
    KNOWN(X, InvalidateMappedMemoryRanges)                                                         \
    /* buffer.c */                                                                                 \
    KNOWN(X, CreateBuffer)                                                                         \
    KNOWN(X, DestroyBuffer)                                                                        \
    KNOWN(X, BindBufferMemory)                                                                     \
    KNOWN(X, BindBufferMemory2)                                                                    \
    KNOWN(X, BindBufferMemory2KHR)                                                                 \
    /* image.c */                                                                                  \
    KNOWN(X, CreateImage)                                                                          \
    KNOWN(X, DestroyImage)                                                                         \
    KNOWN(X, BindImageMemory)                                                                      \
    KNOWN(X, BindImageMemory2)                                                                     \
    KNOWN(X, BindImageMemory2KHR)                                                                  \
    /* name.c */                                                                                   \
    KNOWN(X, SetDebugUtilsObjectNameEXT)                                                           \
    /* queue.c */                                                                                  \
    KNOWN(X, GetDeviceQueue)                                                                       \
    KNOWN(X, GetDeviceQueue2)                                                                      \
    KNOWN(X, QueueSubmit)                                                                          \
    KNOWN(X, QueueSubmit2)                                                                         \
    KNOWN(X, QueueSubmit2KHR)                                                                      \
    KNOWN(X, QueuePresentKHR)                                                                      \
    KNOWN(X, QueueInsertDebugUtilsLabelEXT)

// clang-format on

#define DEVICE_HOOKS(X) DEVICE_LIFE_HOOKS(X) DEVICE_RECORD_HOOKS(X)

/* hook_AllocateMemory and so on. */
#define DECLARE_HOOK(name, type) __typeof__(*(type)0) hook_##name;
INSTANCE_HOOKS(DECLARE_HOOK)
DEVICE_HOOKS(DECLARE_HOOK)
KNOWN(DECLARE_HOOK, CreateInstance)
#undef DECLARE_HOOK
