/* What the parts of the mock driver share. mock.h says how it behaves. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <vulkan/vk_icd.h>

#include "tests/shims/mock/compat.h"
#include "tests/shims/mock/mock.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Objects of the kinds from KIND_STATEFUL on have distinct handles whatever MOCK_HANDLES says. */
enum kind {
    KIND_MEMORY,
    KIND_BUFFER,
    KIND_IMAGE,
    KIND_OTHER,
    KIND_STATEFUL,
    KIND_COUNT
};

enum handle_mode {
    HANDLES_REUSED,
    HANDLES_PER_TYPE,
    HANDLES_SAME
};

/* Where the pipelines of a batch go, and how to find the flags of each. */
struct batch {
    const char *infos;
    size_t stride;
    bool wide_flags;
    uint32_t count;
    VkPipeline *pipelines;
};

struct object {
    VK_LOADER_DATA loader; /* A command buffer is a pointer to its object. */
    uint64_t handle;       /* 0 while free. */
    struct object *next;   /* In the list of free objects, or of those in a pool. */
    uint32_t index;
    union {
        struct {
            VkDeviceSize size;
            bool disjoint, sparse;
        };
        struct {
            uint32_t members, max_sets; /* Of a pool. */
        };
        uint64_t images[MOCK_SWAPCHAIN_IMAGES];
        struct {
            struct batch batch;
            uint32_t joins_left;
            VkResult result;
        } deferred;
    };
};

struct physical_device {
    VK_LOADER_DATA loader;
    const struct profile *profile;
    uint32_t index, app_version;
    VkDeviceSize budget, usage;
};

struct queue {
    VK_LOADER_DATA loader;
    struct device *device;
};

struct device {
    VK_LOADER_DATA loader;
    struct queue queue;
    const struct physical_device *physical;
    uint32_t version;
    uint64_t extensions; /* A bit for each row of the table of extensions. */
    enum handle_mode handle_mode;
    struct table *tables[KIND_COUNT];
    VkDeviceSize max_allocation;
    uint32_t max_count;
    atomic_uint allocations, samplers;
    VkResult present_result;
    atomic_int fail_result;
};

/* `needs` is an extension, a version such as "1.1", or NULL. */
struct command {
    const char *name;
    PFN_vkVoidFunction function;
    const char *needs;
};

#define COMMAND(name, function, needs)                    \
    {                                                     \
        "vk" #name, (PFN_vkVoidFunction)(function), needs \
    }
#define PROMOTED(name, function, version, extension) \
    COMMAND(name, function, version), COMMAND(name##KHR, function, extension)

/* Each list ends with an empty row. */
extern const struct command physical_commands[], memory_commands[], object_commands[],
    queue_commands[];

_Noreturn void misuse(const char *what);
uint64_t number_from_environment(const char *name, uint64_t fallback);

/* The chained structure of that type, or NULL. */
const void *find_chained(const void *info, uint32_t type);

/* Counts a sighting of the mock_probe chained to `info`, if there is one. */
void look_for_probe(const void *info);

/* The second half of Vulkan's two-call idiom: cuts `*count` down to what can be returned. */
VkResult fit_count(uint32_t *count, uint32_t available, const void *array);

/* MOCK_GPUS as a list. Returns how many there are. */
uint32_t describe_gpus(struct physical_device *gpus, uint32_t capacity);
uint32_t supported_version(void);
VkDeviceSize max_allocation_size(void);
uint32_t max_object_count(void);
uint32_t all_memory_types(const struct physical_device *physical);

void tables_create(struct device *device);
void tables_destroy(struct device *device);
struct object *object_create(VkDevice device, enum kind kind);
struct object *object_find(VkDevice device, enum kind kind, uint64_t handle);
void object_destroy(VkDevice device, enum kind kind, uint64_t handle); /* Ignores 0. */

/* Counts one more allocation or sampler, unless the device has all that it may. */
bool count_object(VkDevice device, atomic_uint *count);

/* MOCK_FAIL_RESULT the first time, and then VK_SUCCESS. */
VkResult forced_result(struct device *device);

void fill_requirements(VkDevice device, VkDeviceSize size, VkMemoryRequirements *requirements);

/* Tries every bind of a batch, fills any chained VkBindMemoryStatus, and returns the first
 * error. */
#define BIND_ALL(count, infos) bind_all(count, infos, sizeof(*(infos)), &(infos)->memoryOffset)
VkResult bind_all(uint32_t count, const void *infos, size_t stride, const VkDeviceSize *offsets);

/* For any command that has nothing to do. C's calling conventions let it ignore its arguments. */
VkResult succeed(void);

/* The same for a command that takes one structure, which may hold a probe. */
VkResult accept_info(void *dispatchable, const void *info);
