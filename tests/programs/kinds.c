/* Objects of every kind that needs no extension, made with valid Vulkan.
 *
 *     kinds leak | tidy          one of each, named after its VkObjectType; `tidy` destroys them
 *     kinds sets FRAMES COUNT    each frame resets a pool and takes COUNT sets from it one by one,
 *                                frees and allocates one set of another, and keeps 3 sets more
 *     kinds commands FRAMES      each frame records a command buffer and keeps it; the pool leaks
 *
 * A frame is a submit. */
#include <stdlib.h>
#include <string.h>

#include "tests/programs/support/gpu.h"

#define SITE __attribute__((noinline)) static

static struct gpu gpu;

static struct {
    void (*destroy)(VkDevice, uint64_t, const VkAllocationCallbacks *);
    uint64_t handle;
} made[32];
static size_t made_count;

static uint64_t keep(VkObjectType type, const char *name, uint64_t handle,
                     PFN_vkVoidFunction destroy)
{
    CHECK(made_count < COUNT_OF(made));
    gpu_name(&gpu, type, handle, name);
    made[made_count].destroy = (__typeof__(made->destroy))destroy;
    return made[made_count++].handle = handle;
}

/* MAKE(Sampler, SAMPLER, fields of VkSamplerCreateInfo) gives the new VkSampler. */
#define MAKE(Name, TYPE, ...)                                                                     \
    __extension__({                                                                               \
        const Vk##Name##CreateInfo info_ = {VK_STRUCTURE_TYPE_##TYPE##_CREATE_INFO, __VA_ARGS__}; \
        Vk##Name object_;                                                                         \
        CHECK_VK(vkCreate##Name(gpu.device, &info_, NULL, &object_));                             \
        (Vk##Name) keep(VK_OBJECT_TYPE_##TYPE, #TYPE, HANDLE(object_),                            \
                        (PFN_vkVoidFunction)vkDestroy##Name);                                     \
    })

static VkDescriptorSetLayout make_set_layout(void)
{
    const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_SAMPLER, 1,
                                                  VK_SHADER_STAGE_ALL};
    return MAKE(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, .bindingCount = 1,
                .pBindings = &binding);
}

static VkDescriptorPool make_pool(uint32_t sets, VkDescriptorPoolCreateFlags flags)
{
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_SAMPLER, sets};
    return MAKE(DescriptorPool, DESCRIPTOR_POOL, .flags = flags, .maxSets = sets,
                .poolSizeCount = 1, .pPoolSizes = &size);
}

static VkDescriptorSet take_set(VkDescriptorPool pool, VkDescriptorSetLayout layout)
{
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              pool, 1, &layout};
    VkDescriptorSet set;

    CHECK_VK(vkAllocateDescriptorSets(gpu.device, &info, &set));
    return set;
}

SITE void keep_sets(VkDescriptorPool pool, VkDescriptorSetLayout layout)
{
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              pool, 3,
                                              (VkDescriptorSetLayout[]){layout, layout, layout}};

    CHECK_VK(vkAllocateDescriptorSets(gpu.device, &info, (VkDescriptorSet[3]){0}));
}

SITE void keep_commands(VkCommandPool pool, VkBuffer target)
{
    static const char data[8192];
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = pool, .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands;

    CHECK_VK(vkAllocateCommandBuffers(gpu.device, &info, &commands));
    CHECK_VK(vkBeginCommandBuffer(commands, &begin));
    vkCmdUpdateBuffer(commands, target, 0, sizeof data, data);
    CHECK_VK(vkEndCommandBuffer(commands));
}

static VkBuffer make_buffer(void)
{
    VkBuffer buffer =
        MAKE(Buffer, BUFFER, .size = 8192,
             .usage = VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);

    keep(VK_OBJECT_TYPE_DEVICE_MEMORY, "DEVICE_MEMORY", HANDLE(gpu_back_buffer(&gpu, buffer)),
         (PFN_vkVoidFunction)vkFreeMemory);
    return buffer;
}

