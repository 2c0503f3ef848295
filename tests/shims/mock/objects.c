/* Pipelines, pools, and the objects of extensions. */
#include "tests/shims/mock/driver.h"

static const uint32_t video_bind_indices[] = {0, 5};

VkResult forced_result(struct device *device)
{
    return device->fail_result ? atomic_exchange(&device->fail_result, VK_SUCCESS) : VK_SUCCESS;
}

static VkResult create_plain(VkDevice device, const void *info,
                             const VkAllocationCallbacks *allocator, uint64_t *handle)
{
    look_for_probe(info);
    *handle = object_create(device, KIND_OTHER)->handle;
    return VK_SUCCESS;
}

static void destroy_plain(VkDevice device, uint64_t handle, const VkAllocationCallbacks *allocator)
{
    object_destroy(device, KIND_OTHER, handle);
}

static VkResult create_sampler(VkDevice device, const void *info,
                               const VkAllocationCallbacks *allocator, uint64_t *handle)
{
    if (!count_object(device, &((struct device *)device)->samplers))
        return VK_ERROR_TOO_MANY_OBJECTS;
    return create_plain(device, info, allocator, handle);
}

static void destroy_sampler(VkDevice device, uint64_t handle,
                            const VkAllocationCallbacks *allocator)
{
    ((struct device *)device)->samplers -= handle != 0;
    destroy_plain(device, handle, allocator);
}

static VkResult register_display_event(VkDevice device, uint64_t display, const void *info,
                                       const VkAllocationCallbacks *allocator, uint64_t *fence)
{
    return create_plain(device, info, allocator, fence);
}

static VkResult acquire_configuration(VkDevice device, const void *info, uint64_t *configuration)
{
    return create_plain(device, info, NULL, configuration);
}

static VkResult release_configuration(VkDevice device, uint64_t configuration)
{
    destroy_plain(device, configuration, NULL);
    return VK_SUCCESS;
}

static VkResult create_binaries(VkDevice device, const void *info,
                                const VkAllocationCallbacks *allocator,
                                struct compat_pipeline_binary_handles *binaries)
{
    VkResult result = fit_count(&binaries->pipelineBinaryCount, MOCK_PIPELINE_BINARIES,
                                binaries->pPipelineBinaries);

    for (uint32_t i = 0; binaries->pPipelineBinaries && i < binaries->pipelineBinaryCount; i++)
        create_plain(device, info, allocator, &binaries->pPipelineBinaries[i]);
    return result;
}

static VkFlags64 pipeline_flags(const struct batch *batch, const void *info)
{
    const struct compat_flags_2 *chained = find_chained(info, COMPAT_PIPELINE_CREATE_FLAGS_2);

    if (chained)
        return chained->flags;
    /* Every kind of pipeline has its flags first. */
    return batch->wide_flags ? ((const struct compat_flags_2 *)info)->flags
                             : ((const VkComputePipelineCreateInfo *)info)->flags;
}

