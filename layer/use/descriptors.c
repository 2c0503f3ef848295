/* Writing descriptors: into a set or pushed, directly, by copy or by template. Each write is first
 * put as a template's entry, which can describe them all. */
#include <string.h>

#include "layer/use/hooks.h"

struct update_template {
    struct object object;
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[];
};

struct descriptor_class descriptor_class_of(VkDescriptorType type)
{
    enum {
        SAMPLES = READS | TRACE_USE_SAMPLED | BY_DESCRIPTOR,
        STORES = READS | WRITES | BY_DESCRIPTOR,
    };
    switch ((int)type) { /* Older headers lack some of the values. */
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM:
    case VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM:
        return (struct descriptor_class){IMAGE_VIEW, SAMPLES};
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
        return (struct descriptor_class){IMAGE_VIEW, STORES};
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        return (struct descriptor_class){IMAGE_VIEW,
                                         TRACE_USE_READ | TRACE_USE_ATTACHMENT | BY_DESCRIPTOR};
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
        return (struct descriptor_class){BUFFER_VIEW, SAMPLES};
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return (struct descriptor_class){BUFFER_VIEW, STORES};
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
        return (struct descriptor_class){BUFFER, SAMPLES};
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
        return (struct descriptor_class){BUFFER, SAMPLES | DYNAMIC_OFFSET};
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
        return (struct descriptor_class){BUFFER, STORES};
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        return (struct descriptor_class){BUFFER, STORES | DYNAMIC_OFFSET};
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV:
    case VK_DESCRIPTOR_TYPE_MUTABLE_EXT:
    case COMPAT_DESCRIPTOR_TYPE_TENSOR:
    case COMPAT_DESCRIPTOR_TYPE_PARTITIONED_STRUCTURE:
        return (struct descriptor_class){0};
    default:
        return (struct descriptor_class){.is_unknown = true};
    }
}

/* Returns the data that `entry` then describes. */
static const void *as_entry(const VkWriteDescriptorSet *write,
                            VkDescriptorUpdateTemplateEntry *entry)
{
    const enum object_type type = descriptor_class_of(write->descriptorType).type;
    *entry = (VkDescriptorUpdateTemplateEntry){
        .dstBinding = write->dstBinding,
        .dstArrayElement = write->dstArrayElement,
        .descriptorCount = write->descriptorCount,
        .descriptorType = write->descriptorType,
        .stride = type == BUFFER       ? sizeof *write->pBufferInfo
                  : type == IMAGE_VIEW ? sizeof *write->pImageInfo
                                       : sizeof(VkBufferView),
    };
    return type == BUFFER       ? (const void *)write->pBufferInfo
           : type == IMAGE_VIEW ? (const void *)write->pImageInfo
                                : (const void *)write->pTexelBufferView;
}

/* What one element of an entry names. */
struct element {
    uint64_t handle;
    struct range range;
};

static struct element element_at(const VkDescriptorUpdateTemplateEntry *entry, const char *data,
                                 enum object_type type, uint32_t index)
{
    const char *at = data + entry->offset + index * entry->stride;
    if (type == BUFFER) {
        VkDescriptorBufferInfo info;
        memcpy(&info, at, sizeof info);
        return (struct element){HANDLE(info.buffer), range_of_bytes(info.offset, info.range)};
    }
    struct element view = {.range = RANGE_ALL};
    memcpy(&view.handle, at + (type == IMAGE_VIEW ? offsetof(VkDescriptorImageInfo, imageView) : 0),
           sizeof view.handle);
    return view;
}

static void write_entry(struct tracker *tracker, VkDescriptorSet handle,
                        const VkDescriptorUpdateTemplateEntry *entry, const void *data)
{
    const struct descriptor_class kind = descriptor_class_of(entry->descriptorType);
    struct set *set = set_find_to_write(tracker, handle);
    if (!set || !kind.how)
        return;
    size_t index = set_index(set, entry->dstBinding, entry->dstArrayElement);
    for (uint32_t i = 0; i < entry->descriptorCount && index < set->count; i++, index++) {
        const struct element element = element_at(entry, data, kind.type, i);
        set_write(tracker, set, index,
                  reference_to(tracker, kind.type, element.handle, element.range, kind.how));
    }
}

static void copy(struct tracker *tracker, const VkCopyDescriptorSet *info)
{
    const struct set *source = object_find(tracker, SET, HANDLE(info->srcSet));
    struct set *target = object_find(tracker, SET, HANDLE(info->dstSet));
    if (!source || !target)
        return;
    size_t from = set_index(source, info->srcBinding, info->srcArrayElement);
    size_t to = set_index(target, info->dstBinding, info->dstArrayElement);
    for (uint32_t i = 0; i < info->descriptorCount && from < source->count && to < target->count;
         i++)
        set_write(tracker, target, to++, source->descriptors[from++]);
}

