/* What the stops of the tour share. */
#pragma once

#include "tests/programs/support/gpu.h"
#include "tests/shims/mock/compat.h"
#include "tests/shims/mock/mock.h"

struct stop {
    const char *name;
    void (*run)(struct gpu *gpu);
    uint32_t minor; /* Of the Vulkan version. */
    const char *extensions[17];
    uint32_t features[6]; /* Structure types. */
    const char *instance_extensions[3];
};

/* Each list ends with an empty row. */
extern const struct stop memory_stops[], object_stops[], pipeline_stops[], queue_stops[],
    sparse_stops[];

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
enum {
    FEATURES_MAINTENANCE_5 = 1000470000,
    FEATURES_MAINTENANCE_6 = 1000545000,
    FEATURES_SHADER_OBJECT = 1000482000,
};

#define NAME(gpu, type, handle, name) gpu_name(gpu, VK_OBJECT_TYPE_##type, HANDLE(handle), name)

/* A command that the headers may lack: COMPAT_PROC(gpu, MapMemory2)(...). */
#define COMPAT_PROC(gpu, name) ((compat_##name)gpu_proc(gpu, "vk" #name))

void snapshot(struct gpu *gpu, const char *name);
void tell(const char *key, uint64_t value);

/* `next`, behind a new mock_probe if TOUR_PROBES is set. The mock must meet each exactly once. */
const void *probe(const void *next);

/* Memory of the first type among `type_bits`. */
VkDeviceMemory named_memory(const struct gpu *gpu, const char *name, VkDeviceSize size,
                            uint32_t type_bits, const void *next);
VkBuffer named_buffer(const struct gpu *gpu, const char *name, VkBufferCreateInfo info,
                      VkMemoryRequirements *needs);

/* Tells the image's size under its name, unless `needs` is NULL. */
VkImage named_image(const struct gpu *gpu, const char *name, VkImageCreateInfo info,
                    VkMemoryRequirements *needs);
