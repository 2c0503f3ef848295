/* Pools, and objects that live in a buffer or have a bind call of their own. */
#include <stdio.h>

#include "tests/programs/tour/tour.h"

/* Creates and destroys by the name of the type, where the headers may lack it. */
static uint64_t create(struct gpu *gpu, const char *type, const void *info,
                       VkObjectType object_type, const char *name)
{
    char command[64];
    uint64_t handle;

    snprintf(command, sizeof(command), "vkCreate%s", type);
    CHECK_VK(((compat_create)gpu_proc(gpu, command))(gpu->device, info, NULL, &handle));
    gpu_name(gpu, object_type, handle, name);
    return handle;
}

/* Destroys a null handle too, which must do nothing. */
static void destroy(struct gpu *gpu, const char *type, uint64_t handle)
{
    char command[64];

    snprintf(command, sizeof(command), "vkDestroy%s", type);
    ((compat_destroy)gpu_proc(gpu, command))(gpu->device, 0, NULL);
    ((compat_destroy)gpu_proc(gpu, command))(gpu->device, handle, NULL);
}

static void pools(struct gpu *gpu)
{
    VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 10},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 100000},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 5},
    };
    VkDescriptorPoolCreateInfo descriptors = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, probe(NULL), 0, 16, COUNT_OF(sizes), sizes};
    VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, probe(NULL), 0,
                                     VK_QUERY_TYPE_TIMESTAMP, 64};
    VkEventCreateInfo event_info = {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO, probe(NULL)};

    uint64_t descriptor_pool =
        create(gpu, "DescriptorPool", &descriptors, VK_OBJECT_TYPE_DESCRIPTOR_POOL, "descriptors");
    uint64_t query_pool = create(gpu, "QueryPool", &queries, VK_OBJECT_TYPE_QUERY_POOL, "queries");
    uint64_t event = create(gpu, "Event", &event_info, VK_OBJECT_TYPE_EVENT, "event");
    snapshot(gpu, "all");
    destroy(gpu, "Event", event);
    destroy(gpu, "QueryPool", query_pool);
    destroy(gpu, "DescriptorPool", descriptor_pool);
}

static VkCommandPool create_commands(struct gpu *gpu, const char *name, VkCommandBuffer buffers[3])
{
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, probe(NULL),
                                    VK_COMMAND_POOL_CREATE_TRANSIENT_BIT};
    VkCommandPool pool =
        (VkCommandPool)create(gpu, "CommandPool", &info, VK_OBJECT_TYPE_COMMAND_POOL, name);
    VkCommandBufferAllocateInfo wanted = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          probe(NULL), pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 3};

    CHECK_VK(vkAllocateCommandBuffers(gpu->device, &wanted, buffers));
    gpu_name(gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)buffers[0], "commands");
    return pool;
}

static void commands(struct gpu *gpu)
{
    VkCommandBuffer buffers[3];
    VkCommandPool pool = create_commands(gpu, "pool", buffers);

    snapshot(gpu, "three");
    vkFreeCommandBuffers(gpu->device, pool, 2, (VkCommandBuffer[]){NULL, buffers[1]});
    CHECK_VK(vkResetCommandPool(gpu->device, pool, VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT));
    vkTrimCommandPool(gpu->device, pool, 0);
    DEVICE_PROC(gpu, vkTrimCommandPoolKHR)(gpu->device, pool, 0);
    snapshot(gpu, "two");
    destroy(gpu, "CommandPool", HANDLE(pool));
    snapshot(gpu, "none");
}

static void leaked_commands(struct gpu *gpu)
{
    VkCommandBuffer buffers[3];

    create_commands(gpu, "leaked pool", buffers);
}

struct store {
    VkBuffer buffer;
    VkDeviceMemory memory;
};