static VkResult make_batch(VkDevice device, const struct batch *batch)
{
    VkResult result = VK_SUCCESS;
    bool stopped = false;

    for (uint32_t i = 0; i < batch->count; i++) {
        const void *info = batch->infos + i * batch->stride;
        VkFlags64 flags = pipeline_flags(batch, info);
        const VkResult forced = forced_result((struct device *)device);

        look_for_probe(info);
        if (forced) {
            batch->pipelines[i] = VK_NULL_HANDLE;
            result = forced;
        } else if (stopped || (flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)) {
            batch->pipelines[i] = VK_NULL_HANDLE;
            result = VK_PIPELINE_COMPILE_REQUIRED;
            stopped |= (flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0;
        } else {
            batch->pipelines[i] = (VkPipeline)object_create(device, KIND_OTHER)->handle;
        }
    }
    return result;
}

static VkResult defer_batch(VkDevice device, uint64_t operation, const struct batch *batch)
{
    if (!operation)
        return make_batch(device, batch);

    struct object *object = object_find(device, KIND_STATEFUL, operation);
    object->deferred.batch = *batch;
    object->deferred.joins_left = 2;
    object->deferred.result = VK_NOT_READY;
    return VK_OPERATION_DEFERRED_KHR;
}

#define BATCH(count, infos, pipelines)                                                            \
    (&(struct batch){(const char *)(infos), sizeof(*(infos)), sizeof((infos)->flags) == 8, count, \
                     pipelines})

#define DEFINE_BATCH(function, type)                                                             \
    static VkResult function(VkDevice device, uint64_t cache, uint32_t count, const type *infos, \
                             const VkAllocationCallbacks *allocator, VkPipeline *pipelines)      \
    {                                                                                            \
        return make_batch(device, BATCH(count, infos, pipelines));                               \
    }

#define DEFINE_DEFERRABLE_BATCH(function, type)                                                   \
    static VkResult function(VkDevice device, uint64_t operation, uint64_t cache, uint32_t count, \
                             const type *infos, const VkAllocationCallbacks *allocator,           \
                             VkPipeline *pipelines)                                               \
    {                                                                                             \
        return defer_batch(device, operation, BATCH(count, infos, pipelines));                    \
    }

DEFINE_BATCH(create_graphics, VkGraphicsPipelineCreateInfo)
DEFINE_BATCH(create_compute, VkComputePipelineCreateInfo)
DEFINE_BATCH(create_ray_tracing_nv, VkRayTracingPipelineCreateInfoNV)
DEFINE_BATCH(create_execution_graphs, struct compat_execution_graph_pipeline_create_info)
DEFINE_DEFERRABLE_BATCH(create_ray_tracing, VkRayTracingPipelineCreateInfoKHR)
DEFINE_DEFERRABLE_BATCH(create_data_graphs, struct compat_data_graph_pipeline_create_info)

static VkResult create_operation(VkDevice device, const VkAllocationCallbacks *allocator,
                                 uint64_t *operation)
{
    *operation = object_create(device, KIND_STATEFUL)->handle;
    return VK_SUCCESS;
}

static void destroy_operation(VkDevice device, uint64_t operation,
                              const VkAllocationCallbacks *allocator)
{
    object_destroy(device, KIND_STATEFUL, operation);
}

static VkResult join_operation(VkDevice device, uint64_t operation)
{
    struct object *object = object_find(device, KIND_STATEFUL, operation);

    if (!object->deferred.joins_left)
        return VK_SUCCESS;
    if (--object->deferred.joins_left)
        return VK_THREAD_IDLE_KHR;
    object->deferred.result = make_batch(device, &object->deferred.batch);
    return (VkResult)number_from_environment("MOCK_JOIN_RESULT", VK_SUCCESS);
}

static VkResult get_operation_result(VkDevice device, uint64_t operation)
{
    return object_find(device, KIND_STATEFUL, operation)->deferred.result;
}

static uint32_t get_concurrency(VkDevice device, uint64_t operation)
{
    return object_find(device, KIND_STATEFUL, operation)->deferred.joins_left;
}

static VkResult create_shaders(VkDevice device, uint32_t count,
                               const struct compat_shader_create_info *infos,
                               const VkAllocationCallbacks *allocator, uint64_t *shaders)
{
    VkResult result = VK_SUCCESS;

    for (uint32_t i = 0; i < count; i++) {
        shaders[i] = 0;
        if (infos[i].codeType == COMPAT_SHADER_CODE_BINARY)
            result = COMPAT_INCOMPATIBLE_SHADER_BINARY;
        else
            create_plain(device, &infos[i], allocator, &shaders[i]);
    }
    return result;
}

static VkResult create_pool(VkDevice device, const void *info,
                            const VkAllocationCallbacks *allocator, uint64_t *pool)
{
    look_for_probe(info);
    return create_operation(device, allocator, pool);
}

static VkResult create_descriptor_pool(VkDevice device, const VkDescriptorPoolCreateInfo *info,
                                       const VkAllocationCallbacks *allocator, uint64_t *handle)
{
    create_pool(device, info, allocator, handle);
    object_find(device, KIND_STATEFUL, *handle)->max_sets = info->maxSets;
    return VK_SUCCESS;
}

static struct object *add_to_pool(VkDevice device, uint64_t handle)
{
    struct object *pool = object_find(device, KIND_STATEFUL, handle);
    struct object *object = object_create(device, KIND_STATEFUL);

    pool->members++;
    object->next = pool->next;
    return pool->next = object;
}

static void remove_from_pool(VkDevice device, uint64_t pool, const struct object *object)
{
    struct object *before = object_find(device, KIND_STATEFUL, pool);

    before->members--;
    while (before->next != object)
        before = before->next;
    before->next = object->next;
    object_destroy(device, KIND_STATEFUL, object->handle);
}

static VkResult empty_pool(VkDevice device, uint64_t pool, VkFlags flags)
{
    for (struct object *first; pool && (first = object_find(device, KIND_STATEFUL, pool)->next);)
        remove_from_pool(device, pool, first);
    return VK_SUCCESS;
}

static void destroy_pool(VkDevice device, uint64_t pool, const VkAllocationCallbacks *allocator)
{
    empty_pool(device, pool, 0);
    object_destroy(device, KIND_STATEFUL, pool);
}

static VkResult allocate_command_buffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                         VkCommandBuffer *buffers)
{
    look_for_probe(info);
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        buffers[i] = (VkCommandBuffer)add_to_pool(device, (uint64_t)info->commandPool);
        set_loader_magic_value(buffers[i]);
    }
    return VK_SUCCESS;
}

