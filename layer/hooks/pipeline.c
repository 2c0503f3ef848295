/* Pipelines, their binaries and shader objects. A layer cannot see their size, or where their code
 * lies. */
#include "layer/hooks/batch.h"
#include "layer/hooks/object.h"

static void describe(struct trace_create_object *event, uint32_t bind_point, const void *chain,
                     uint64_t flags)
{
    event->subtype = bind_point;
    event->create_flags = widest_flags(chain, COMPAT_PIPELINE_CREATE_FLAGS_2, flags);
}

static uint32_t stages_in(uint32_t count, const VkPipelineShaderStageCreateInfo *stages)
{
    uint32_t bits = 0;
    for (uint32_t i = 0; stages && i < count; i++)
        bits |= stages[i].stage;
    return bits;
}

/* If not, the list of stages is ignored and need not be a valid pointer. */
static bool has_own_shaders(const VkGraphicsPipelineCreateInfo *info, uint64_t flags)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const VkPipelineLibraryCreateInfoKHR *linked =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if (parts)
        return parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    return !(flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) && !(linked && linked->libraryCount);
}

static void describe_graphics(const void *infos, uint32_t index, struct trace_create_object *event)
{
    const VkGraphicsPipelineCreateInfo *info = (const VkGraphicsPipelineCreateInfo *)infos + index;
    describe(event, VK_PIPELINE_BIND_POINT_GRAPHICS, info->pNext, info->flags);
    if (has_own_shaders(info, event->create_flags))
        event->stages = stages_in(info->stageCount, info->pStages);
}

static void describe_compute(const void *infos, uint32_t index, struct trace_create_object *event)
{
    const VkComputePipelineCreateInfo *info = (const VkComputePipelineCreateInfo *)infos + index;
    describe(event, VK_PIPELINE_BIND_POINT_COMPUTE, info->pNext, info->flags);
    event->stages = VK_SHADER_STAGE_COMPUTE_BIT;
}

#define DESCRIBE_STAGED(function, Info, bind_point)                                            \
    static void function(const void *infos, uint32_t index, struct trace_create_object *event) \
    {                                                                                          \
        const Info *info = (const Info *)infos + index;                                        \
        describe(event, bind_point, info->pNext, info->flags);                                 \
        event->stages = stages_in(info->stageCount, info->pStages);                            \
    }

DESCRIBE_STAGED(describe_rays, VkRayTracingPipelineCreateInfoKHR,
                VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
DESCRIBE_STAGED(describe_rays_nv, VkRayTracingPipelineCreateInfoNV,
                VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
DESCRIBE_STAGED(describe_execution_graph, struct compat_execution_graph_pipeline_create_info,
                COMPAT_BIND_POINT_EXECUTION_GRAPH)

static void describe_data_graph(const void *infos, uint32_t index,
                                struct trace_create_object *event)
{
    const struct compat_data_graph_pipeline_create_info *all = infos;
    describe(event, COMPAT_BIND_POINT_DATA_GRAPH, NULL, all[index].flags);
}

static void describe_shader(const void *infos, uint32_t index, struct trace_create_object *event)
{
    const struct compat_shader_create_info *all = infos;
    event->create_flags = all[index].flags;
    event->stages = all[index].stage;
}

/* Some commands take a deferred operation after the device. These are what that adds to a hook: its
 * parameter, its argument to the driver, and its value. */
#define IMMEDIATE_PARAMETER
#define IMMEDIATE_ARGUMENT
#define IMMEDIATE_OPERATION VK_NULL_HANDLE
#define DEFERRABLE_PARAMETER VkDeferredOperationKHR operation,
#define DEFERRABLE_ARGUMENT operation,
#define DEFERRABLE_OPERATION operation

#define PIPELINES_HOOK(command, form, Info, describe_one)                                         \
    VKAPI_ATTR VkResult VKAPI_CALL hook_##command(                                                \
        VkDevice handle, form##_PARAMETER VkPipelineCache cache, uint32_t count,                  \
        const Info *infos, const VkAllocationCallbacks *allocator, VkPipeline *pipelines)         \
    {                                                                                             \
        struct device *device = device_from(handle);                                              \
        const struct batch batch = {TRACE_KIND_PIPELINE, count,        infos,                     \
                                    pipelines,           describe_one, __func__};                 \
        struct address_scope scope;                                                               \
        addresses_enter(&scope, device, VK_OBJECT_TYPE_PIPELINE);                                 \
        const VkResult result = device->next.command(handle, form##_ARGUMENT cache, count, infos, \
                                                     allocator, pipelines);                       \
        addresses_leave(&scope);                                                                  \
        return batch_record(device, &batch, form##_OPERATION, result);                            \
    }

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateShadersEXT(VkDevice handle, uint32_t count,
                                                     const struct compat_shader_create_info *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     uint64_t *shaders)
{
    struct device *device = device_from(handle);
    const struct batch batch = {TRACE_KIND_SHADER, count,           infos,
                                shaders,           describe_shader, __func__};
    struct address_scope scope;
    VkResult result;
    IN_SCOPE(&scope, device, SHADER,
             result = device->next.CreateShadersEXT(handle, count, infos, allocator, shaders));
    return batch_record(device, &batch, VK_NULL_HANDLE, result);
}

/* Without an array the call only counts, and if a binary is missing it makes none. */
VKAPI_ATTR VkResult VKAPI_CALL hook_CreatePipelineBinariesKHR(
    VkDevice handle, const void *info, const VkAllocationCallbacks *allocator,
    struct compat_pipeline_binary_handles *binaries)
{
    struct device *device = device_from(handle);
    const VkResult result =
        device->next.CreatePipelineBinariesKHR(handle, info, allocator, binaries);
    const struct batch batch = {TRACE_KIND_PIPELINE_BINARY,
                                binaries->pipelineBinaryCount,
                                NULL,
                                binaries->pPipelineBinaries,
                                NULL,
                                __func__};
    if (batch.handles && result != COMPAT_PIPELINE_BINARY_MISSING)
        return batch_record(device, &batch, VK_NULL_HANDLE, result);
    RECORD_IF_FAILED(device, result, CREATING(PIPELINE_BINARY));
    return result;
}

PIPELINES_HOOK(CreateGraphicsPipelines, IMMEDIATE, VkGraphicsPipelineCreateInfo, describe_graphics)
PIPELINES_HOOK(CreateComputePipelines, IMMEDIATE, VkComputePipelineCreateInfo, describe_compute)
PIPELINES_HOOK(CreateRayTracingPipelinesNV, IMMEDIATE, VkRayTracingPipelineCreateInfoNV,
               describe_rays_nv)
PIPELINES_HOOK(CreateExecutionGraphPipelinesAMDX, IMMEDIATE,
               struct compat_execution_graph_pipeline_create_info, describe_execution_graph)
PIPELINES_HOOK(CreateRayTracingPipelinesKHR, DEFERRABLE, VkRayTracingPipelineCreateInfoKHR,
               describe_rays)
PIPELINES_HOOK(CreateDataGraphPipelinesARM, DEFERRABLE,
               struct compat_data_graph_pipeline_create_info, describe_data_graph)
DESTROY_HOOK(DestroyPipeline, VkPipeline, PIPELINE)
DESTROY_HOOK(DestroyShaderEXT, uint64_t, SHADER)
DESTROY_HOOK(DestroyPipelineBinaryKHR, uint64_t, PIPELINE_BINARY)