static struct store create_store(struct gpu *gpu, const char *name, VkBufferUsageFlags usage)
{
    VkBufferCreateInfo info = {.size = MIB,
                               .usage = usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryRequirements needs;
    struct store store = {named_buffer(gpu, name, info, &needs)};

    store.memory = named_memory(gpu, "block", 2 * MIB, needs.memoryTypeBits, &flags);
    CHECK_VK(vkBindBufferMemory(gpu->device, store.buffer, store.memory, MIB));
    return store;
}

static void destroy_store(struct gpu *gpu, struct store store)
{
    vkDestroyBuffer(gpu->device, store.buffer, NULL);
    vkFreeMemory(gpu->device, store.memory, NULL);
}

/* These three put 64 KiB at 8 KiB into a buffer, which is 1 MiB into its memory. */

static void structure(struct gpu *gpu)
{
    struct store store =
        create_store(gpu, "store", VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR);
    VkAccelerationStructureCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        probe(NULL),
        0,
        store.buffer,
        8 * KIB,
        64 * KIB,
        VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
    uint64_t handle = create(gpu, "AccelerationStructureKHR", &info,
                             VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, "inner");

    snapshot(gpu, "all");
    destroy(gpu, "AccelerationStructureKHR", handle);
    destroy_store(gpu, store);
}

static void structure_by_address(struct gpu *gpu)
{
    struct store store =
        create_store(gpu, "store", VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR);
    VkBufferDeviceAddressInfo query = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, probe(NULL),
                                       store.buffer};
    struct compat_acceleration_structure_create_info_2 info = {
        COMPAT_ACCELERATION_STRUCTURE_CREATE_INFO_2,
        probe(NULL),
        0,
        {vkGetBufferDeviceAddress(gpu->device, &query) + 8 * KIB, 64 * KIB},
        0,
        VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
    uint64_t handle = create(gpu, "AccelerationStructure2KHR", &info,
                             VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, "inner");

    snapshot(gpu, "all");
    destroy(gpu, "AccelerationStructureKHR", handle);
    destroy_store(gpu, store);
}

static void micromap(struct gpu *gpu)
{
    struct store store = create_store(gpu, "store", VK_BUFFER_USAGE_MICROMAP_STORAGE_BIT_EXT);
    VkMicromapCreateInfoEXT info = {VK_STRUCTURE_TYPE_MICROMAP_CREATE_INFO_EXT,
                                    probe(NULL),
                                    0,
                                    store.buffer,
                                    8 * KIB,
                                    64 * KIB};
    uint64_t handle = create(gpu, "MicromapEXT", &info, VK_OBJECT_TYPE_MICROMAP_EXT, "inner");

    snapshot(gpu, "all");
    destroy(gpu, "MicromapEXT", handle);
    destroy_store(gpu, store);
}

static void video(struct gpu *gpu)
{
    VkVideoProfileInfoKHR profile = {VK_STRUCTURE_TYPE_VIDEO_PROFILE_INFO_KHR,
                                     .videoCodecOperation =
                                         VK_VIDEO_CODEC_OPERATION_DECODE_H265_BIT_KHR};
    VkVideoSessionCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_VIDEO_SESSION_CREATE_INFO_KHR,
        .pNext = probe(NULL),
        .pVideoProfile = &profile,
        .pictureFormat = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM,
        .maxCodedExtent = {1920, 1080},
        .maxDpbSlots = 17,
    };
    VkVideoSessionKHR session = (VkVideoSessionKHR)create(
        gpu, "VideoSessionKHR", &info, VK_OBJECT_TYPE_VIDEO_SESSION_KHR, "decoder");
    VkDeviceMemory memory = named_memory(gpu, "block", MIB, 1, NULL);
    VkBindVideoSessionMemoryInfoKHR binds[] = {
        {VK_STRUCTURE_TYPE_BIND_VIDEO_SESSION_MEMORY_INFO_KHR, probe(NULL), 5, memory, 0,
         6 * MOCK_PART_SIZE},
        {VK_STRUCTURE_TYPE_BIND_VIDEO_SESSION_MEMORY_INFO_KHR, probe(NULL), 0, memory, 512 * KIB,
         MOCK_PART_SIZE},
    };
    CHECK_VK(DEVICE_PROC(gpu, vkBindVideoSessionMemoryKHR)(gpu->device, session, 2, binds));

    VkVideoSessionParametersCreateInfoKHR parameters_info = {
        VK_STRUCTURE_TYPE_VIDEO_SESSION_PARAMETERS_CREATE_INFO_KHR, probe(NULL),
        .videoSession = session};
    uint64_t parameters = create(gpu, "VideoSessionParametersKHR", &parameters_info,
                                 VK_OBJECT_TYPE_VIDEO_SESSION_PARAMETERS_KHR, "parameters");
    snapshot(gpu, "all");
    destroy(gpu, "VideoSessionParametersKHR", parameters);
    destroy(gpu, "VideoSessionKHR", HANDLE(session));
    vkFreeMemory(gpu->device, memory, NULL);
}

/* A description that neither the mock nor the layer reads further. */
#define UNREAD (&(struct compat_flags_2){0, probe(NULL)})

