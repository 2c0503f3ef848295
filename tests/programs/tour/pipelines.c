/* Pipelines and shader objects. */
#include <string.h>

#include "tests/programs/tour/tour.h"

enum {
    FAILS = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT
};

struct spirv {
    uint32_t words[64];
    size_t size;
};

#define EMIT(spirv, ...) \
    emit(spirv, (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

/* Adds an instruction: its opcode, then its operands. */
static void emit(struct spirv *spirv, const uint32_t *words, size_t size)
{
    uint32_t *start = spirv->words + spirv->size / 4;

    memcpy(start, words, size);
    *start |= size / 4 << 16;
    spirv->size += size;
}

/* A shader whose "main" does nothing. `width` tells one compute shader from another. */
static struct spirv empty_shader(VkShaderStageFlagBits stage, uint32_t width)
{
    enum {
        MAIN = 1,
        VOID,
        SIGNATURE,
        LABEL,
        ID_BOUND
    };
    enum {
        OP_EXTENSION = 10,
        OP_MEMORY_MODEL = 14,
        OP_ENTRY_POINT = 15,
        OP_EXECUTION_MODE = 16,
        OP_CAPABILITY = 17,
        OP_TYPE_VOID = 19,
        OP_TYPE_FUNCTION = 33,
        OP_FUNCTION = 54,
        OP_FUNCTION_END = 56,
        OP_LABEL = 248,
        OP_RETURN = 253,
    };
    enum {
        SHADER = 1,
        RAY_TRACING = 4479,
        LOGICAL = 0,
        GLSL = 1,
        LOCAL_SIZE = 17
    };
    enum {
        VERTEX = 0,
        COMPUTE = 5,
        RAY_GENERATION = 5313
    };
    const bool rays = stage == VK_SHADER_STAGE_RAYGEN_BIT_KHR,
               compute = stage == VK_SHADER_STAGE_COMPUTE_BIT;
    struct spirv spirv = {{0x07230203, rays ? 0x10400 : 0x10000, 0, ID_BOUND, 0}, 20};
    uint32_t text[5];

    EMIT(&spirv, OP_CAPABILITY, rays ? RAY_TRACING : SHADER);
    memcpy(text, "SPV_KHR_ray_tracing", sizeof(text));
    if (rays)
        EMIT(&spirv, OP_EXTENSION, text[0], text[1], text[2], text[3], text[4]);
    EMIT(&spirv, OP_MEMORY_MODEL, LOGICAL, GLSL);
    memcpy(text, "main", sizeof("main"));
    EMIT(&spirv, OP_ENTRY_POINT,
         rays      ? RAY_GENERATION
         : compute ? COMPUTE
                   : VERTEX,
         MAIN, text[0], 0);
    if (compute)
        EMIT(&spirv, OP_EXECUTION_MODE, MAIN, LOCAL_SIZE, width, 1, 1);
    EMIT(&spirv, OP_TYPE_VOID, VOID);
    EMIT(&spirv, OP_TYPE_FUNCTION, SIGNATURE, VOID);
    EMIT(&spirv, OP_FUNCTION, VOID, MAIN, 0, SIGNATURE);
    EMIT(&spirv, OP_LABEL, LABEL);
    EMIT(&spirv, OP_RETURN);
    EMIT(&spirv, OP_FUNCTION_END);
    return spirv;
}

static VkPipelineShaderStageCreateInfo create_stage(struct gpu *gpu, VkShaderStageFlagBits stage,
                                                    uint32_t width)
{
    struct spirv spirv = empty_shader(stage, width);
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                       spirv.size, spirv.words};
    VkPipelineShaderStageCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = stage, .pName = "main"};

    CHECK_VK(vkCreateShaderModule(gpu->device, &module, NULL, &info.module));
    return info;
}

static VkPipelineLayout create_layout(struct gpu *gpu)
{
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkPipelineLayout layout;

    CHECK_VK(vkCreatePipelineLayout(gpu->device, &info, NULL, &layout));
    return layout;
}

/* Names those of a batch that exist, tells how many they are, takes a snapshot and destroys
 * them. */
static void finish_batch(struct gpu *gpu, const VkPipeline *pipelines, size_t count,
                         const char *name)
{
    uint64_t made = 0;

    for (size_t i = 0; i < count; i++) {
        if (pipelines[i]) {
            NAME(gpu, PIPELINE, pipelines[i], name);
            made++;
        }
    }
    tell(name, made);
    snapshot(gpu, name);
    for (size_t i = 0; i < count; i++)
        vkDestroyPipeline(gpu->device, pipelines[i], NULL);
}

