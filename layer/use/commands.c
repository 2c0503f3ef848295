/* Binds and indirect draws. What is bound counts as used, so a direct draw needs no hook. */
#include "layer/use/hooks.h"

/* Without offsets or sizes, each buffer is named from its start or to its end. */
static void add_buffers(struct command_list *list, uint32_t count, const VkBuffer *buffers,
                        const VkDeviceSize *offsets, const VkDeviceSize *sizes, uint16_t how)
{
    for (uint32_t i = 0; buffers && i < count; i++)
        list_add_bytes(list, buffers[i], offsets ? offsets[i] : 0, sizes ? sizes[i] : VK_WHOLE_SIZE,
                       how);
}

/* Which offset belongs to which descriptor is not known without the lock, so each counts for
 * all. */
static void add_sets(struct command_list *list, uint32_t count, const VkDescriptorSet *sets,
                     uint32_t offset_count, const uint32_t *offsets)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!offset_count)
            list_add_set(list, sets[i]);
        for (uint32_t j = 0; j < offset_count; j++)
            list_add_range(list, SET, HANDLE(sets[i]), range_of_bytes(offsets[j], 0), READS);
    }
}

static void add_sets_2(struct command_list *list, const struct compat_bind_descriptor_sets *info)
{
    add_sets(list, info->descriptorSetCount, info->pDescriptorSets, info->dynamicOffsetCount,
             info->pDynamicOffsets);
}

/* The streams name any further buffers by address. */
static void add_generated(struct command_list *list, const VkGeneratedCommandsInfoNV *info)
{
    for (uint32_t i = 0; i < info->streamCount; i++)
        list_add(list, BUFFER, HANDLE(info->pStreams[i].buffer), READS);
    list_add(list, BUFFER, HANDLE(info->preprocessBuffer), READS | WRITES);
    list_add(list, BUFFER, HANDLE(info->sequencesCountBuffer), READS);
    list_add(list, BUFFER, HANDLE(info->sequencesIndexBuffer), READS);
}

static void add_secondaries(struct command_list *list, uint32_t count,
                            const VkCommandBuffer *secondaries)
{
    for (uint32_t i = 0; i < count; i++)
        list_add(list, COMMAND_BUFFER, (uintptr_t)secondaries[i], READS);
}

#define READ(buffer, at, size) list_add_bytes(list, buffer, at, size, READS)
#define LARGEST_COMMAND sizeof(VkDrawIndexedIndirectCommand)
#define READ_COMMANDS(buffer, at, count, stride) \
    READ(buffer, at, (VkDeviceSize)(count) * (stride) + LARGEST_COMMAND)

// clang-format off
#define BIND_SETS_2(command) COMMAND_HOOK(command, (const void *info), (info), add_sets_2(list, info))
#define BIND_INDICES_2(command) \
    COMMAND_HOOK(command, (VkBuffer buffer, VkDeviceSize at, VkDeviceSize size, VkIndexType type), \
                 (buffer, at, size, type), READ(buffer, at, size))
#define BIND_VERTICES_2(command) \
    COMMAND_HOOK(command, \
                 (uint32_t first, uint32_t count, const VkBuffer *buffers, const VkDeviceSize *at, \
                  const VkDeviceSize *sizes, const VkDeviceSize *strides), \
                 (first, count, buffers, at, sizes, strides), \
                 add_buffers(list, count, buffers, at, sizes, READS))
#define ONE_INDIRECT(command) \
    COMMAND_HOOK(command, (VkBuffer buffer, VkDeviceSize at), (buffer, at), \
                 READ(buffer, at, LARGEST_COMMAND))
#define INDIRECT(command) \
    COMMAND_HOOK(command, (VkBuffer buffer, VkDeviceSize at, uint32_t count, uint32_t stride), \
                 (buffer, at, count, stride), READ_COMMANDS(buffer, at, count, stride))
#define INDIRECT_COUNT(command) \
    COMMAND_HOOK(command, \
                 (VkBuffer buffer, VkDeviceSize at, VkBuffer count, VkDeviceSize count_at, \
                  uint32_t most, uint32_t stride), \
                 (buffer, at, count, count_at, most, stride), \
                 (READ_COMMANDS(buffer, at, most, stride), READ(count, count_at, 4)))