static void free_command_buffers(VkDevice device, uint64_t pool, uint32_t count,
                                 const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++) {
        if (buffers[i])
            remove_from_pool(device, pool, (struct object *)buffers[i]);
    }
}

static VkResult allocate_sets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                              uint64_t *sets)
{
    const struct object *pool = object_find(device, KIND_STATEFUL, (uint64_t)info->descriptorPool);
    const VkResult result = info->descriptorSetCount > pool->max_sets - pool->members
                                ? VK_ERROR_OUT_OF_POOL_MEMORY
                                : forced_result((struct device *)device);

    for (uint32_t i = 0; i < info->descriptorSetCount; i++)
        sets[i] = result ? 0 : add_to_pool(device, pool->handle)->handle;
    return result;
}

static VkResult free_sets(VkDevice device, uint64_t pool, uint32_t count, const uint64_t *sets)
{
    for (uint32_t i = 0; i < count; i++) {
        if (sets[i])
            remove_from_pool(device, pool, object_find(device, KIND_STATEFUL, sets[i]));
    }
    return VK_SUCCESS;
}

static VkResult get_video_requirements(VkDevice device, uint64_t session, uint32_t *count,
                                       VkVideoSessionMemoryRequirementsKHR *parts)
{
    VkResult result = fit_count(count, COUNT_OF(video_bind_indices), parts);

    for (uint32_t i = 0; parts && i < *count && i < COUNT_OF(video_bind_indices); i++) {
        parts[i].memoryBindIndex = video_bind_indices[i];
        fill_requirements(device, (video_bind_indices[i] + 1) * MOCK_PART_SIZE,
                          &parts[i].memoryRequirements);
    }
    return result;
}

static VkResult bind_video(VkDevice device, uint64_t session, uint32_t count,
                           const VkBindVideoSessionMemoryInfoKHR *infos)
{
    return BIND_ALL(count, infos);
}

static void get_one_part(VkDevice device, const void *info, VkMemoryRequirements2 *out)
{
    fill_requirements(device, MOCK_PART_SIZE, &out->memoryRequirements);
}

static VkResult get_bind_points(VkDevice device, const void *info, uint32_t *count,
                                struct compat_graph_session_bind_point *points)
{
    VkResult result = fit_count(count, 2, points);

    for (uint32_t i = 0; points && i < *count; i++)
        points[i] = (struct compat_graph_session_bind_point){points[i].sType, points[i].pNext,
                                                             i ? MOCK_SECOND_BIND_POINT : 0,
                                                             COMPAT_BIND_POINT_TYPE_MEMORY, 2 - i};
    return result;
}

static void get_session_part(VkDevice device,
                             const struct compat_graph_session_memory_requirements_info *info,
                             VkMemoryRequirements2 *out)
{
    fill_requirements(device, (info->objectIndex + 1) * MOCK_PART_SIZE, &out->memoryRequirements);
}

static VkResult bind_structures_nv(VkDevice device, uint32_t count,
                                   const VkBindAccelerationStructureMemoryInfoNV *infos)
{
    return BIND_ALL(count, infos);
}

static VkResult bind_tensors(VkDevice device, uint32_t count,
                             const struct compat_bind_tensor_memory_info *infos)
{
    return BIND_ALL(count, infos);
}

static VkResult bind_sessions(VkDevice device, uint32_t count,
                              const struct compat_bind_graph_session_memory_info *infos)
{
    return BIND_ALL(count, infos);
}