VKAPI_ATTR void VKAPI_CALL use_UpdateDescriptorSets(VkDevice handle, uint32_t write_count,
                                                    const VkWriteDescriptorSet *writes,
                                                    uint32_t copy_count,
                                                    const VkCopyDescriptorSet *copies)
{
    const struct device *device = device_from(handle);
    VkDescriptorUpdateTemplateEntry entry;
    WITH_TRACKER (tracker, device) {
        for (uint32_t i = 0; i < write_count; i++)
            write_entry(tracker, writes[i].dstSet, &entry, as_entry(&writes[i], &entry));
        for (uint32_t i = 0; i < copy_count; i++)
            copy(tracker, &copies[i]);
    }
    device->below.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
}

static void add_template(struct tracker *tracker, const VkDescriptorUpdateTemplateCreateInfo *info,
                         uint64_t handle)
{
    const size_t size = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
    struct update_template *update = object_new(tracker, TEMPLATE, handle, sizeof *update + size);
    if (!update)
        return;
    for (; update->count < info->descriptorUpdateEntryCount; update->count++)
        update->entries[update->count] = info->pDescriptorUpdateEntries[update->count];
    object_add(tracker, &update->object, 0);
}

#define TEMPLATE_HOOKS(suffix)                                                                   \
    CREATE_HOOK(CreateDescriptorUpdateTemplate##suffix, VkDescriptorUpdateTemplateCreateInfo,    \
                VkDescriptorUpdateTemplate, add_template)                                        \
    DESTROY_HOOK(DestroyDescriptorUpdateTemplate##suffix, VkDescriptorUpdateTemplate, TEMPLATE)  \
    VKAPI_ATTR void VKAPI_CALL use_UpdateDescriptorSetWithTemplate##suffix(                      \
        VkDevice handle, VkDescriptorSet set, VkDescriptorUpdateTemplate with, const void *data) \
    {                                                                                            \
        const struct device *device = device_from(handle);                                       \
        WITH_TRACKER (tracker, device) {                                                         \
            const struct update_template *update = object_find(tracker, TEMPLATE, HANDLE(with)); \
            for (uint32_t i = 0; update && i < update->count; i++)                               \
                write_entry(tracker, set, &update->entries[i], data);                            \
        }                                                                                        \
        device->below.UpdateDescriptorSetWithTemplate##suffix(handle, set, with, data);          \
    }

static void push_entry(struct command_list *list, const VkDescriptorUpdateTemplateEntry *entry,
                       const void *data)
{
    const struct descriptor_class kind = descriptor_class_of(entry->descriptorType);
    for (uint32_t i = 0; kind.how && i < entry->descriptorCount; i++) {
        const struct element element = element_at(entry, data, kind.type, i);
        list_add_range(list, kind.type, element.handle, element.range, kind.how);
    }
}

static void push(struct command_list *list, uint32_t count, const VkWriteDescriptorSet *writes)
{
    VkDescriptorUpdateTemplateEntry entry;
    for (uint32_t i = 0; i < count; i++)
        push_entry(list, &entry, as_entry(&writes[i], &entry));
}

static void push_template(const struct device *device, struct command_list *list,
                          VkDescriptorUpdateTemplate handle, const void *data)
{
    WITH_TRACKER (tracker, device) {
        const struct update_template *update = object_find(tracker, TEMPLATE, HANDLE(handle));
        for (uint32_t i = 0; update && i < update->count; i++)
            push_entry(list, &update->entries[i], data);
    }
}

static void push_2(struct command_list *list, const struct compat_push_descriptors *info)
{
    push(list, info->descriptorWriteCount, info->pDescriptorWrites);
}

static void push_template_2(const struct device *device, struct command_list *list,
                            const struct compat_push_template *info)
{
    push_template(device, list, info->descriptorUpdateTemplate, info->pData);
}

#define PUSH_HOOKS(suffix)                                                                      \
    COMMAND_HOOK(CmdPushDescriptorSet##suffix,                                                  \
                 (VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t set,             \
                  uint32_t count, const VkWriteDescriptorSet *writes),                          \
                 (point, layout, set, count, writes), push(list, count, writes))                \
    COMMAND_HOOK(CmdPushDescriptorSetWithTemplate##suffix,                                      \
                 (VkDescriptorUpdateTemplate with, VkPipelineLayout layout, uint32_t set,       \
                  const void *data),                                                            \
                 (with, layout, set, data), push_template(device, list, with, data))            \
    COMMAND_HOOK(CmdPushDescriptorSet2##suffix, (const void *info), (info), push_2(list, info)) \
    COMMAND_HOOK(CmdPushDescriptorSetWithTemplate2##suffix, (const void *info), (info),         \
                 push_template_2(device, list, info))

TEMPLATE_HOOKS()
TEMPLATE_HOOKS(KHR)
PUSH_HOOKS()
PUSH_HOOKS(KHR)