static void vendors(struct gpu *gpu)
{
    VkDeviceMemory memory = named_memory(gpu, "block", MIB, 1, NULL);
    VkAccelerationStructureCreateInfoNV info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_NV, probe(NULL)};
    uint64_t structure_nv = create(gpu, "AccelerationStructureNV", &info,
                                   VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_NV, "structure");
    uint64_t tensor = create(gpu, "TensorARM", UNREAD, COMPAT_OBJECT_TENSOR, "tensor");
    uint64_t session =
        create(gpu, "DataGraphPipelineSessionARM", UNREAD, COMPAT_OBJECT_GRAPH_SESSION, "session");

    VkBindAccelerationStructureMemoryInfoNV for_structure = {
        VK_STRUCTURE_TYPE_BIND_ACCELERATION_STRUCTURE_MEMORY_INFO_NV, probe(NULL),
        (VkAccelerationStructureNV)structure_nv, memory, 0};
    struct compat_bind_tensor_memory_info for_tensor = {COMPAT_BIND_TENSOR_MEMORY_INFO, probe(NULL),
                                                        tensor, memory, 128 * KIB};
    struct compat_bind_graph_session_memory_info for_session[] = {
        {COMPAT_BIND_GRAPH_SESSION_MEMORY_INFO, probe(NULL), session, 0, 0, memory, 256 * KIB},
        {COMPAT_BIND_GRAPH_SESSION_MEMORY_INFO, probe(NULL), session, 0, 1, memory, 512 * KIB},
        {COMPAT_BIND_GRAPH_SESSION_MEMORY_INFO, probe(NULL), session, MOCK_SECOND_BIND_POINT, 0,
         memory, 768 * KIB},
    };
    CHECK_VK(DEVICE_PROC(gpu, vkBindAccelerationStructureMemoryNV)(gpu->device, 1, &for_structure));
    CHECK_VK(COMPAT_PROC(gpu, BindTensorMemoryARM)(gpu->device, 1, &for_tensor));
    CHECK_VK(COMPAT_PROC(gpu, BindDataGraphPipelineSessionMemoryARM)(gpu->device, 3, for_session));
    snapshot(gpu, "all");
    destroy(gpu, "DataGraphPipelineSessionARM", session);
    destroy(gpu, "TensorARM", tensor);
    destroy(gpu, "AccelerationStructureNV", structure_nv);
    vkFreeMemory(gpu->device, memory, NULL);
}

static void indirect(struct gpu *gpu)
{
    uint64_t layout = create(gpu, "IndirectCommandsLayoutEXT", UNREAD,
                             COMPAT_OBJECT_INDIRECT_COMMANDS_LAYOUT, "layout");
    uint64_t set =
        create(gpu, "IndirectExecutionSetEXT", UNREAD, COMPAT_OBJECT_INDIRECT_EXECUTION_SET, "set");

    snapshot(gpu, "all");
    destroy(gpu, "IndirectExecutionSetEXT", set);
    destroy(gpu, "IndirectCommandsLayoutEXT", layout);
}

static void mark(struct gpu *gpu, VkDebugReportObjectTypeEXT type, uint64_t handle,
                 const char *name)
{
    VkDebugMarkerObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_MARKER_OBJECT_NAME_INFO_EXT,
                                           probe(NULL), type, handle, name};

    CHECK_VK(DEVICE_PROC(gpu, vkDebugMarkerSetObjectNameEXT)(gpu->device, &info));
}

/* These do nothing here, but must exist wherever the extension is offered. */
static void use_markers(struct gpu *gpu)
{
    VkCommandBuffer buffers[3];
    VkCommandPool pool = create_commands(gpu, "pool", buffers);
    VkDebugMarkerMarkerInfoEXT marker = {VK_STRUCTURE_TYPE_DEBUG_MARKER_MARKER_INFO_EXT, NULL,
                                         "marker"};
    VkDebugMarkerObjectTagInfoEXT tag = {VK_STRUCTURE_TYPE_DEBUG_MARKER_OBJECT_TAG_INFO_EXT,
                                         NULL,
                                         VK_DEBUG_REPORT_OBJECT_TYPE_COMMAND_POOL_EXT,
                                         HANDLE(pool),
                                         0,
                                         1,
                                         ""};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};

    CHECK_VK(DEVICE_PROC(gpu, vkDebugMarkerSetObjectTagEXT)(gpu->device, &tag));
    CHECK_VK(vkBeginCommandBuffer(buffers[0], &begin));
    DEVICE_PROC(gpu, vkCmdDebugMarkerBeginEXT)(buffers[0], &marker);
    DEVICE_PROC(gpu, vkCmdDebugMarkerInsertEXT)(buffers[0], &marker);
    DEVICE_PROC(gpu, vkCmdDebugMarkerEndEXT)(buffers[0]);
    destroy(gpu, "CommandPool", HANDLE(pool));
}