SITE void make_one_of_each(void)
{
    /* An empty compute shader. */
    static const uint32_t code[] = {
        0x07230203, 0x10000, 0,       5, 0,  0x20011, 1, 0x3000e, 0,       1, 0x5000f, 5, 1,
        0x6e69616d, 0,       0x60010, 1, 17, 1,       1, 1,       0x20013, 2, 0x30021, 3, 2,
        0x50036,    2,       1,       0, 3,  0x200f8, 4, 0x100fd, 0x10038};
    const VkSubpassDescription subpass = {0};
    const VkDescriptorUpdateTemplateEntry entry = {.descriptorCount = 1};
    VkBuffer buffer = make_buffer();
    VkImage image = gpu_image(&gpu, 16, 16);

    keep(VK_OBJECT_TYPE_IMAGE, "IMAGE", HANDLE(image), (PFN_vkVoidFunction)vkDestroyImage);
    keep(VK_OBJECT_TYPE_DEVICE_MEMORY, "DEVICE_MEMORY", HANDLE(gpu_back_image(&gpu, image)),
         (PFN_vkVoidFunction)vkFreeMemory);
    MAKE(BufferView, BUFFER_VIEW, .buffer = buffer, .format = VK_FORMAT_R32_UINT, .range = 4);
    MAKE(ImageView, IMAGE_VIEW, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
         .format = VK_FORMAT_R8G8B8A8_UNORM,
         .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    MAKE(Sampler, SAMPLER, NULL);
    MAKE(Semaphore, SEMAPHORE, NULL);
    MAKE(Fence, FENCE, NULL);
    MAKE(Event, EVENT, NULL);
    MAKE(PipelineCache, PIPELINE_CACHE, NULL);
    MAKE(PrivateDataSlot, PRIVATE_DATA_SLOT, NULL);
    MAKE(QueryPool, QUERY_POOL, .queryCount = 1);
    VkRenderPass pass = MAKE(RenderPass, RENDER_PASS, .subpassCount = 1, .pSubpasses = &subpass);
    MAKE(Framebuffer, FRAMEBUFFER, .renderPass = pass, .width = 1, .height = 1, .layers = 1);
    VkDescriptorSetLayout layout = make_set_layout();
    MAKE(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE, .descriptorUpdateEntryCount = 1,
         .pDescriptorUpdateEntries = &entry, .descriptorSetLayout = layout);
    take_set(make_pool(1, 0), layout);
    keep_commands(MAKE(CommandPool, COMMAND_POOL, NULL), buffer);

    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}};
    VkPipeline pipeline;
    info.stage.module = MAKE(ShaderModule, SHADER_MODULE, .codeSize = sizeof code, .pCode = code);
    info.layout = MAKE(PipelineLayout, PIPELINE_LAYOUT, NULL);
    CHECK_VK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    keep(VK_OBJECT_TYPE_PIPELINE, "PIPELINE", HANDLE(pipeline),
         (PFN_vkVoidFunction)vkDestroyPipeline);
}

static void run_sets(uint32_t frames, uint32_t count)
{
    VkDescriptorSetLayout layout = make_set_layout();
    VkDescriptorPool transient = make_pool(count + 1, 0), growing = make_pool(3 * frames, 0);
    VkDescriptorPool freeing = make_pool(1, VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT);
    VkDescriptorSet set = VK_NULL_HANDLE;

    for (uint32_t frame = 0; frame < frames; frame++) {
        CHECK_VK(vkResetDescriptorPool(gpu.device, transient, 0));
        for (uint32_t i = 0; i < count; i++)
            take_set(transient, layout);
        CHECK_VK(vkFreeDescriptorSets(gpu.device, freeing, 1, &set));
        set = take_set(freeing, layout);
        keep_sets(growing, layout);
        gpu_submit(&gpu);
    }
    gpu_name(&gpu, VK_OBJECT_TYPE_DESCRIPTOR_SET, HANDLE(take_set(transient, layout)), "last");
    gpu_label(&gpu, "vkrmv:snapshot full");
}

static void run_commands(uint32_t frames)
{
    VkCommandPool pool = MAKE(CommandPool, COMMAND_POOL, NULL);
    VkBuffer buffer = make_buffer();

    for (uint32_t frame = 0; frame < frames; frame++) {
        keep_commands(pool, buffer);
        gpu_submit(&gpu);
    }
}

int main(int argc, char **argv)
{
    VkPhysicalDeviceVulkan13Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .privateData = VK_TRUE};

    CHECK(argc >= 2);
    gpu_open(&gpu, &(struct gpu_options){VK_API_VERSION_1_3, .device_next = &features});
    if (argc == 4 && strcmp(argv[1], "sets") == 0)
        run_sets(strtoul(argv[2], NULL, 0), strtoul(argv[3], NULL, 0));
    else if (argc == 3 && strcmp(argv[1], "commands") == 0)
        run_commands(strtoul(argv[2], NULL, 0));
    else
        make_one_of_each();

    CHECK_VK(vkDeviceWaitIdle(gpu.device));
    const bool tidy = strcmp(argv[1], "tidy") == 0 || strcmp(argv[1], "sets") == 0;
    while (tidy && made_count--)
        made[made_count].destroy(gpu.device, made[made_count].handle, NULL);
    gpu_close(&gpu);
    return 0;
}
