/* The Vulkan boilerplate of the test programs, through the real loader.
 *
 *     struct gpu gpu;
 *     gpu_open(&gpu, NULL);
 *     VkBuffer buffer = gpu_buffer(&gpu, 4096, 0);
 *     VkDeviceMemory memory = gpu_back_buffer(&gpu, buffer);
 *     gpu_name(&gpu, VK_OBJECT_TYPE_BUFFER, HANDLE(buffer), "vertices");
 *     vkDestroyBuffer(gpu.device, buffer, NULL);
 *     vkFreeMemory(gpu.device, memory, NULL);
 *     gpu_close(&gpu);
 *
 * Any failure ends the program with status 1. Nothing here allocates memory or creates a buffer or
 * image that the caller did not ask for, so expected figures are exact. Between opening and
 * closing, every function may be called from any thread. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "tests/programs/support/check.h"

/* A non-dispatchable handle as an integer. In 32-bit builds it is one already. */
#define HANDLE(handle) ((uint64_t)(handle))

/* A list of extension names, for gpu_options. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A command that the loader does not export: DEVICE_PROC(&gpu, vkCreateMicromapEXT)(...). */
#define DEVICE_PROC(gpu, name) ((PFN_##name)gpu_proc(gpu, #name))

/* Zeros are good defaults. Debug utils and every core 1.0 feature of the driver are always on, and
 * so are headless swapchains where the driver has them. */
struct gpu_options {
    uint32_t api_version;                                              /* 0 means 1.1. */
    uint32_t index;                                                    /* Which physical device. */
    const char *const *instance_extensions, *const *device_extensions; /* Each ends with NULL. */
    const void *instance_next, *device_next;                           /* pNext chains. */
};

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceMemoryProperties memory;
    VkDevice device;
    VkQueue queue;        /* Of family 0. */
    VkQueue sparse_queue; /* NULL if no family can bind sparsely. May equal `queue`. */
    pthread_mutex_t queue_lock;
    bool headless;            /* The instance can make a surface with no display. */
    VkSurfaceKHR surface;     /* Made by gpu_swapchain_info(). */
    VkSwapchainKHR swapchain; /* Made by the first gpu_present(). */
    VkFence acquired;
};

/* Creates an instance and a device, and destroys both. `options` may be NULL. Objects of the
 * caller's that are still alive at closing are leaked. */
void gpu_open(struct gpu *gpu, const struct gpu_options *options);
void gpu_close(struct gpu *gpu);

/* The same in steps. For a second device, copy a `struct gpu` and create a device in the copy. */
void gpu_create_instance(struct gpu *gpu, const struct gpu_options *options);
void gpu_create_device(struct gpu *gpu, const struct gpu_options *options);
void gpu_destroy_device(struct gpu *gpu);
void gpu_destroy_instance(struct gpu *gpu);

/* vkGetDeviceProcAddr, where NULL is a failure. */
PFN_vkVoidFunction gpu_proc(const struct gpu *gpu, const char *name);

/* The first memory type among `type_bits` with all the `wanted` and none of the `unwanted`
 * flags. */
uint32_t gpu_memory_type(const struct gpu *gpu, uint32_t type_bits, VkMemoryPropertyFlags wanted,
                         VkMemoryPropertyFlags unwanted);

VkDeviceMemory gpu_allocate(const struct gpu *gpu, VkDeviceSize size, uint32_t type);

/* A `usage` of 0 means transfer source and destination. */
VkBuffer gpu_buffer(const struct gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage);

/* A sampled 2D RGBA8 image with one level, and its description for callers that want another. */
VkImage gpu_image(const struct gpu *gpu, uint32_t width, uint32_t height);
VkImageCreateInfo gpu_image_info(uint32_t width, uint32_t height);

/* Allocates exactly what the resource requires, of the first type it accepts, and binds it. */
VkDeviceMemory gpu_back_buffer(const struct gpu *gpu, VkBuffer buffer);
VkDeviceMemory gpu_back_image(const struct gpu *gpu, VkImage image);

void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name);

/* Submits an empty batch. */
void gpu_submit(struct gpu *gpu);

/* A command buffer in a pool of its own. */
struct gpu_work {
    VkCommandPool pool;
    VkCommandBuffer commands;
};

/* Begins one; and ends it, submits it, waits for it and destroys it. */
struct gpu_work gpu_begin(const struct gpu *gpu);
void gpu_finish(struct gpu *gpu, struct gpu_work work);

/* Submits commands that have been ended, and waits for them. */
void gpu_run(struct gpu *gpu, VkCommandBuffer commands);

/* Records a barrier that discards an image's contents and gives it the general layout. */
void gpu_make_general(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects);

/* Inserts a debug-utils label into the queue. */
void gpu_label(struct gpu *gpu, const char *text);

/* Ends a frame by presenting to a headless swapchain of 64 x 64 BGRA8 images. Needs the mock driver
 * or Mesa 24 or later. */
void gpu_present(struct gpu *gpu);

/* The description of that swapchain, for callers that make their own. */
VkSwapchainCreateInfoKHR gpu_swapchain_info(struct gpu *gpu);