/* Three pipelines, of which the second has these flags and is in no cache. */
static void compute_batch(struct gpu *gpu, VkPipelineLayout layout, VkPipelineCreateFlags flags,
                          const char *name)
{
    static uint32_t width;
    VkComputePipelineCreateInfo infos[3];
    VkPipeline pipelines[3];

    for (size_t i = 0; i < 3; i++) {
        infos[i] = (VkComputePipelineCreateInfo){
            VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, probe(NULL), i == 1 ? flags : 0,
            create_stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, ++width), layout};
    }
    CHECK_RESULT(flags ? VK_PIPELINE_COMPILE_REQUIRED : VK_SUCCESS,
                 vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 3, infos, NULL, pipelines));
    finish_batch(gpu, pipelines, 3, name);
    for (size_t i = 0; i < 3; i++)
        vkDestroyShaderModule(gpu->device, infos[i].stage.module, NULL);
}

static void graphics_batch(struct gpu *gpu, VkPipelineLayout layout)
{
    VkPipelineShaderStageCreateInfo stage = create_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, 0);
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = probe(NULL),
        .stageCount = 1,
        .pStages = &stage,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                .rasterizerDiscardEnable = VK_TRUE, .lineWidth = 1},
        .layout = layout,
    };
    VkPipeline pipeline;

    CHECK_VK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    finish_batch(gpu, &pipeline, 1, "graphics");
    vkDestroyShaderModule(gpu->device, stage.module, NULL);
}

static void pipelines(struct gpu *gpu)
{
    VkPipelineLayout layout = create_layout(gpu);

    graphics_batch(gpu, layout);
    compute_batch(gpu, layout, 0, "whole");
    compute_batch(gpu, layout, FAILS, "partial");
    compute_batch(gpu, layout, FAILS | VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT, "early");
    vkDestroyPipelineLayout(gpu->device, layout, NULL);
}

/* Pipelines with no shaders of their own, whose list of stages must not be read. */
static void libraries(struct gpu *gpu)
{
    const VkPipelineCreateFlags library = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    const VkPipelineShaderStageCreateInfo *ignored = (void *)8,
                                          vertex = {.stage = VK_SHADER_STAGE_VERTEX_BIT};
    VkGraphicsPipelineLibraryCreateInfoEXT input = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, NULL,
        VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT};
    VkGraphicsPipelineLibraryCreateInfoEXT shading = {
        input.sType, NULL, VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT};
    VkPipelineLibraryCreateInfoKHR linked = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                             NULL, 1};
    VkGraphicsPipelineCreateInfo infos[] = {
        {0, &shading, library, 1, &vertex},
        {0, &input, library, 1, ignored},
        {0, NULL, library, 1, ignored},
        {0, &linked, 0, 1, ignored},
    };
    VkPipeline made[COUNT_OF(infos)];

    CHECK_VK(
        vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, COUNT_OF(infos), infos, NULL, made));
    finish_batch(gpu, made, COUNT_OF(infos), "all");
}

static VkDeferredOperationKHR create_operation(struct gpu *gpu)
{
    VkDeferredOperationKHR operation;

    CHECK_VK(DEVICE_PROC(gpu, vkCreateDeferredOperationKHR)(gpu->device, NULL, &operation));
    return operation;
}

/* If the last join does not say that the operation is complete, one of the two questions does. */
static void complete(struct gpu *gpu, VkDeferredOperationKHR operation, VkResult started)
{
    static bool ask_for_result;
    VkResult joined;

    CHECK(started >= VK_SUCCESS);
    if (started != VK_OPERATION_DEFERRED_KHR)
        return;
    snapshot(gpu, "pending");
    while ((joined = DEVICE_PROC(gpu, vkDeferredOperationJoinKHR)(gpu->device, operation)) ==
           VK_THREAD_IDLE_KHR)
        CHECK_RESULT(VK_NOT_READY,
                     DEVICE_PROC(gpu, vkGetDeferredOperationResultKHR)(gpu->device, operation));
    if (joined == VK_SUCCESS)
        return;
    ask_for_result = !ask_for_result;
    if (ask_for_result)
        CHECK_VK(DEVICE_PROC(gpu, vkGetDeferredOperationResultKHR)(gpu->device, operation));
    else
        CHECK(DEVICE_PROC(gpu, vkGetDeferredOperationMaxConcurrencyKHR)(gpu->device, operation) ==
              0);
}

/* Once with no deferred operation, and twice with the same one. */
static void ray_tracing(struct gpu *gpu)
{
    static const char *const names[] = {"direct", "deferred", "again"};
    VkDeferredOperationKHR operation = create_operation(gpu);
    VkPipelineShaderStageCreateInfo stage = create_stage(gpu, VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0);
    VkRayTracingShaderGroupCreateInfoKHR group = {
        VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        NULL,
        VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
        0,
        VK_SHADER_UNUSED_KHR,
        VK_SHADER_UNUSED_KHR,
        VK_SHADER_UNUSED_KHR};
    VkRayTracingPipelineCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        NULL,
        0,
        1,
        &stage,
        1,
        &group,
        .layout = create_layout(gpu)};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        VkPipeline pipeline = (VkPipeline)0xbad; /* Until the driver writes it. */

        info.pNext = probe(NULL);
        complete(gpu, operation,
                 DEVICE_PROC(gpu, vkCreateRayTracingPipelinesKHR)(
                     gpu->device, i ? operation : VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL,
                     &pipeline));
        finish_batch(gpu, &pipeline, 1, names[i]);
    }
    DEVICE_PROC(gpu, vkDestroyDeferredOperationKHR)(gpu->device, operation, NULL);
    vkDestroyShaderModule(gpu->device, stage.module, NULL);
    vkDestroyPipelineLayout(gpu->device, info.layout, NULL);
}

