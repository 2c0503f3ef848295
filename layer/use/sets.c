/* Descriptor sets and their layouts. A set keeps the descriptors of all its bindings in one row,
 * since an update that is too long for a binding goes on in the next. */
#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "layer/use/hooks.h"

/* An update makes a set idle until it is next submitted, unless walking it again costs too much. */
#define MAX_DESCRIPTORS_WALKED 1024

/* Only those that can refer to a resource. */
struct binding {
    uint32_t number, count;
    size_t first;
    bool is_dynamic;
};

struct layout {
    struct object object;
    bool updated_after_bind, last_is_variable;
    uint32_t binding_count;
    struct binding bindings[]; /* By number. */
};

static int by_number(const void *a, const void *b)
{
    const uint32_t left = ((const struct binding *)a)->number;
    const uint32_t right = ((const struct binding *)b)->number;
    return (left > right) - (left < right);
}

static void add_layout(struct tracker *tracker, const VkDescriptorSetLayoutCreateInfo *info,
                       uint64_t handle)
{
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *more =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    struct layout *layout = object_new(
        tracker, SET_LAYOUT, handle, sizeof *layout + info->bindingCount * sizeof(struct binding));
    if (!layout)
        return;

    VkDescriptorBindingFlags flags = 0;
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        const struct descriptor_class kind = descriptor_class_of(given->descriptorType);
        if (given->descriptorCount && kind.is_unknown)
            tracker_give_up(tracker, TRACE_UNKNOWN_EXTENSION, "a new type of descriptor");
        if (!given->descriptorCount ||
            (!kind.how && given->descriptorType != VK_DESCRIPTOR_TYPE_MUTABLE_EXT))
            continue;
        flags |= more && i < more->bindingCount ? more->pBindingFlags[i] : 0;
        struct binding *binding = &layout->bindings[layout->binding_count++];
        binding->number = given->binding;
        binding->count = given->descriptorCount;
        binding->is_dynamic = kind.how & DYNAMIC_OFFSET;
    }
    layout->last_is_variable = flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
    layout->updated_after_bind = flags & (VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                          VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT);
    qsort(layout->bindings, layout->binding_count, sizeof(struct binding), by_number);
    for (uint32_t i = 1; i < layout->binding_count; i++)
        layout->bindings[i].first = layout->bindings[i - 1].first + layout->bindings[i - 1].count;
    object_add(tracker, &layout->object, 0);
}

static void release_set(struct tracker *tracker, struct object *object)
{
    struct set *set = (struct set *)object;
    if (tracker->last_written == set)
        tracker->last_written = NULL;
    set_make_idle(tracker, set);
    for (size_t i = 0; i < set->written; i++)
        resource_unref(set->descriptors[i].resource);
    free(set);
}

