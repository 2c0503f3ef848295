/* Acceleration structures. Their buffers can be reached by address, so all that is followed is
 * which of them were built once and never compacted. That counts when the command is recorded. */
#include <stdlib.h>

#include "layer/use/hooks.h"

struct structure {
    struct object object;
    struct resource *buffer;
    VkDeviceSize size;
    bool was_built, is_uncompacted;
};

static void set_uncompacted(struct structure *structure, bool is_uncompacted)
{
    if (structure->is_uncompacted != is_uncompacted)
        structure->buffer->amounts.uncompacted +=
            is_uncompacted ? structure->size : -structure->size;
    structure->is_uncompacted = is_uncompacted;
}

/* There is no event, as the capture is to keep what the buffer held while it was in use. */
static void release_structure(struct tracker *tracker, struct object *object)
{
    struct structure *structure = (struct structure *)object;
    set_uncompacted(structure, false);
    resource_unref(structure->buffer);
    free(structure);
}

static void add_structure(struct tracker *tracker, const VkAccelerationStructureCreateInfoKHR *info,
                          uint64_t handle)
{
    struct resource *buffer = resource_find(tracker, BUFFER, HANDLE(info->buffer));
    resource_make_unknown(tracker, buffer, TRACE_UNKNOWN_DEVICE_ADDRESS);
    struct structure *structure =
        buffer ? object_new(tracker, STRUCTURE, handle, sizeof *structure) : NULL;
    if (!structure)
        return;
    structure->object.release = release_structure;
    structure->buffer = resource_ref(buffer);
    structure->size = info->size;
    object_add(tracker, &structure->object, 0);
}

/* Only a first build that is meant to last leaves something to compact. */
static void note_work(const struct device *device, VkAccelerationStructureKHR handle,
                      bool is_static_build)
{
    WITH_TRACKER (tracker, device) {
        struct structure *structure = object_find(tracker, STRUCTURE, HANDLE(handle));
        if (!structure || structure->buffer->destroyed)
            continue;
        const bool was_uncompacted = structure->is_uncompacted;
        set_uncompacted(structure, is_static_build && !structure->was_built);
        structure->was_built = true;
        if (structure->is_uncompacted != was_uncompacted)
            buffer_record_amounts(tracker, structure->buffer);
    }
}

static void note_builds(const struct device *device, uint32_t count,
                        const VkAccelerationStructureBuildGeometryInfoKHR *builds)
{
    const VkFlags dynamic = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR |
                            VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR;
    for (uint32_t i = 0; i < count; i++)
        note_work(device, builds[i].dstAccelerationStructure,
                  builds[i].type == VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR &&
                      !(builds[i].flags & dynamic));
}

VKAPI_ATTR void VKAPI_CALL
use_CmdBuildAccelerationStructuresKHR(VkCommandBuffer commands, uint32_t count,
                                      const VkAccelerationStructureBuildGeometryInfoKHR *builds,
                                      const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    const struct device *device = device_from(commands);
    note_builds(device, count, builds);
    device->below.CmdBuildAccelerationStructuresKHR(commands, count, builds, ranges);
}

VKAPI_ATTR void VKAPI_CALL use_CmdCopyAccelerationStructureKHR(
    VkCommandBuffer commands, const VkCopyAccelerationStructureInfoKHR *info)
{
    const struct device *device = device_from(commands);
    if (info->mode == VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR)
        note_work(device, info->src, false);
    device->below.CmdCopyAccelerationStructureKHR(commands, info);
}

CREATE_HOOK(CreateAccelerationStructureKHR, VkAccelerationStructureCreateInfoKHR,
            VkAccelerationStructureKHR, add_structure)
DESTROY_HOOK(DestroyAccelerationStructureKHR, VkAccelerationStructureKHR, STRUCTURE)
