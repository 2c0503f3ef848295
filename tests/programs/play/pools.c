/* Commands for descriptor pools, and for other calls that a test wants to see fail. */
#include "tests/programs/play/play.h"

enum {
    MAX_POOLS = 1024,
    MAX_SETS = 64, /* In one call. */
    LAYOUTS = 2,
};

static VkDescriptorPool pools[MAX_POOLS];
static VkDescriptorSetLayout layouts[LAYOUTS];
static _Thread_local VkSampler last_sampler;

static VkDescriptorPool *pool_of(const struct call *call)
{
    CHECK(call_number(call, 1) < MAX_POOLS);
    return &pools[call_number(call, 1)];
}

static void create_layouts(void)
{
    for (uint32_t i = 0; i < LAYOUTS; i++) {
        const VkDescriptorSetLayoutBinding binding = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                      VK_SHADER_STAGE_ALL};
        const VkDescriptorSetLayoutCreateInfo info = {
            VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
            .pBindings = &binding};
        CHECK_VK(vkCreateDescriptorSetLayout(current_gpu()->device, &info, NULL, &layouts[i]));
    }
}

static void run_pool(struct call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const uint32_t sets = call_number(call, 2);
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       call_number_option(call, "descriptors", sets)};
    const VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = sets, .poolSizeCount = 1,
                                             .pPoolSizes = &size};

    pthread_once(&once, create_layouts);
    CHECK_VK(vkCreateDescriptorPool(current_gpu()->device, &info, NULL, pool_of(call)));
    if (call_option(call, "name"))
        gpu_name(current_gpu(), VK_OBJECT_TYPE_DESCRIPTOR_POOL, HANDLE(*pool_of(call)),
                 call_option(call, "name"));
}

static void run_reset_pool(struct call *call)
{
    CHECK_VK(vkResetDescriptorPool(current_gpu()->device, *pool_of(call), 0));
}

static void run_sets(struct call *call)
{
    const uint32_t count = call_number(call, 2);
    VkDescriptorSetLayout wanted[MAX_SETS];
    VkDescriptorSet sets[MAX_SETS];
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              *pool_of(call), count, wanted};

    CHECK(count <= MAX_SETS);
    for (uint32_t i = 0; i < count; i++)
        wanted[i] = layouts[call_number_option(call, "layout", 0) % LAYOUTS];
    CHECK_RESULT(call_expected(call), vkAllocateDescriptorSets(current_gpu()->device, &info, sets));
}

static void run_sampler(struct call *call)
{
    const VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    VkSampler sampler = last_sampler;

    CHECK_RESULT(call_expected(call),
                 vkCreateSampler(current_gpu()->device, &info, NULL, &sampler));
    if (call_expected(call) == VK_SUCCESS)
        last_sampler = sampler;
}

static void run_destroy_sampler(struct call *call)
{
    vkDestroySampler(current_gpu()->device, last_sampler, NULL);
    last_sampler = VK_NULL_HANDLE;
}

static void run_pipeline(struct call *call)
{
    const VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO};
    VkPipeline pipeline;

    CHECK_RESULT(
        call_expected(call),
        vkCreateComputePipelines(current_gpu()->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
}

/* On a device of its own, which has the extensions. */
static void run_deferred_pipeline(struct call *call)
{
    const VkRayTracingPipelineCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR};
    VkDeferredOperationKHR operation;
    VkPipeline pipeline;
    struct gpu gpu;

    gpu_open(&gpu,
             &(struct gpu_options){.device_extensions = NAMES("VK_KHR_deferred_host_operations",
                                                              "VK_KHR_ray_tracing_pipeline")});
    CHECK_VK(DEVICE_PROC(&gpu, vkCreateDeferredOperationKHR)(gpu.device, NULL, &operation));
    CHECK_RESULT(VK_OPERATION_DEFERRED_KHR,
                 DEVICE_PROC(&gpu, vkCreateRayTracingPipelinesKHR)(
                     gpu.device, operation, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    while (DEVICE_PROC(&gpu, vkDeferredOperationJoinKHR)(gpu.device, operation) ==
           VK_THREAD_IDLE_KHR)
        continue;
    CHECK_RESULT(call_expected(call),
                 DEVICE_PROC(&gpu, vkGetDeferredOperationResultKHR)(gpu.device, operation));
    DEVICE_PROC(&gpu, vkDestroyDeferredOperationKHR)(gpu.device, operation, NULL);
    gpu_close(&gpu);
}

static void run_fail_submit(struct call *call)
{
    CHECK(vkQueueSubmit(current_gpu()->queue, 0, NULL, VK_NULL_HANDLE) < VK_SUCCESS);
}

const struct command pool_commands[] = {
    {"pool", "NUMBER SETS [descriptors=SETS] [name=WORD]: a descriptor pool", run_pool},
    {"reset-pool", "NUMBER", run_reset_pool},
    {"sets", "POOL COUNT [layout=0|1] [error=0]: each set has one descriptor", run_sets},
    {"sampler", "[error=0]", run_sampler},
    {"destroy-sampler", "destroys this thread's last one", run_destroy_sampler},
    {"pipeline", "[error=0]: needs the mock driver", run_pipeline},
    {"deferred-pipeline", "[error=0]: needs the mock driver", run_deferred_pipeline},
    {"fail-submit", "the driver must refuse it", run_fail_submit},
    {0},
};