static void add_set(struct tracker *tracker, const VkDescriptorSetAllocateInfo *info,
                    uint32_t index, uint64_t handle)
{
    const VkDescriptorSetVariableDescriptorCountAllocateInfo *variable = chain_find(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
    const struct layout *layout =
        object_find(tracker, SET_LAYOUT, HANDLE(info->pSetLayouts[index]));
    if (!layout || !layout->binding_count)
        return;

    const struct binding *last = &layout->bindings[layout->binding_count - 1];
    uint64_t count = (uint64_t)last->first + last->count;
    if (layout->last_is_variable && variable && index < variable->descriptorSetCount)
        count = (uint64_t)last->first + variable->pDescriptorCounts[index];

    /* The bindings are copied, as a set may outlive its layout. */
    const size_t bindings_size = layout->binding_count * sizeof(struct binding);
    const uint64_t size = sizeof(struct set) + count * sizeof(struct reference) + bindings_size;
    struct set *set = object_new(tracker, SET, handle, smaller(size, PTRDIFF_MAX));
    if (!set)
        return;
    set->object.release = release_set;
    set->changes_in_place = layout->updated_after_bind || count > MAX_DESCRIPTORS_WALKED;
    set->count = count;
    set->binding_count = layout->binding_count;
    set->bindings = memcpy(&set->descriptors[count], layout->bindings, bindings_size);
    object_add(tracker, &set->object, HANDLE(info->descriptorPool));
}

/* Programs that recycle their sets write them in the same order each time, so the next one can be
 * on its way from memory while the program draws. */
struct set *set_find_to_write(struct tracker *tracker, VkDescriptorSet handle)
{
    struct set *last = tracker->last_written;
    if (last && last->object.handle == HANDLE(handle))
        return last;
    struct set *set = tracker->last_written = object_find(tracker, SET, HANDLE(handle));
    if (set && set->follower) {
        map_prefetch(&tracker->tables[SET], set->follower_handle);
        set_prefetch(set->follower);
    }
    if (last) {
        last->follower = set;
        last->follower_handle = HANDLE(handle);
    }
    return set;
}

size_t set_index(const struct set *set, uint32_t binding, uint32_t element)
{
    const struct binding *found = bsearch(&(struct binding){binding}, set->bindings,
                                          set->binding_count, sizeof *found, by_number);
    return found ? found->first + element : SIZE_MAX;
}

void set_write(struct tracker *tracker, struct set *set, size_t index, struct reference value)
{
    struct reference *descriptor = &set->descriptors[index];
    const bool is_same = descriptor->resource == value.resource && descriptor->how == value.how &&
                         range_equals(descriptor->range, value.range);
    if (!is_same && !set->changes_in_place)
        set_make_idle(tracker, set);
    set->is_fresh = !set->activity.active && !set->changes_in_place;
    if (is_same)
        return;
    if (set->activity.active) {
        descriptor_hold(tracker, &value);
        descriptor_let_go(tracker, set, descriptor);
    }
    resource_ref(value.resource);
    resource_unref(descriptor->resource);
    *descriptor = value;
    if (set->written <= index)
        set->written = index + 1;
}

void set_use_at(struct tracker *tracker, const struct set *set, struct range offsets)
{
    for (uint32_t b = 0; b < set->binding_count; b++) {
        const struct binding *binding = &set->bindings[b];
        const size_t end = binding->is_dynamic ? binding->first + binding->count : 0;
        for (size_t i = binding->first; i < end && i < set->written; i++) {
            struct reference moved = set->descriptors[i];
            moved.range = range_moved(moved.range, offsets);
            resource_use(tracker, &moved);
        }
    }
}

VKAPI_ATTR VkResult VKAPI_CALL use_AllocateDescriptorSets(VkDevice handle,
                                                          const VkDescriptorSetAllocateInfo *info,
                                                          VkDescriptorSet *sets)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->below.AllocateDescriptorSets(handle, info, sets);
    WITH_TRACKER (tracker, device) {
        for (uint32_t i = 0; i < info->descriptorSetCount && result == VK_SUCCESS; i++)
            add_set(tracker, info, i, HANDLE(sets[i]));
    }
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL use_FreeDescriptorSets(VkDevice handle, VkDescriptorPool pool,
                                                      uint32_t count, const VkDescriptorSet *sets)
{
    const struct device *device = device_from(handle);
    WITH_TRACKER (tracker, device) {
        for (uint32_t i = 0; i < count; i++)
            object_remove(tracker, SET, HANDLE(sets[i]));
    }
    return device->below.FreeDescriptorSets(handle, pool, count, sets);
}

VKAPI_ATTR VkResult VKAPI_CALL use_ResetDescriptorPool(VkDevice handle, VkDescriptorPool pool,
                                                       VkDescriptorPoolResetFlags flags)
{
    const struct device *device = device_from(handle);
    WITH_TRACKER (tracker, device)
        object_remove(tracker, DESCRIPTOR_POOL, HANDLE(pool)); /* Its next set brings it back. */
    return device->below.ResetDescriptorPool(handle, pool, flags);
}

CREATE_HOOK(CreateDescriptorSetLayout, VkDescriptorSetLayoutCreateInfo, VkDescriptorSetLayout,
            add_layout)
DESTROY_HOOK(DestroyDescriptorSetLayout, VkDescriptorSetLayout, SET_LAYOUT)
DESTROY_HOOK(DestroyDescriptorPool, VkDescriptorPool, DESCRIPTOR_POOL)
