/* Recording which pages of buffers and images a CPU driver reads and writes. See docs/use.md.
 *
 * The driver and the program reach an allocation through two mappings of the same pages. A scan
 * asks the kernel which pages of the driver's mapping have been faulted in, and unmaps them again.
 * It never waits for a queue. All but the first three functions are for a device that has
 * `touch`. */
#pragma once

#include "layer/loader/chain.h"
#include "layer/loader/dispatch.h"

/* Why touches cannot be recorded on this GPU, or NULL. */
const char *touch_obstacle(const struct trace_gpu *gpu);

/* Adds the extension that a device needs for this, if any. Returns whether it can be tracked. */
bool touch_prepare_device(const struct instance *instance, const struct gpu_access *access,
                          struct extension_list *extensions);

/* Sets device->touch, unless memory has run out or the page map cannot be opened. */
void touch_start(struct device *device);
void touch_stop(struct device *device);

/* These two make the driver's call themselves. Shared memory is not tracked. */
VkResult touch_allocate(const struct device *device, const VkMemoryAllocateInfo *info,
                        const VkAllocationCallbacks *allocator, VkDeviceMemory *memory,
                        bool is_shared);
void touch_free(const struct device *device, VkDeviceMemory memory,
                const VkAllocationCallbacks *allocator);

/* Turns the pointer that the driver has returned for a mapping into the program's. */
void touch_redirect(const struct device *device, VkDeviceMemory memory, void **data);

/* `levels` is 0 for a buffer. */
void touch_create(const struct device *device, enum trace_kind kind, uint64_t handle, uint64_t size,
                  uint32_t levels);
void touch_bind(const struct device *device, enum trace_kind kind, uint64_t handle,
                VkDeviceMemory memory, VkDeviceSize offset);

/* For a buffer, image or allocation, before its destruction is recorded. */
void touch_destroy(const struct device *device, enum trace_kind kind, uint64_t handle);

void touch_before_submit(const struct device *device);
void touch_after_frame(const struct device *device);
