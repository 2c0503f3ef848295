/* What is known of one device's objects, shared by the files of this folder. All of it is under the
 * tracker's lock, except the list of a command buffer, which Vulkan already synchronises. */
#pragma once

#include <sys/queue.h>

#include "base/containers/map.h"
#include "layer/loader/chain.h"
#include "layer/process/guest.h"
#include "layer/use/use.h"
#include "trace/event/use.h"

/* The usual ways to use a resource. */
enum {
    READS = TRACE_USE_READ | TRACE_USE_BEYOND_PASS,
    WRITES = TRACE_USE_WRITTEN | TRACE_USE_BEYOND_PASS,
};

enum object_type {
    /* What a command buffer can list: */
    BUFFER,
    IMAGE,
    BUFFER_VIEW,
    IMAGE_VIEW,
    SET,
    COMMAND_BUFFER,
    /* The rest: */
    SET_LAYOUT,
    TEMPLATE,
    RENDER_PASS,
    FRAMEBUFFER,
    DESCRIPTOR_POOL,
    COMMAND_POOL,
    TYPE_COUNT
};
#define LISTED_TYPES (COMMAND_BUFFER + 1)

struct tracker;

/* The start of everything in the tables. */
struct object {
    uint64_t handle;
    enum object_type type;
    uint32_t copies; /* A driver may give equal objects one handle. */
    size_t size;
    void (*release)(struct tracker *tracker, struct object *object); /* Frees it, if not NULL. */
    LIST_HEAD(, object) members;                                     /* Of a pool. */
    LIST_ENTRY(object) in_pool;
};

/* Time is counted in steps: frames, or submits until the first frame. */
struct activity {
    uint64_t last_step;
    uint32_t patience; /* It goes idle after this many steps without use. 0 before any use. */
    bool active;
};

struct resource {
    struct object object;
    struct activity activity;
    LIST_ENTRY(resource) link;
    uint32_t
        references; /* The table's, and those of views and descriptors, which may outlive it. */
    uint32_t holds; /* Descriptors in active sets. While there are any, it stays active. */
    uint16_t how, unknown;
    bool watched, destroyed;
};

struct descriptor {
    struct resource *resource; /* Or NULL. */
    uint16_t how;
};

struct set {
    struct object object;
    struct activity activity;
    LIST_ENTRY(set) link;
    bool changes_in_place; /* An update leaves it active. */
    uint32_t binding_count;
    const struct binding *bindings;
    size_t count, written; /* Of descriptors. None from `written` on has a resource. */
    struct descriptor descriptors[];
};

struct tracker {
    struct device *device;
    atomic_bool stopped;
    bool shaders_read_attachments;

    pthread_mutex_t lock;
    struct guest holder;
    struct map tables[TYPE_COUNT]; /* struct object, by handle. */

    LIST_HEAD(, set) active_sets;
    LIST_HEAD(, resource) watched; /* Every active resource that no set holds, and maybe others. */
    uint64_t step, submits;
    uint32_t submits_in_step, submits_in_progress;
    bool has_frames;
};

#define KEY(handle) ((uint64_t)(handle))

/* tracker.c */

/* Returns NULL, and takes no lock, if the device's use is not or no longer followed. */
struct tracker *tracker_lock(const struct device *device);
void tracker_unlock(struct tracker *tracker);

/* Runs the statement that follows with `tracker` locked, or not at all. Do not jump out of it. */
#define WITH_TRACKER(tracker, device)                             \
    for (struct tracker *tracker = tracker_lock(device); tracker; \
         tracker_unlock(tracker), tracker = NULL)

/* Makes every resource unknown, and follows nothing more. Needs no lock. */
void tracker_give_up(struct tracker *tracker, uint16_t reason);

/* Returns `size` zeroed bytes that start with a struct object; or gives up and returns NULL. */
void *object_new(struct tracker *tracker, enum object_type type, uint64_t handle, size_t size);
/* Takes an object that has been filled in. `pool` is 0 or the handle of the pool it dies with. */
void object_add(struct tracker *tracker, struct object *object, uint64_t pool);
void object_remove(struct tracker *tracker, enum object_type type, uint64_t handle);

static inline void *object_find(struct tracker *tracker, enum object_type type, uint64_t handle)
{
    return map_get(&tracker->tables[type], handle);
}

/* activity.c */
void resource_use(struct tracker *tracker, struct resource *resource, uint16_t how);
void resource_use_on_host(struct tracker *tracker, struct resource *resource, uint16_t how);
void resource_make_unknown(struct tracker *tracker, struct resource *resource, uint16_t reason);
void resource_unwatch(struct resource *resource);
void set_use(struct tracker *tracker, struct set *set);
void set_make_idle(struct tracker *tracker, struct set *set);
void descriptor_hold(struct tracker *tracker, const struct descriptor *descriptor);
void descriptor_let_go(struct tracker *tracker, const struct set *set,
                       const struct descriptor *descriptor);

/* resources.c. Each takes and may return NULL. */
struct resource *resource_find(struct tracker *tracker, enum object_type type, uint64_t handle);
struct resource *resource_ref(struct resource *resource);
void resource_unref(struct resource *resource);

/* sets.c */
/* The index of a descriptor. Those of later bindings follow it. SIZE_MAX if there is none. */
size_t set_index(const struct set *set, uint32_t binding, uint32_t element);
void set_write(struct tracker *tracker, struct set *set, size_t index, struct descriptor value);

/* descriptors.c */
struct descriptor_class {
    enum object_type type; /* Of the handle in it. */
    uint16_t how;          /* 0 if it refers to no buffer or image. */
};
struct descriptor_class descriptor_class_of(VkDescriptorType type);

/* lists.c */
struct command_list;
/* NULL if use is not followed, which list_add() accepts. Call it without the lock. */
struct command_list *list_of(const struct device *device, VkCommandBuffer commands);
void list_add(struct command_list *list, enum object_type type, uint64_t handle, uint16_t how);

/* extensions.c */
bool extension_is_followed(const char *name);
