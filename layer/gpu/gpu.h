/* What the layer can learn about a GPU: from Vulkan on any driver, and from the kernel on amdgpu.
 * Knows nothing of dispatch tables, the recorder or the log. */
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include "layer/gpu/fdinfo.h"
#include "trace/event/event.h"
#include "trace/event/info.h"

/* A physical device and the next layer's functions for it. */
struct gpu_access {
    VkPhysicalDevice physical;
    PFN_vkGetPhysicalDeviceProperties GetProperties;
    PFN_vkGetPhysicalDeviceMemoryProperties GetMemoryProperties;
    /* The core or KHR forms, whichever works on this instance; NULL if neither does. */
    PFN_vkGetPhysicalDeviceProperties2 GetProperties2;
    PFN_vkGetPhysicalDeviceMemoryProperties2 GetMemoryProperties2;
    /* What the device supports. Read only while describing. */
    const VkExtensionProperties *extensions;
    uint32_t extension_count;
};

struct gpu {
    struct trace_gpu info; /* Complete but for `index`. */
    uint32_t heap_count, type_count;
    /* Past the last of each, `heap` is TRACE_HEAP_NONE. */
    struct trace_vulkan_heap heaps[VK_MAX_MEMORY_HEAPS];
    struct trace_memory_type types[VK_MAX_MEMORY_TYPES];
    bool has_budget;
    struct fdinfo_reader fdinfo;
};

/* Cannot fail: whatever the kernel does not tell comes from Vulkan. Wakes a sleeping GPU, so it is
 * for one on which a device has been created. */
void gpu_describe(struct gpu *gpu, const struct gpu_access *access);

/* Fills in `driver` and `driver_id`, which needs no device and wakes no GPU. */
void gpu_describe_driver(struct trace_gpu *info, const struct gpu_access *access);

struct gpu_sample {
    struct trace_sample totals;
    struct trace_heap_sample heaps[VK_MAX_MEMORY_HEAPS]; /* `budget` is 0 if unknown. */
};

/* Reads the process's totals. Called by the worker a few times a second while a device exists, so
 * it is cheap in a process with many descriptors too. totals.present is 0 if there are none.
 * One thread at a time. RADV asks the kernel for the budget, which keeps an idle GPU awake. */
void gpu_sample(struct gpu *gpu, const struct gpu_access *access, struct gpu_sample *sample);

/* The budget and usage of a memory type's heap; zeros if they are unknown. Any thread may ask. */
struct trace_heap_sample gpu_budget_of_type(const struct gpu *gpu, const struct gpu_access *access,
                                            uint32_t type);

bool gpu_has_extension(const struct gpu_access *access, const char *name);
