/* What the commands of each command buffer name. A list holds bare handles: what they
 * refer to is looked up at each submit, when Vulkan requires them to be valid. */
#include <stdlib.h>
#include <string.h>

#include "layer/use/hooks.h"

/* Ranges of one handle share an entry if they lie this close, or if it has this many already. */
#define NEAR_UNITS 256
#define MAX_PIECES 16

#define SETS_TOGETHER 16
#define SHORT_LIST 2048 /* Entries. */

struct mention {
    uint64_t handle;
    struct range range;
    uint16_t how;
    uint8_t type;   /* enum object_type */
    uint8_t pieces; /* The entries of its handle so far. */
};

struct command_list {
    struct object object;
    struct tracker *tracker;
    uint64_t walked_in;      /* The submit. */
    struct mention *entries; /* In the order of their first commands. */
    size_t count, capacity;
    /* By type, whether it is written, and handle: not a pointer, but 1 + its latest entry. */
    struct map latest[LISTED_TYPES][2];
};

/* Each thread remembers the list that it last recorded into, until any list is freed. */
static atomic_ulong lists_freed;
/* initial-exec: any other model may allocate, and abort if that fails, on a thread's first call. */
static _Thread_local struct {
    VkCommandBuffer commands;
    struct command_list *list;
    unsigned long lists_freed;
} recent __attribute__((tls_model("initial-exec")));

struct command_list *list_of(const struct device *device, VkCommandBuffer commands)
{
    const unsigned long freed = atomic_load_explicit(&lists_freed, memory_order_relaxed);
    if (recent.commands == commands && recent.lists_freed == freed && recent.list &&
        recent.list->tracker == device->use)
        return recent.list;

    recent.commands = commands;
    recent.lists_freed = freed;
    recent.list = NULL;
    WITH_TRACKER (tracker, device) {
        if (!(recent.list = object_find(tracker, COMMAND_BUFFER, (uintptr_t)commands)))
            tracker_give_up(tracker, TRACE_UNKNOWN_COMMAND, NULL);
    }
    return recent.list;
}

static bool has_room(struct command_list *list)
{
    if (list->count < list->capacity)
        return true;
    const size_t capacity = list->capacity ? 2 * list->capacity : 16;
    struct mention *entries = reallocarray(list->entries, capacity, sizeof *entries);
    if (!entries)
        return false;
    list->entries = entries;
    list->capacity = capacity;
    return true;
}

static void append(struct command_list *list, struct map *latest, struct mention entry)
{
    const int saved_errno = errno;
    tsan_ignore_begin();
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (has_room(list) && map_try_put(latest, entry.handle, (void *)(list->count + 1)))
        list->entries[list->count++] = entry;
    else
        tracker_give_up(list->tracker, TRACE_UNKNOWN_GAVE_UP, NULL);
    tsan_ignore_end();
    errno = saved_errno;
}

/* What lies between two writes must not seem to have been filled. */
static bool are_near(struct range a, struct range b, uint16_t how)
{
    const uint64_t gap = how & TRACE_USE_WRITTEN ? 0 : NEAR_UNITS;
    return a.start <= b.end + gap && b.start <= a.end + gap;
}

/* A write that joined such an entry would seem to have come before that read. */
static bool is_read_since(const struct command_list *list, const struct mention *entry)
{
    const uintptr_t number = (uintptr_t)map_get(&list->latest[BUFFER][false], entry->handle);
    return entry->type == BUFFER && number && &list->entries[number - 1] > entry;
}

void list_add_range(struct command_list *list, enum object_type type, uint64_t handle,
                    struct range range, uint16_t how)
{
    if (!list || !handle)
        return;
    struct map *latest = &list->latest[type][!!(how & TRACE_USE_WRITTEN)];
    const uintptr_t number = (uintptr_t)map_get(latest, handle);
    struct mention *entry = number ? &list->entries[number - 1] : NULL;
    if (entry && entry->how == how && range_equals(entry->range, range))
        return;
    const bool may_join = entry && are_near(entry->range, range, how) &&
                          !(how & TRACE_USE_WRITTEN && is_read_since(list, entry));
    if (!entry || (entry->pieces < MAX_PIECES && !may_join)) {
        append(list, latest,
               (struct mention){handle, range, how, type, entry ? entry->pieces + 1 : 1});
        return;
    }
    entry->range = range_join(entry->range, range);
    entry->how |= how | (how & TRACE_USE_WRITTEN && !may_join ? MAY_NOT_FILL : 0);
}

