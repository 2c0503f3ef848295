/* What is known of one device's objects, shared by the files of this folder. All of it is under the
 * tracker's lock, except the list of a command buffer, which Vulkan already synchronises. */
#pragma once

#include <stdlib.h>
#include <sys/queue.h>

#include "base/containers/map.h"
#include "layer/loader/chain.h"
#include "layer/process/guest.h"
#include "layer/use/range.h"
#include "layer/use/use.h"
#include "trace/event/use.h"

/* How a command uses a resource: the TRACE_USE_ bits, and these, which are not recorded as such. */
enum {
    RECORDED_HOW = 0xff,
    NEEDS_MEMORY = 1 << 8, /* Any use other than as an attachment that is not loaded. */
    READS_FIRST = 1 << 9,  /* It sees what was there before. */
    USES_STENCIL = 1 << 10,
    BY_DESCRIPTOR = 1 << 11,  /* It uses the aspects of its view, which an attachment does not. */
    DYNAMIC_OFFSET = 1 << 12, /* Its range moves with the offsets that its set is bound with. */
    MAY_NOT_FILL = 1 << 13,   /* It may leave some of its range unwritten. */

    READS = TRACE_USE_READ | TRACE_USE_BEYOND_PASS | NEEDS_MEMORY | READS_FIRST,
    WRITES = TRACE_USE_WRITTEN | TRACE_USE_BEYOND_PASS | NEEDS_MEMORY,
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
    STRUCTURE,
    FENCE,
    SEMAPHORE,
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

/* Time is counted in steps: frames, or submits while the program loads. */
struct activity {
    uint64_t last_step;
    uint64_t last_submit; /* No later submit has used it. */
    uint32_t patience;    /* It goes idle after this many steps without use. 0 before any use. */
    uint8_t queues;       /* A bit for each queue that has used it. */
    bool active;
};

struct resource {
    struct object object;
    struct activity activity;
    LIST_ENTRY(resource) link; /* In one of the tracker's lists, if `listed`. */
    uint32_t
        references; /* The table's, and those of views and descriptors, which may outlive it. */
    uint32_t holds; /* Descriptors in active sets. While there are any, it stays active. */
    uint16_t how, unknown;
    bool listed, destroyed;

    struct extent extent;
    VkFormat format;     /* Of an image. */
    struct meter *meter; /* Of a large buffer; else NULL. */
    struct trace_use_amounts amounts;
};

struct view {
    struct object object;
    struct resource *resource;
    struct range range;
    bool has_stencil;
};

/* What a command or descriptor refers to, and how it uses that. */
struct reference {
    struct resource *resource; /* Or NULL. */
    struct range range;
    uint16_t how;
};

struct set {
    struct object object;
    struct activity activity;
    LIST_ENTRY(set) link;
    bool changes_in_place; /* An update leaves it active. */
    bool is_fresh;         /* It is idle, and has been written to since its last submit. */
    uint64_t fresh_in;     /* The last submit that found it so. */
    uint32_t binding_count;
    const struct binding *bindings;
    /* The set that was last written to after this one. It may be gone, so it is only prefetched. */
    const struct set *follower;
    uint64_t follower_handle;
    size_t count, written; /* Of descriptors. None from `written` on has a resource. */
    struct reference descriptors[];
};

/* A game has too many sets for the processor's cache. This fetches all of a small one at once. */
static inline void set_prefetch(const struct set *set)
{
    for (uintptr_t offset = 0; offset < sizeof *set + 128; offset += 64)
        __builtin_prefetch((const char *)set + offset);
}

/* Work on any further queue is known to have finished only when the device is idle. */
#define FOLLOWED_QUEUES 7

/* For each queue, and for all further ones together, the number of a submit. */
struct progress {
    uint64_t of[FOLLOWED_QUEUES + 1];
};

/* What is active is in list N if it is looked at in every 2^N-th step. */
#define WATCH_LISTS 16

struct tracker {
    struct device *device;
    atomic_bool stopped;
    bool shaders_read_attachments;

    pthread_mutex_t lock;
    struct guest holder;
    struct map tables[TYPE_COUNT]; /* struct object, by handle. */

    LIST_HEAD(, set) active_sets[WATCH_LISTS];
    /* Every active resource that no set holds, and maybe others. */
    LIST_HEAD(, resource) watched[WATCH_LISTS];
    LIST_HEAD(, resource) pending; /* Idle ones whose work is not known to have finished. */
    LIST_HEAD(, meter) meters;     /* Those that are in use in this window. */
    struct set *last_written;      /* Or NULL. */
    uint64_t step, submits;
    uint32_t submits_in_step, submits_in_progress;
    bool has_frames;
    bool created_since_submit; /* A buffer or image, since the last submit or frame. */