#define PLAIN(type, needs) \
    COMMAND(Create##type, create_plain, needs), COMMAND(Destroy##type, destroy_plain, needs)

const struct command object_commands[] = {
    PLAIN(BufferView, NULL),
    PLAIN(DescriptorSetLayout, NULL),
    PLAIN(Framebuffer, NULL),
    PLAIN(ImageView, NULL),
    PLAIN(PipelineCache, NULL),
    PLAIN(RenderPass, NULL),
    PLAIN(Event, NULL),
    PLAIN(Fence, NULL),
    PLAIN(PipelineLayout, NULL),
    PLAIN(QueryPool, NULL),
    COMMAND(CreateSampler, create_sampler, NULL),
    COMMAND(DestroySampler, destroy_sampler, NULL),
    PLAIN(Semaphore, NULL),
    PLAIN(ShaderModule, NULL),
    PLAIN(AccelerationStructureKHR, "VK_KHR_acceleration_structure"),
    PLAIN(AccelerationStructureNV, "VK_NV_ray_tracing"),
    PLAIN(DataGraphPipelineSessionARM, "VK_ARM_data_graph"),
    PLAIN(IndirectCommandsLayoutEXT, "VK_EXT_device_generated_commands"),
    PLAIN(IndirectExecutionSetEXT, "VK_EXT_device_generated_commands"),
    PLAIN(MicromapEXT, "VK_EXT_opacity_micromap"),
    PLAIN(TensorARM, "VK_ARM_tensors"),
    PLAIN(VideoSessionKHR, "VK_KHR_video_queue"),
    PLAIN(VideoSessionParametersKHR, "VK_KHR_video_queue"),
    PLAIN(CudaFunctionNV, "VK_NV_cuda_kernel_launch"),
    PLAIN(CudaModuleNV, "VK_NV_cuda_kernel_launch"),
    PLAIN(CuFunctionNVX, "VK_NVX_binary_import"),
    PLAIN(CuModuleNVX, "VK_NVX_binary_import"),
    PLAIN(DescriptorUpdateTemplate, "1.1"),
    PLAIN(DescriptorUpdateTemplateKHR, "VK_KHR_descriptor_update_template"),
    PLAIN(ExternalComputeQueueNV, "VK_NV_external_compute_queue"),
    PLAIN(IndirectCommandsLayoutNV, "VK_NV_device_generated_commands"),
    PLAIN(OpticalFlowSessionNV, "VK_NV_optical_flow"),
    PLAIN(PrivateDataSlot, "1.3"),
    PLAIN(PrivateDataSlotEXT, "VK_EXT_private_data"),
    PLAIN(SamplerYcbcrConversion, "1.1"),
    PLAIN(SamplerYcbcrConversionKHR, "VK_KHR_sampler_ycbcr_conversion"),
    PLAIN(ShaderInstrumentationARM, "VK_ARM_shader_instrumentation"),
    PLAIN(TensorViewARM, "VK_ARM_tensors"),
    PLAIN(ValidationCacheEXT, "VK_EXT_validation_cache"),
    PROMOTED(CreateRenderPass2, create_plain, "1.2", "VK_KHR_create_renderpass2"),
    COMMAND(RegisterDeviceEventEXT, create_plain, "VK_EXT_display_control"),
    COMMAND(RegisterDisplayEventEXT, register_display_event, "VK_EXT_display_control"),
    COMMAND(AcquirePerformanceConfigurationINTEL, acquire_configuration,
            "VK_INTEL_performance_query"),
    COMMAND(ReleasePerformanceConfigurationINTEL, release_configuration,
            "VK_INTEL_performance_query"),
    COMMAND(CreatePipelineBinariesKHR, create_binaries, "VK_KHR_pipeline_binary"),
    COMMAND(DestroyPipelineBinaryKHR, destroy_plain, "VK_KHR_pipeline_binary"),
    COMMAND(CreateAccelerationStructure2KHR, create_plain, "VK_KHR_device_address_commands"),

    COMMAND(CreateGraphicsPipelines, create_graphics, NULL),
    COMMAND(CreateComputePipelines, create_compute, NULL),
    COMMAND(CreateRayTracingPipelinesKHR, create_ray_tracing, "VK_KHR_ray_tracing_pipeline"),
    COMMAND(CreateRayTracingPipelinesNV, create_ray_tracing_nv, "VK_NV_ray_tracing"),
    COMMAND(CreateExecutionGraphPipelinesAMDX, create_execution_graphs, "VK_AMDX_shader_enqueue"),
    COMMAND(CreateDataGraphPipelinesARM, create_data_graphs, "VK_ARM_data_graph"),
    COMMAND(DestroyPipeline, destroy_plain, NULL),
    COMMAND(CreateShadersEXT, create_shaders, "VK_EXT_shader_object"),
    COMMAND(DestroyShaderEXT, destroy_plain, "VK_EXT_shader_object"),
    COMMAND(CreateDeferredOperationKHR, create_operation, "VK_KHR_deferred_host_operations"),
    COMMAND(DestroyDeferredOperationKHR, destroy_operation, "VK_KHR_deferred_host_operations"),
    COMMAND(DeferredOperationJoinKHR, join_operation, "VK_KHR_deferred_host_operations"),
    COMMAND(GetDeferredOperationMaxConcurrencyKHR, get_concurrency,
            "VK_KHR_deferred_host_operations"),
    COMMAND(GetDeferredOperationResultKHR, get_operation_result, "VK_KHR_deferred_host_operations"),

    COMMAND(CreateDescriptorPool, create_descriptor_pool, NULL),
    COMMAND(DestroyDescriptorPool, destroy_pool, NULL),
    COMMAND(ResetDescriptorPool, empty_pool, NULL),
    COMMAND(AllocateDescriptorSets, allocate_sets, NULL),
    COMMAND(FreeDescriptorSets, free_sets, NULL),
    COMMAND(CreateCommandPool, create_pool, NULL),
    COMMAND(DestroyCommandPool, destroy_pool, NULL),
    COMMAND(ResetCommandPool, succeed, NULL),
    PROMOTED(TrimCommandPool, succeed, "1.1", "VK_KHR_maintenance1"),
    COMMAND(AllocateCommandBuffers, allocate_command_buffers, NULL),
    COMMAND(FreeCommandBuffers, free_command_buffers, NULL),
    COMMAND(BeginCommandBuffer, accept_info, NULL),
    COMMAND(CmdUpdateBuffer, succeed, NULL),
    COMMAND(CmdFillBuffer, succeed, NULL),
    COMMAND(CmdCopyBuffer, succeed, NULL),
    COMMAND(CmdBuildAccelerationStructuresKHR, succeed, "VK_KHR_acceleration_structure"),
    COMMAND(CmdCopyAccelerationStructureKHR, succeed, "VK_KHR_acceleration_structure"),
    COMMAND(EndCommandBuffer, succeed, NULL),
    COMMAND(ResetCommandBuffer, succeed, NULL),

    COMMAND(GetVideoSessionMemoryRequirementsKHR, get_video_requirements, "VK_KHR_video_queue"),
    COMMAND(BindVideoSessionMemoryKHR, bind_video, "VK_KHR_video_queue"),
    COMMAND(GetAccelerationStructureMemoryRequirementsNV, get_one_part, "VK_NV_ray_tracing"),
    COMMAND(BindAccelerationStructureMemoryNV, bind_structures_nv, "VK_NV_ray_tracing"),
    COMMAND(GetTensorMemoryRequirementsARM, get_one_part, "VK_ARM_tensors"),
    COMMAND(BindTensorMemoryARM, bind_tensors, "VK_ARM_tensors"),
    COMMAND(GetDataGraphPipelineSessionMemoryRequirementsARM, get_session_part,
            "VK_ARM_data_graph"),
    COMMAND(GetDataGraphPipelineSessionBindPointRequirementsARM, get_bind_points,
            "VK_ARM_data_graph"),
    COMMAND(BindDataGraphPipelineSessionMemoryARM, bind_sessions, "VK_ARM_data_graph"),

    COMMAND(DebugMarkerSetObjectNameEXT, accept_info, "VK_EXT_debug_marker"),
    COMMAND(DebugMarkerSetObjectTagEXT, succeed, "VK_EXT_debug_marker"),
    COMMAND(CmdDebugMarkerBeginEXT, succeed, "VK_EXT_debug_marker"),
    COMMAND(CmdDebugMarkerInsertEXT, succeed, "VK_EXT_debug_marker"),
    COMMAND(CmdDebugMarkerEndEXT, succeed, "VK_EXT_debug_marker"),
    {0},
};
