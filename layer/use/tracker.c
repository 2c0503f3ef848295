/* The life of a tracker, its lock and its tables. */
#include "layer/use/tracker.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/array.h"
#include "layer/process/log.h"

static void make_all_unknown(const struct device *device, uint16_t reason, const char *detail)
{
    recorder_append(device->recorder, TRACE_EVENT_USE, device->id,
                    &(struct trace_use){.unknown = reason}, NULL, 0);
    log_message(LOG_LEVEL_WARNING, "the use of buffers and images is unknown: %s%s%s",
                trace_use_unknown_reason(reason), detail ? ": " : "", detail ? detail : "");
}

/* Their commands reach resources in ways that this folder does not follow. Any other extension is
 * judged by the commands that are looked up: see use_note_lookup(). */
static const char *unfollowed(const struct extension_list *enabled)
{
    static const char *const names[] = {"VK_NV_ray_tracing", "VK_VALVE_descriptor_set_host_mapping",
                                        "VK_EXT_metal_objects"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (extension_list_has(enabled, names[i]))
            return names[i];
    }
    return NULL;
}

void use_start(struct device *device, const VkDeviceCreateInfo *info)
{
    const struct extension_list enabled = {info->ppEnabledExtensionNames,
                                           info->enabledExtensionCount};
    const char *extension = unfollowed(&enabled);
    struct tracker *tracker = extension ? NULL : calloc(1, sizeof *tracker);
    if (!tracker) {
        make_all_unknown(device, extension ? TRACE_UNKNOWN_EXTENSION : TRACE_UNKNOWN_GAVE_UP,
                         extension);
        return;
    }
    tracker->device = device;
    tracker->shaders_read_attachments = extension_list_has(&enabled, "VK_EXT_shader_tile_image");
    pthread_mutex_init(&tracker->lock, NULL);
    device->use = tracker;
}

void tracker_give_up(struct tracker *tracker, uint16_t reason, const char *detail)
{
    /* The event comes first, so that no call goes unfollowed before it. */
    if (!atomic_load(&tracker->stopped))
        make_all_unknown(tracker->device, reason, detail);
    atomic_store(&tracker->stopped, true);
}

struct tracker *tracker_lock(const struct device *device)
{
    struct tracker *tracker = device->use;
    /* A forked child may have inherited the lock, and records nothing of this device. */
    if (!tracker || atomic_load(&tracker->stopped) || device->recorder->parents_first)
        return NULL;
    const struct guest guest = guest_enter();
    if (!pthread_mutex_trylock(&tracker->lock) || guest_lock(&tracker->lock, GUEST_CALL_WAIT_MS)) {
        tracker->holder = guest;
        return tracker;
    }
    tracker_give_up(tracker, TRACE_UNKNOWN_GAVE_UP, NULL);
    guest_leave(guest);
    return NULL;
}

void tracker_unlock(struct tracker *tracker)
{
    const struct guest guest = tracker->holder;
    pthread_mutex_unlock(&tracker->lock);
    guest_leave(guest);
}

void *object_new(struct tracker *tracker, enum object_type type, uint64_t handle, size_t size)
{
    struct object *object = calloc(1, size);
    if (object)
        *object = (struct object){.handle = handle, .type = type, .copies = 1, .size = size};
    else
        tracker_give_up(tracker, TRACE_UNKNOWN_GAVE_UP, NULL);
    return object;
}

static void release(struct tracker *tracker, struct object *object)
{
    if (object->release)
        object->release(tracker, object);
    else
        free(object);
}

/* Resources and what comes from pools change later, so no two of them are ever alike. */
static bool are_alike(const struct object *a, const struct object *b)
{
    return a->type != BUFFER && a->type != IMAGE && a->type != SET && a->type != COMMAND_BUFFER &&
           a->size == b->size && !memcmp(a + 1, b + 1, a->size - sizeof *a);
}

/* Returns whether the object is now in its table. If not, it has been released. */
static bool insert(struct tracker *tracker, struct object *object)
{
    struct object *twin = object_find(tracker, object->type, object->handle);
    if (!twin && map_try_put(&tracker->tables[object->type], object->handle, object))
        return true;
    if (twin && are_alike(twin, object))
        twin->copies++;
    else
        tracker_give_up(tracker, twin ? TRACE_UNKNOWN_SHARED_HANDLE : TRACE_UNKNOWN_GAVE_UP, NULL);
    release(tracker, object);
    return false;
}

void object_add(struct tracker *tracker, struct object *object, uint64_t pool_handle)
{
    if (!insert(tracker, object) || !pool_handle)
        return;
    const enum object_type type = object->type == SET ? DESCRIPTOR_POOL : COMMAND_POOL;
    struct object *pool = object_find(tracker, type, pool_handle);
    if (pool ||
        ((pool = object_new(tracker, type, pool_handle, sizeof *pool)) && insert(tracker, pool)))
        LIST_INSERT_HEAD(&pool->members, object, in_pool);
}

void object_remove(struct tracker *tracker, enum object_type type, uint64_t handle)
{
    struct object *object = object_find(tracker, type, handle);
    if (!object || --object->copies)
        return;
    for (struct object *member; (member = LIST_FIRST(&object->members));)
        object_remove(tracker, member->type, member->handle);
    if (object->in_pool.le_prev)
        LIST_REMOVE(object, in_pool);
    map_remove(&tracker->tables[type], handle);
    release(tracker, object);
}

/* No other call on the device is in progress. */
void use_stop(struct device *device)
{
    struct tracker *tracker = device->use;
    device->use = NULL;
    if (!tracker || pthread_mutex_trylock(&tracker->lock))
        return; /* A fork came in the middle of a change. */

    for (enum object_type type = 0; type < TYPE_COUNT; type++) {
        struct map *table = &tracker->tables[type];
        for (size_t i = 0; i < table->capacity; i++) {
            if (table->slots[i].value)
                release(tracker, table->slots[i].value);
        }
        map_clear(table, NULL);
    }
    pthread_mutex_unlock(&tracker->lock);
    pthread_mutex_destroy(&tracker->lock);
    free(tracker);
}