static void names(struct gpu *gpu)
{
    VkBuffer marked = gpu_buffer(gpu, 100, 0), cleared = gpu_buffer(gpu, 200, 0),
             emptied = gpu_buffer(gpu, 300, 0);
    VkSwapchainCreateInfoKHR info = gpu_swapchain_info(gpu);
    uint64_t swapchain =
        create(gpu, "SwapchainKHR", &info, VK_OBJECT_TYPE_SWAPCHAIN_KHR, "replaced");
    VkSamplerCreateInfo sampler_info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    uint64_t sampler =
        create(gpu, "Sampler", &sampler_info, VK_OBJECT_TYPE_SAMPLER, "not recorded");

    mark(gpu, VK_DEBUG_REPORT_OBJECT_TYPE_BUFFER_EXT, HANDLE(marked), "marked buffer");
    /* The two enumerations of types differ for this one. */
    mark(gpu, VK_DEBUG_REPORT_OBJECT_TYPE_SWAPCHAIN_KHR_EXT, swapchain, "marked swapchain");
    use_markers(gpu);
    NAME(gpu, BUFFER, cleared, "cleared");
    NAME(gpu, BUFFER, cleared, NULL);
    NAME(gpu, BUFFER, emptied, "emptied");
    NAME(gpu, BUFFER, emptied, "");
    snapshot(gpu, "all");
    destroy(gpu, "Sampler", sampler);
    destroy(gpu, "SwapchainKHR", swapchain);
    destroy(gpu, "Buffer", HANDLE(marked));
    destroy(gpu, "Buffer", HANDLE(cleared));
    destroy(gpu, "Buffer", HANDLE(emptied));
}

#define STRUCTURE_EXTENSIONS "VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations"
#define STRUCTURE_FEATURES \
    FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR), FEATURES(BUFFER_DEVICE_ADDRESS_FEATURES)

static void name_as(struct gpu *gpu, uint32_t type, uint64_t handle, const char *kind,
                    const char *command)
{
    char name[128];

    snprintf(name, sizeof name, "%s from %s", kind, command);
    gpu_name(gpu, (VkObjectType)type, handle, name);
}