#define COUNTERS(command) \
    COMMAND_HOOK(command, \
                 (uint32_t first, uint32_t count, const VkBuffer *buffers, const VkDeviceSize *at), \
                 (first, count, buffers, at), \
                 add_buffers(list, count, buffers, at, NULL, READS | WRITES))
#define BIND_VIEW(command) \
    COMMAND_HOOK(command, (VkImageView view, VkImageLayout layout), (view, layout), \
                 list_add(list, IMAGE_VIEW, HANDLE(view), READS))

COMMAND_HOOK(CmdExecuteCommands, (uint32_t count, const VkCommandBuffer *secondaries),
             (count, secondaries), add_secondaries(list, count, secondaries))
COMMAND_HOOK(CmdBindDescriptorSets,
             (VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t first, uint32_t count,
              const VkDescriptorSet *sets, uint32_t offset_count, const uint32_t *offsets),
             (point, layout, first, count, sets, offset_count, offsets),
             add_sets(list, count, sets, offset_count, offsets))
BIND_SETS_2(CmdBindDescriptorSets2)
BIND_SETS_2(CmdBindDescriptorSets2KHR)
COMMAND_HOOK(CmdBindIndexBuffer, (VkBuffer buffer, VkDeviceSize at, VkIndexType type),
             (buffer, at, type), READ(buffer, at, VK_WHOLE_SIZE))
BIND_INDICES_2(CmdBindIndexBuffer2)
BIND_INDICES_2(CmdBindIndexBuffer2KHR)
COMMAND_HOOK(CmdBindVertexBuffers,
             (uint32_t first, uint32_t count, const VkBuffer *buffers, const VkDeviceSize *at),
             (first, count, buffers, at), add_buffers(list, count, buffers, at, NULL, READS))
BIND_VERTICES_2(CmdBindVertexBuffers2)
BIND_VERTICES_2(CmdBindVertexBuffers2EXT)
ONE_INDIRECT(CmdDispatchIndirect)
ONE_INDIRECT(CmdDrawClusterIndirectHUAWEI)
INDIRECT(CmdDrawIndirect)
INDIRECT(CmdDrawIndexedIndirect)
INDIRECT(CmdDrawMeshTasksIndirectEXT)
INDIRECT(CmdDrawMeshTasksIndirectNV)
INDIRECT_COUNT(CmdDrawIndirectCount)
INDIRECT_COUNT(CmdDrawIndirectCountKHR)
INDIRECT_COUNT(CmdDrawIndirectCountAMD)
INDIRECT_COUNT(CmdDrawIndexedIndirectCount)
INDIRECT_COUNT(CmdDrawIndexedIndirectCountKHR)
INDIRECT_COUNT(CmdDrawIndexedIndirectCountAMD)
INDIRECT_COUNT(CmdDrawMeshTasksIndirectCountEXT)
INDIRECT_COUNT(CmdDrawMeshTasksIndirectCountNV)
COMMAND_HOOK(CmdDrawIndirectByteCountEXT,
             (uint32_t instances, uint32_t first, VkBuffer counter, VkDeviceSize at,
              uint32_t offset, uint32_t stride),
             (instances, first, counter, at, offset, stride), READ(counter, at, 4))
COMMAND_HOOK(CmdBindTransformFeedbackBuffersEXT,
             (uint32_t first, uint32_t count, const VkBuffer *buffers, const VkDeviceSize *at,
              const VkDeviceSize *sizes),
             (first, count, buffers, at, sizes),
             add_buffers(list, count, buffers, at, sizes, WRITES))
COUNTERS(CmdBeginTransformFeedbackEXT)
COUNTERS(CmdEndTransformFeedbackEXT)
COMMAND_HOOK(CmdBeginConditionalRenderingEXT, (const VkConditionalRenderingBeginInfoEXT *info),
             (info), READ(info->buffer, info->offset, 4))
COMMAND_HOOK(CmdPreprocessGeneratedCommandsNV, (const VkGeneratedCommandsInfoNV *info), (info),
             add_generated(list, info))
COMMAND_HOOK(CmdExecuteGeneratedCommandsNV,
             (VkBool32 preprocessed, const VkGeneratedCommandsInfoNV *info), (preprocessed, info),
             add_generated(list, info))
BIND_VIEW(CmdBindShadingRateImageNV)
BIND_VIEW(CmdBindInvocationMaskHUAWEI)
// clang-format on
