/* Descriptor pools and their sets, query pools and events. */
#include "base/containers/arithmetic.h"
#include "base/containers/array.h"
#include "layer/hooks/object.h"
#include "rmt/token.h"

/* A type that RMT lacks, such as a mutable descriptor, counts as Direct3D's general one. */
static enum rmt_descriptor_type rmt_type_of(VkDescriptorType type)
{
    static const struct {
        VkDescriptorType vulkan;
        enum rmt_descriptor_type rmt;
    } types[] = {
#define ALIKE(name) {VK_DESCRIPTOR_TYPE_##name, RMT_DESCRIPTOR_##name}
        ALIKE(SAMPLER),
        ALIKE(COMBINED_IMAGE_SAMPLER),
        ALIKE(SAMPLED_IMAGE),
        ALIKE(STORAGE_IMAGE),
        ALIKE(UNIFORM_TEXEL_BUFFER),
        ALIKE(STORAGE_TEXEL_BUFFER),
        ALIKE(UNIFORM_BUFFER),
        ALIKE(STORAGE_BUFFER),
        ALIKE(UNIFORM_BUFFER_DYNAMIC),
        ALIKE(STORAGE_BUFFER_DYNAMIC),
        ALIKE(INPUT_ATTACHMENT),
        ALIKE(INLINE_UNIFORM_BLOCK),
#undef ALIKE
        {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, RMT_DESCRIPTOR_ACCELERATION_STRUCTURE},
        {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV, RMT_DESCRIPTOR_ACCELERATION_STRUCTURE},
    };
    for (size_t i = 0; i < LENGTH(types); i++) {
        if (types[i].vulkan == type)
            return types[i].rmt;
    }
    return RMT_DESCRIPTOR_CBV_SRV_UAV;
}

/* Adds the sizes up by type, and keeps as many as there is room for, largest first. */
static void add_sizes(struct trace_create_pool *event, const VkDescriptorPoolCreateInfo *info)
{
    uint64_t totals[RMT_DESCRIPTOR_TYPE_COUNT] = {0};
    uint16_t kept[RMT_MAX_POOL_SIZES][2] = {0};
    for (uint32_t i = 0; i < info->poolSizeCount; i++)
        totals[rmt_type_of(info->pPoolSizes[i].type)] += info->pPoolSizes[i].descriptorCount;

    for (; event->size_count < RMT_MAX_POOL_SIZES; event->size_count++) {
        uint16_t largest = 0;
        for (int type = 1; type < RMT_DESCRIPTOR_TYPE_COUNT; type++)
            largest = totals[type] > totals[largest] ? type : largest;
        if (!totals[largest])
            break;
        kept[event->size_count][0] = largest;
        kept[event->size_count][1] = smaller(totals[largest], UINT16_MAX);
        totals[largest] = 0;
    }
    const size_t start = offsetof(struct trace_create_pool, type0);
    _Static_assert(offsetof(struct trace_create_pool, type0) + sizeof kept == sizeof *event,
                   "the event ends with its sizes");
    memcpy((char *)event + start, kept, sizeof kept);
}

static void record_descriptor_pool(const struct device *device,
                                   const VkDescriptorPoolCreateInfo *info,
                                   const struct trace_create_object *common)
{
    struct trace_create_pool event = {.handle = common->handle,
                                      .stack = common->stack,
                                      .kind = common->kind,
                                      .max_sets = info->maxSets};
    add_sizes(&event, info);
    record(device, TRACE_EVENT_CREATE_POOL, &event, sizeof event);
}

/* Exact times would be nearly all that sets add to a compressed capture, so theirs are rounded down
 * to this many ticks: a millisecond or less on most machines. */
#define SET_TICKS (UINT64_C(1) << 20)

static inline __attribute__((always_inline)) void
record_set(const struct device *device, enum trace_event_type type, const void *fields, size_t size)
{
    struct recorder *recorder = device->recorder;
    trace_queue_append_rounded(&recorder->queue, type, recorder_origin(recorder, device->id),
                               fields, size, SET_TICKS);
}

/* The layout tells a retry from other sets. Recording it with every set would enlarge all captures,
 * so it is recorded only for so many calls after a failure on the same thread. */
#define LAYOUTS_AFTER_FAILURE 16

static uint64_t first_layout(const VkDescriptorSetAllocateInfo *info)
{
    return info->descriptorSetCount ? HANDLE(info->pSetLayouts[0]) : 0;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_AllocateDescriptorSets(VkDevice handle,
                                                           const VkDescriptorSetAllocateInfo *info,
                                                           VkDescriptorSet *sets)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.AllocateDescriptorSets(handle, info, sets);
    if (result != VK_SUCCESS) {
        RECORD_IF_FAILED(device, result, CREATING(DESCRIPTOR_SET),
                         TARGET(DESCRIPTOR_POOL, HANDLE(info->descriptorPool)),
                         .count = info->descriptorSetCount, .layout = first_layout(info));
        this_thread.layouts_to_record = LAYOUTS_AFTER_FAILURE;
        return result;
    }
    if (__builtin_expect(this_thread.layouts_to_record, 0)) {
        this_thread.layouts_to_record--;
        RECORD(device, SET_LAYOUT, set_layout, first_layout(info));
    }
    const uint32_t stack = current_stack(device);
    for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
        const struct trace_allocate_set set = {HANDLE(sets[i]), HANDLE(info->descriptorPool),
                                               stack};
        record_set(device, TRACE_EVENT_ALLOCATE_SET, &set, sizeof set);
    }
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_FreeDescriptorSets(VkDevice handle, VkDescriptorPool pool,
                                                       uint32_t count, const VkDescriptorSet *sets)
{
    const struct device *device = device_from(handle);
    for (uint32_t i = 0; i < count; i++) {
        const struct trace_destroy set = {HANDLE(sets[i]), TRACE_KIND_DESCRIPTOR_SET};
        if (set.handle)
            record_set(device, TRACE_EVENT_DESTROY, &set, sizeof set);
    }
    return device->next.FreeDescriptorSets(handle, pool, count, sets);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_ResetDescriptorPool(VkDevice handle, VkDescriptorPool pool,
                                                        VkDescriptorPoolResetFlags flags)
{
    const struct device *device = device_from(handle);
    RECORD(device, RESET, reset, HANDLE(pool), TRACE_KIND_DESCRIPTOR_POOL, flags);
    return device->next.ResetDescriptorPool(handle, pool, flags);
}

static void record_query_pool(const struct device *device, const VkQueryPoolCreateInfo *info,
                              struct trace_create_object *event)
{
    event->create_flags = info->flags;
    event->subtype = info->queryType;
    event->count = info->queryCount;
    RECORD_OBJECT(device, event);
}

static void record_event(const struct device *device, const VkEventCreateInfo *info,
                         struct trace_create_object *event)
{
    event->create_flags = info->flags;
    RECORD_OBJECT(device, event);
}

CREATE_HOOK(CreateDescriptorPool, VkDescriptorPoolCreateInfo, VkDescriptorPool, DESCRIPTOR_POOL,
            record_descriptor_pool)
DESTROY_HOOK(DestroyDescriptorPool, VkDescriptorPool, DESCRIPTOR_POOL)
CREATE_HOOK(CreateQueryPool, VkQueryPoolCreateInfo, VkQueryPool, QUERY_POOL, record_query_pool)
DESTROY_HOOK(DestroyQueryPool, VkQueryPool, QUERY_POOL)
CREATE_HOOK(CreateEvent, VkEventCreateInfo, VkEvent, GPU_EVENT, record_event)
DESTROY_HOOK(DestroyEvent, VkEvent, GPU_EVENT)