/* Leaks one object from each of these commands, named after its kind, and destroys another. */
static void visit_plain_objects(struct gpu *gpu)
{
#define ROW(name, type, kind)                           \
    {                                                   \
        "vkCreate" #name, "vkDestroy" #name, type, kind \
    }
    static const struct {
        const char *create, *destroy;
        uint32_t type;
        const char *kind;
    } rows[] = {
        ROW(TensorViewARM, COMPAT_OBJECT_TENSOR_VIEW, "tensor_view"),
        ROW(SamplerYcbcrConversion, VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION,
            "sampler_ycbcr_conversion"),
        ROW(SamplerYcbcrConversionKHR, VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION,
            "sampler_ycbcr_conversion"),
        ROW(DescriptorUpdateTemplateKHR, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE,
            "descriptor_update_template"),
        ROW(PrivateDataSlotEXT, VK_OBJECT_TYPE_PRIVATE_DATA_SLOT, "private_data_slot"),
        ROW(ValidationCacheEXT, VK_OBJECT_TYPE_VALIDATION_CACHE_EXT, "validation_cache"),
        ROW(IndirectCommandsLayoutNV, VK_OBJECT_TYPE_INDIRECT_COMMANDS_LAYOUT_NV,
            "indirect_commands_layout_nv"),
        ROW(CuModuleNVX, VK_OBJECT_TYPE_CU_MODULE_NVX, "cu_module"),
        ROW(CuFunctionNVX, VK_OBJECT_TYPE_CU_FUNCTION_NVX, "cu_function"),
        ROW(CudaModuleNV, COMPAT_OBJECT_CUDA_MODULE, "cuda_module"),
        ROW(CudaFunctionNV, COMPAT_OBJECT_CUDA_FUNCTION, "cuda_function"),
        ROW(OpticalFlowSessionNV, VK_OBJECT_TYPE_OPTICAL_FLOW_SESSION_NV, "optical_flow_session"),
        ROW(ExternalComputeQueueNV, COMPAT_OBJECT_EXTERNAL_COMPUTE_QUEUE, "external_compute_queue"),
        ROW(ShaderInstrumentationARM, COMPAT_OBJECT_INSTRUMENTATION, "shader_instrumentation"),
        {"vkCreateRenderPass2", "vkDestroyRenderPass", VK_OBJECT_TYPE_RENDER_PASS, "render_pass"},
        {"vkCreateRenderPass2KHR", "vkDestroyRenderPass", VK_OBJECT_TYPE_RENDER_PASS,
         "render_pass"},
        {"vkRegisterDeviceEventEXT", "vkDestroyFence", VK_OBJECT_TYPE_FENCE, "fence"},
    };
#undef ROW
    const VkBaseInStructure info = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint64_t handles[2] = {0};

        for (int n = 0; n < 2; n++)
            CHECK_VK(((compat_create)gpu_proc(gpu, rows[i].create))(gpu->device, &info, NULL,
                                                                    &handles[n]));
        name_as(gpu, rows[i].type, handles[0], rows[i].kind, rows[i].create);
        ((compat_destroy)gpu_proc(gpu, rows[i].destroy))(gpu->device, handles[1], NULL);
    }

    VkFence fence;
    CHECK_VK(DEVICE_PROC(gpu, vkRegisterDisplayEventEXT)(
        gpu->device, VK_NULL_HANDLE, &(VkDisplayEventInfoEXT){0}, NULL, &fence));
    NAME(gpu, FENCE, fence, "fence");

    VkDeferredOperationKHR operations[2];
    VkPerformanceConfigurationINTEL configurations[2];
    for (int n = 0; n < 2; n++) {
        CHECK_VK(DEVICE_PROC(gpu, vkCreateDeferredOperationKHR)(gpu->device, NULL, &operations[n]));
        CHECK_VK(DEVICE_PROC(gpu, vkAcquirePerformanceConfigurationINTEL)(
            gpu->device, &(VkPerformanceConfigurationAcquireInfoINTEL){0}, &configurations[n]));
    }
    NAME(gpu, DEFERRED_OPERATION_KHR, operations[0], "deferred_operation");
    NAME(gpu, PERFORMANCE_CONFIGURATION_INTEL, configurations[0], "performance_configuration");
    DEVICE_PROC(gpu, vkDestroyDeferredOperationKHR)(gpu->device, operations[1], NULL);
    CHECK_VK(
        DEVICE_PROC(gpu, vkReleasePerformanceConfigurationINTEL)(gpu->device, configurations[1]));

    const compat_CreatePipelineBinariesKHR create_binaries =
        (compat_CreatePipelineBinariesKHR)gpu_proc(gpu, "vkCreatePipelineBinariesKHR");
    struct compat_pipeline_binary_handles out = {0};
    uint64_t binaries[MOCK_PIPELINE_BINARIES];
    CHECK_VK(create_binaries(gpu->device, &info, NULL, &out));
    out.pPipelineBinaries = binaries;
    CHECK_VK(create_binaries(gpu->device, &info, NULL, &out));
    gpu_name(gpu, COMPAT_OBJECT_PIPELINE_BINARY, binaries[0], "pipeline_binary");
    ((compat_destroy)gpu_proc(gpu, "vkDestroyPipelineBinaryKHR"))(gpu->device, binaries[1], NULL);
}

const struct stop object_stops[] = {
    {"plain-objects", visit_plain_objects, .minor = 3,
     .extensions = {"VK_ARM_tensors", "VK_KHR_sampler_ycbcr_conversion",
                    "VK_KHR_deferred_host_operations", "VK_ARM_shader_instrumentation",
                    "VK_EXT_display_control", "VK_EXT_private_data", "VK_EXT_validation_cache",
                    "VK_INTEL_performance_query", "VK_KHR_create_renderpass2",
                    "VK_KHR_descriptor_update_template", "VK_KHR_pipeline_binary",
                    "VK_NVX_binary_import", "VK_NV_cuda_kernel_launch",
                    "VK_NV_device_generated_commands", "VK_NV_external_compute_queue",
                    "VK_NV_optical_flow"}},
    {"pools", pools, 0},
    {"commands", commands, 1, {"VK_KHR_maintenance1"}},
    {"leaked-commands", leaked_commands, 0},
    {"structure", structure, 2, {STRUCTURE_EXTENSIONS}, {STRUCTURE_FEATURES}},
    {"structure-by-address",
     structure_by_address,
     2,
     {STRUCTURE_EXTENSIONS, "VK_KHR_device_address_commands"}},
    {"micromap", micromap, 2, {STRUCTURE_EXTENSIONS, "VK_EXT_opacity_micromap"}},
    {"video", video, 3, {"VK_KHR_video_queue"}},
    {"vendors", vendors, 3, {"VK_NV_ray_tracing", "VK_ARM_tensors", "VK_ARM_data_graph"}},
    {"indirect", indirect, 3, {"VK_EXT_device_generated_commands"}},
    {"names", names, 1, {"VK_EXT_debug_marker"}, {0}, {"VK_EXT_debug_report"}},
    {0},
};
