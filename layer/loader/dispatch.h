/* What the layer keeps for each instance and device, found from any of their dispatchable handles
 * without a lock. */
#pragma once

#include <pthread.h>

#include "layer/loader/use_list.h"
#include "layer/process/recorder.h"

/* An entry of a table. Entries are reused and never freed, so a lookup may pass through one that
 * another thread is removing. */
struct entry {
    _Atomic(void *) key; /* The loader's dispatch table; NULL while unused. */
    struct entry *next;
};

#define DISPATCH_MEMBER(name, type) type name;

struct instance {
    struct entry entry;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    struct {
        INSTANCE_CALLS(DISPATCH_MEMBER)
        INSTANCE_HOOKS(DISPATCH_MEMBER)
    } next;
    uint32_t api_version;
    bool recorded, real_addresses;
    char application[256];
    uint64_t translators; /* As in struct trace_create_device. */
#define MAX_PHYSICAL_DEVICES 64
    _Atomic(VkPhysicalDevice) enumerated[MAX_PHYSICAL_DEVICES]; /* As the program was told. */

    /* addresses.c's. */
    struct {
        VkInstance handle;
        PFN_vkCreateDebugUtilsMessengerEXT CreateMessenger;
        PFN_vkDestroyDebugUtilsMessengerEXT DestroyMessenger;
    } loader;
    _Alignas(8) _Atomic uint64_t messenger;
#define MAX_REPORTING_DEVICES 16
    struct reporting_device {
        _Atomic(struct recorder *) recorder; /* NULL if the slot is free. */
        atomic_uint id;
    } reporting[MAX_REPORTING_DEVICES];
};

#define MAX_QUEUES 64
#define MAX_QUEUE_FAMILIES 16

struct device {
    struct entry entry;
    struct recorder *recorder; /* Never NULL: &recorder_none if it is not recorded. */
    uint32_t id;
    bool real_addresses;
    struct {
        DEVICE_HOOKS(DISPATCH_MEMBER)
        DEVICE_CALLS(DISPATCH_MEMBER)
    } next;
    struct scanner *touch; /* NULL unless pages are watched. */
    struct tracker *use; /* NULL unless use is followed. `next` then has the hooks of layer/use/. */
    struct {
        USE_HOOKS(DISPATCH_MEMBER)
    } below; /* What those call. */
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    VkDevice handle;
    struct instance *instance;
    struct gpu_access access;

    /* Whether the program enabled VK_EXT_debug_marker and VK_EXT_frame_boundary. */
    bool debug_marker, frame_boundaries;
    atomic_bool frame_marked; /* A boundary has ended a frame since the last present. */
    _Alignas(8) _Atomic uint64_t marked_frame_id;

    /* batch.c's. */
    pthread_mutex_t pending_lock;
    struct pending_batch *pending;

    /* To tell a submit's engine. Any beyond these count as graphics. */
    uint8_t family_engines[MAX_QUEUE_FAMILIES];
    struct {
        _Atomic(VkQueue) handle;
        atomic_uint engine;
    } queues[MAX_QUEUES];
};

#define DISPATCH_BUCKET_BITS 6
struct dispatch_table {
    _Atomic(struct entry *) buckets[1 << DISPATCH_BUCKET_BITS];
};
extern struct dispatch_table instance_table, device_table;

static inline _Atomic(struct entry *) *dispatch_bucket(struct dispatch_table *table,
                                                       const void *key)
{
    return &table->buckets[(uint32_t)(uintptr_t)key * 0x9e3779b9u >> (32 - DISPATCH_BUCKET_BITS)];
}

/* Physical devices share their instance's key, and queues and command buffers their device's. */
static inline void *dispatch_find(struct dispatch_table *table, const void *handle)
{
    const void *key = *(void *const *)handle;
    struct entry *entry = atomic_load_explicit(dispatch_bucket(table, key), memory_order_acquire);
    while (entry && atomic_load_explicit(&entry->key, memory_order_acquire) != key)
        entry = entry->next;
    return entry;
}

static inline struct instance *instance_from(const void *handle)
{
    return dispatch_find(&instance_table, handle);
}

static inline struct device *device_from(const void *handle)
{
    return dispatch_find(&device_table, handle);
}

/* Each returns a zeroed entry that the handle now finds. They draw on a small reserve when memory
 * has run out, and return NULL only after that. */
struct instance *instance_add(VkInstance handle);
struct device *device_add(VkDevice handle);

/* To be called before the handle is destroyed, as its key may be reused at once. */
void dispatch_remove(struct entry *entry);
