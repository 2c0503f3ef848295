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
    /* What the device supports. Read only by gpu_describe(). */
    const VkExtensionProperties *extensions;
    uint32_t extension_count;
};

struct gpu {
    struct trace_gpu info; /* Complete but for `index`. */
    struct {
        enum trace_heap heap;
        VkMemoryPropertyFlags properties;
    } types[VK_MAX_MEMORY_TYPES];               /* TRACE_HEAP_NONE past the last type. */
    enum trace_heap heaps[VK_MAX_MEMORY_HEAPS]; /* By Vulkan's heap index. */
    bool has_budget;
    struct fdinfo_reader fdinfo;
};

/* Cannot fail: whatever the kernel does not tell comes from Vulkan. Wakes a sleeping GPU, so it is
 * for one on which a device has been created. */
void gpu_describe(struct gpu *gpu, const struct gpu_access *access);

/* Reads the process's totals. Called by the worker a few times a second while a device exists, so
 * it is cheap in a process with many descriptors too. sample->present is 0 if there are none.
 * One thread at a time. RADV asks the kernel for the budget, which keeps an idle GPU awake. */
void gpu_sample(struct gpu *gpu, const struct gpu_access *access, struct trace_sample *sample);

bool gpu_has_extension(const struct gpu_access *access, const char *name);