/* Most sets are bound once, so looking for an earlier entry would cost more than a repeat does. */
void list_add_set(struct command_list *list, VkDescriptorSet set)
{
    if (list && list->count < list->capacity && list->count < SHORT_LIST) {
        tsan_ignore_begin();
        list->entries[list->count++] = (struct mention){HANDLE(set), RANGE_NONE, READS, SET};
        tsan_ignore_end();
    } else {
        list_add_range(list, SET, HANDLE(set), RANGE_NONE, READS);
    }
}

/* Keeps the room, unless most of it went unused. */
static void empty_map(struct map *map, bool keeps_room)
{
    if (!keeps_room || (map->capacity > 64 && map->count < map->capacity / 16))
        map_clear(map, NULL);
    else if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

static void empty(struct command_list *list, bool keeps_room)
{
    for (size_t type = 0; type < LISTED_TYPES; type++) {
        empty_map(&list->latest[type][false], keeps_room);
        empty_map(&list->latest[type][true], keeps_room);
    }
    if (!keeps_room || (list->capacity > 64 && list->count < list->capacity / 16)) {
        free(list->entries);
        list->entries = NULL;
        list->capacity = 0;
    }
    list->count = 0;
}

static void release_list(struct tracker *tracker, struct object *object)
{
    atomic_fetch_add(&lists_freed, 1);
    empty((struct command_list *)object, false);
    free(object);
}

VKAPI_ATTR VkResult VKAPI_CALL use_AllocateCommandBuffers(VkDevice handle,
                                                          const VkCommandBufferAllocateInfo *info,
                                                          VkCommandBuffer *buffers)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->below.AllocateCommandBuffers(handle, info, buffers);
    WITH_TRACKER (tracker, device) {
        for (uint32_t i = 0; i < info->commandBufferCount && result == VK_SUCCESS; i++) {
            struct command_list *list =
                object_new(tracker, COMMAND_BUFFER, (uintptr_t)buffers[i], sizeof *list);
            if (!list)
                break;
            list->object.release = release_list;
            list->tracker = tracker;
            object_add(tracker, &list->object, HANDLE(info->commandPool));
        }
    }
    return result;
}

VKAPI_ATTR void VKAPI_CALL use_FreeCommandBuffers(VkDevice handle, VkCommandPool pool,
                                                  uint32_t count, const VkCommandBuffer *buffers)
{
    const struct device *device = device_from(handle);
    WITH_TRACKER (tracker, device) {
        for (uint32_t i = 0; i < count; i++)
            object_remove(tracker, COMMAND_BUFFER, (uintptr_t)buffers[i]);
    }
    device->below.FreeCommandBuffers(handle, pool, count, buffers);
}

/* Resets need no hook: after one, a command buffer cannot be submitted until it has begun again. */
VKAPI_ATTR VkResult VKAPI_CALL use_BeginCommandBuffer(VkCommandBuffer commands,
                                                      const VkCommandBufferBeginInfo *info)
{
    const struct device *device = device_from(commands);
    struct command_list *list = list_of(device, commands);
    const struct guest guest = guest_enter();
    if (list)
        empty(list, true);
    guest_leave(guest);
    return device->below.BeginCommandBuffer(commands, info);
}

/* Looks up a few sets together, so that their cache misses overlap. Returns how many. */
static size_t submit_sets(struct tracker *tracker, const struct mention *entries, size_t most)
{
    struct set *sets[SETS_TOGETHER];
    size_t count = 0;
    for (; count < most && count < SETS_TOGETHER && entries[count].type == SET; count++)
        map_prefetch(&tracker->tables[SET], entries[count].handle);
    for (size_t i = 0; i < count; i++) {
        if ((sets[i] = object_find(tracker, SET, entries[i].handle)))
            set_prefetch(sets[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (sets[i])
            set_use(tracker, sets[i]);
        if (sets[i] && entries[i].range.levels)
            set_use_at(tracker, sets[i], entries[i].range);
    }
    return count;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as command buffers nest.
static void submit(struct tracker *tracker, uint64_t handle)
{
    struct command_list *list = object_find(tracker, COMMAND_BUFFER, handle);
    if (!list || list->walked_in == tracker->submits)
        return;
    list->walked_in = tracker->submits;

    for (size_t i = 0; i < list->count; i++) {
        const struct mention *entry = &list->entries[i];
        if (entry->type == SET) {
            i += submit_sets(tracker, entry, list->count - i) - 1;
        } else if (entry->type == COMMAND_BUFFER) {
            submit(tracker, entry->handle);
        } else {
            const struct reference reference =
                reference_to(tracker, entry->type, entry->handle, entry->range, entry->how);
            resource_use(tracker, &reference);
        }
    }
}

void list_submit(struct tracker *tracker, VkCommandBuffer commands)
{
    submit(tracker, (uintptr_t)commands);
}

DESTROY_HOOK(DestroyCommandPool, VkCommandPool, COMMAND_POOL)