/* In each batch of three the second fails. The last has 64-bit flags. */
static void vendor_pipelines(struct gpu *gpu)
{
    VkPipelineShaderStageCreateInfo stages[] = {{.stage = VK_SHADER_STAGE_RAYGEN_BIT_KHR},
                                                {.stage = VK_SHADER_STAGE_MISS_BIT_KHR}};
    struct compat_flags_2 wide = {COMPAT_PIPELINE_CREATE_FLAGS_2, NULL, UINT64_C(1) << 40};
    VkRayTracingPipelineCreateInfoNV rays[] = {
        {0, probe(NULL), 0, 2, stages}, {.flags = FAILS}, {0, &wide, FAILS}};
    struct compat_execution_graph_pipeline_create_info graphs[] = {
        {0, probe(NULL), 0, 1, stages}, {.flags = FAILS}, {0, &wide, FAILS}};
    struct compat_data_graph_pipeline_create_info data[] = {
        {0, probe(NULL)}, {.flags = FAILS}, {.flags = wide.flags}};
    VkDeferredOperationKHR operation = create_operation(gpu);
    VkPipeline made[3];

    CHECK_RESULT(VK_PIPELINE_COMPILE_REQUIRED,
                 DEVICE_PROC(gpu, vkCreateRayTracingPipelinesNV)(gpu->device, VK_NULL_HANDLE, 3,
                                                                 rays, NULL, made));
    finish_batch(gpu, made, 3, "rays");
    CHECK_RESULT(VK_PIPELINE_COMPILE_REQUIRED,
                 COMPAT_PROC(gpu, CreateExecutionGraphPipelinesAMDX)(gpu->device, VK_NULL_HANDLE, 3,
                                                                     graphs, NULL, made));
    finish_batch(gpu, made, 3, "execution");
    complete(gpu, operation,
             COMPAT_PROC(gpu, CreateDataGraphPipelinesARM)(gpu->device, operation, VK_NULL_HANDLE,
                                                           3, data, NULL, made));
    finish_batch(gpu, made, 3, "data");
    DEVICE_PROC(gpu, vkDestroyDeferredOperationKHR)(gpu->device, operation, NULL);
}

/* The second of two is a binary that no driver accepts. */
static void shaders(struct gpu *gpu)
{
    static _Alignas(16) const char junk[256];
    struct spirv spirv = empty_shader(VK_SHADER_STAGE_COMPUTE_BIT, 1);
    struct compat_shader_create_info infos[] = {
        {COMPAT_SHADER_CREATE_INFO, probe(NULL), 0, VK_SHADER_STAGE_COMPUTE_BIT, 0,
         COMPAT_SHADER_CODE_SPIRV, spirv.size, spirv.words, "main"},
        {COMPAT_SHADER_CREATE_INFO, NULL, 0, VK_SHADER_STAGE_COMPUTE_BIT, 0,
         COMPAT_SHADER_CODE_BINARY, sizeof(junk), junk, "main"},
    };
    uint64_t made[2];

    CHECK(COMPAT_PROC(gpu, CreateShadersEXT)(gpu->device, 2, infos, NULL, made) != VK_SUCCESS);
    CHECK(made[0] && !made[1]);
    gpu_name(gpu, COMPAT_OBJECT_SHADER, made[0], "shader");
    snapshot(gpu, "all");
    ((compat_destroy)gpu_proc(gpu, "vkDestroyShaderEXT"))(gpu->device, made[0], NULL);
}

const struct stop pipeline_stops[] = {
    {"pipelines",
     pipelines,
     3,
     {0},
     {FEATURES(PIPELINE_CREATION_CACHE_CONTROL_FEATURES), FEATURES(DYNAMIC_RENDERING_FEATURES)}},
    {"ray-tracing",
     ray_tracing,
     2,
     {"VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure",
      "VK_KHR_deferred_host_operations"},
     {FEATURES(RAY_TRACING_PIPELINE_FEATURES_KHR)}},
    {"vendor-pipelines",
     vendor_pipelines,
     4,
     {"VK_NV_ray_tracing", "VK_AMDX_shader_enqueue", "VK_ARM_data_graph",
      "VK_KHR_deferred_host_operations"}},
    {"libraries", libraries, 3},
    {"shaders", shaders, 3, {"VK_EXT_shader_object"}, {FEATURES_SHADER_OBJECT}},
    {0},
};
