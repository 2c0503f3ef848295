/* Acceleration structures and micromaps. */
#include "layer/hooks/object.h"

static void record_in_buffer(const struct device *device, const struct trace_create_object *event,
                             VkBuffer buffer, VkDeviceSize offset)
{
    RECORD_OBJECT(device, event);
    RECORD(device, BIND, bind, .handle = event->handle, .kind = event->kind, .host = HANDLE(buffer),
           .host_kind = TRACE_KIND_BUFFER, .offset = offset);
}

static void record_structure(const struct device *device,
                             const VkAccelerationStructureCreateInfoKHR *info,
                             struct trace_create_object *event)
{
    event->size = info->size;
    event->create_flags = info->createFlags;
    event->subtype = info->type;
    record_in_buffer(device, event, info->buffer, info->offset);
}

/* It names an address and no buffer, so it stays unbound. */
static void record_structure_2(const struct device *device,
                               const struct compat_acceleration_structure_create_info_2 *info,
                               struct trace_create_object *event)
{
    event->size = info->addressRange.size;
    event->create_flags = info->createFlags;
    event->subtype = info->type;
    RECORD_OBJECT(device, event);
}

static void record_micromap(const struct device *device, const VkMicromapCreateInfoEXT *info,
                            struct trace_create_object *event)
{
    event->size = info->size;
    event->create_flags = info->createFlags;
    event->subtype = info->type;
    record_in_buffer(device, event, info->buffer, info->offset);
}

static void record_structure_nv(const struct device *device,
                                const VkAccelerationStructureCreateInfoNV *info,
                                struct trace_create_object *event)
{
    const VkAccelerationStructureMemoryRequirementsInfoNV query = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_INFO_NV,
        .type = VK_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_TYPE_OBJECT_NV,
        .accelerationStructure = (VkAccelerationStructureNV)event->handle,
    };
    VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    device->next.GetAccelerationStructureMemoryRequirementsNV(device->handle, &query, &needs);
    event->size = needs.memoryRequirements.size;
    event->subtype = info->info.type;
    RECORD_OBJECT(device, event);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_BindAccelerationStructureMemoryNV(
    VkDevice handle, uint32_t count, const VkBindAccelerationStructureMemoryInfoNV *binds)
{
    const struct device *device = device_from(handle);
    const VkResult result = device->next.BindAccelerationStructureMemoryNV(handle, count, binds);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        record_bind(device, TRACE_KIND_ACCELERATION_STRUCTURE_NV,
                    HANDLE(binds[i].accelerationStructure), binds[i].memory, binds[i].memoryOffset);
    RECORD_IF_FAILED(device, result,
                     BINDING(ACCELERATION_STRUCTURE_NV, HANDLE(binds->accelerationStructure)));
    return result;
}

CREATE_HOOK(CreateAccelerationStructureKHR, VkAccelerationStructureCreateInfoKHR,
            VkAccelerationStructureKHR, ACCELERATION_STRUCTURE, record_structure)
CREATE_HOOK(CreateAccelerationStructure2KHR, struct compat_acceleration_structure_create_info_2,
            VkAccelerationStructureKHR, ACCELERATION_STRUCTURE, record_structure_2)
DESTROY_HOOK(DestroyAccelerationStructureKHR, VkAccelerationStructureKHR, ACCELERATION_STRUCTURE)
CREATE_HOOK(CreateMicromapEXT, VkMicromapCreateInfoEXT, VkMicromapEXT, MICROMAP, record_micromap)
DESTROY_HOOK(DestroyMicromapEXT, VkMicromapEXT, MICROMAP)
CREATE_HOOK(CreateAccelerationStructureNV, VkAccelerationStructureCreateInfoNV,
            VkAccelerationStructureNV, ACCELERATION_STRUCTURE_NV, record_structure_nv)
DESTROY_HOOK(DestroyAccelerationStructureNV, VkAccelerationStructureNV, ACCELERATION_STRUCTURE_NV)