    /* waits.c's. */
    VkQueue queues[FOLLOWED_QUEUES];
    unsigned queue; /* The index of that of the latest submit. */
    struct progress submitted, finished;
    struct progress implied[FOLLOWED_QUEUES + 1]; /* By the end of all work on each queue. */
};

/* tracker.c */

/* Returns NULL, and takes no lock, if the device's use is not or no longer followed. */
struct tracker *tracker_lock(const struct device *device);
void tracker_unlock(struct tracker *tracker);

/* Runs the statement that follows with `tracker` locked, or not at all. Do not jump out of it. */
#define WITH_TRACKER(tracker, device)                             \
    for (struct tracker *tracker = tracker_lock(device); tracker; \
         tracker_unlock(tracker), tracker = NULL)

/* Makes every resource unknown, and follows nothing more. Needs no lock. `detail` may be NULL. */
void tracker_give_up(struct tracker *tracker, uint16_t reason, const char *detail);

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
void resource_use(struct tracker *tracker, const struct reference *reference);
void resource_use_on_host(struct tracker *tracker, const struct reference *reference);
void resource_make_unknown(struct tracker *tracker, struct resource *resource, uint16_t reason);
void resource_unlist(struct resource *resource);
void resources_note_finished(struct tracker *tracker); /* After a `use_wait` event. */
void set_use(struct tracker *tracker, struct set *set);
void set_make_idle(struct tracker *tracker, struct set *set);
void descriptor_hold(struct tracker *tracker, const struct reference *descriptor);
void descriptor_let_go(struct tracker *tracker, const struct set *set,
                       const struct reference *descriptor);

/* meter.c. The references are to buffers that have a meter. */
struct meter *meter_new(struct resource *buffer); /* NULL when out of memory. */
void meter_free(struct meter *meter);             /* Accepts NULL. */
void meter_use(struct tracker *tracker, const struct reference *reference);
void meter_hold(const struct reference *descriptor, int change); /* 1, or -1 to let go. */
void meters_end_window(struct tracker *tracker);
void buffer_record_amounts(const struct tracker *tracker, const struct resource *buffer);

/* resources.c. Some are inline because every write of a descriptor calls them. */

/* To a resource, or through a view to what that shows. Its resource is NULL if there is none. */
static inline struct reference reference_to(struct tracker *tracker, enum object_type type,
                                            uint64_t handle, struct range range, uint16_t how)
{
    void *found = object_find(tracker, type, handle);
    if (!found || type == BUFFER || type == IMAGE)
        return (struct reference){found, range, how};
    const struct view *view = found;
    if (how & BY_DESCRIPTOR && view->has_stencil)
        how |= USES_STENCIL;
    return (struct reference){view->resource, view->range, how};
}

/* NULL if there is none. */
struct resource *resource_find(struct tracker *tracker, enum object_type type, uint64_t handle);

/* These two accept NULL. */
static inline struct resource *resource_ref(struct resource *resource)
{
    if (resource)
        resource->references++;
    return resource;
}

static inline void resource_unref(struct resource *resource)
{
    if (resource && !--resource->references)
        free(resource);
}

/* sets.c */
struct set *set_find_to_write(struct tracker *tracker, VkDescriptorSet handle); /* Or NULL. */
/* The index of a descriptor. Those of later bindings follow it. SIZE_MAX if there is none. */
size_t set_index(const struct set *set, uint32_t binding, uint32_t element);
void set_write(struct tracker *tracker, struct set *set, size_t index, struct reference value);
/* Uses what the dynamic descriptors refer to, at any of these offsets. */
void set_use_at(struct tracker *tracker, const struct set *set, struct range offsets);

/* descriptors.c */
struct descriptor_class {
    enum object_type type; /* Of the handle in it. */
    uint16_t how;          /* 0 if it refers to no buffer or image. */
    bool is_unknown;       /* It is newer than this code. */
};
struct descriptor_class descriptor_class_of(VkDescriptorType type);

/* lists.c */
struct command_list;
/* NULL if use is not followed, which the others accept. Call it without the lock. */
struct command_list *list_of(const struct device *device, VkCommandBuffer commands);
/* For a set, the range is that of its dynamic offsets. For a view it is ignored. */
void list_add_range(struct command_list *list, enum object_type type, uint64_t handle,
                    struct range range, uint16_t how);
void list_add_set(struct command_list *list, VkDescriptorSet set); /* Without offsets. */
void list_submit(struct tracker *tracker, VkCommandBuffer commands);

static inline void list_add(struct command_list *list, enum object_type type, uint64_t handle,
                            uint16_t how)
{
    list_add_range(list, type, handle, RANGE_ALL, how);
}

static inline void list_add_bytes(struct command_list *list, VkBuffer buffer, VkDeviceSize offset,
                                  VkDeviceSize size, uint16_t how)
{
    list_add_range(list, BUFFER, HANDLE(buffer), range_of_bytes(offset, size), how);
}

/* waits.c. A submit calls the first three for each batch, and then the fourth. */
void queue_begin_submit(struct tracker *tracker, VkQueue queue);
void queue_wait_for(struct tracker *tracker, VkSemaphore semaphore, uint64_t value);
void queue_signal(struct tracker *tracker, VkSemaphore semaphore, uint64_t value);
void queue_signal_fence(struct tracker *tracker, VkQueue queue, VkFence fence);
/* Whether the program has seen all the work that used something finish. */
bool activity_has_finished(const struct tracker *tracker, const struct activity *activity);

/* known.c */
bool command_is_known(const char *name);
