/* Records and submits frames of 10,000 draws with 5,000 textures, and prints what that cost as
 * JSON.
 *
 *     draws FRAMES [DESCRIPTORS]
 *
 * Each texture has a set of its own, or with DESCRIPTORS they fill one set of that size. Either way
 * a set is bound before each draw. The figure is the fastest frame, in CPU time. */
#include <stdio.h>
#include <stdlib.h>

#include "base/system/clock.h"
#include "tests/programs/support/gpu.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum {
    DRAWS = 10000,
    TEXTURES = 5000,
    FIRST_FRAMES = 3,
};

static struct gpu gpu;
static VkDescriptorSetLayout set_layout;
static VkPipelineLayout layout;
static VkPipeline pipeline;
static VkDescriptorSet sets[TEXTURES];

/* It draws nothing, so that a software driver has little to do. */
static void make_pipeline(uint32_t descriptors)
{
    // clang-format off
    static const uint32_t empty_vertex_shader[] = {
        0x07230203, 0x10000, 0, 5, 0,   /* The header. */
        0x20011, 1,                     /* OpCapability Shader */
        0x3000e, 0, 1,                  /* OpMemoryModel Logical GLSL450 */
        0x5000f, 0, 1, 0x6e69616d, 0,   /* OpEntryPoint Vertex %1 "main" */
        0x20013, 2, 0x30021, 3, 2,      /* %2 = OpTypeVoid, %3 = OpTypeFunction %2 */
        0x50036, 2, 1, 0, 3,            /* %1 = OpFunction */
        0x200f8, 4, 0x100fd, 0x10038,   /* OpLabel, OpReturn, OpFunctionEnd */
    };
    // clang-format on
    const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, descriptors,
                                                  VK_SHADER_STAGE_VERTEX_BIT};
    const VkDescriptorSetLayoutCreateInfo set = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL, 0,
                                                 1, &binding};
    const VkPipelineLayoutCreateInfo layout_info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), NULL, 0, 1,
                                                    &set_layout};
    const VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), NULL, 0,
                                           sizeof empty_vertex_shader, empty_vertex_shader};
    VkPipelineShaderStageCreateInfo stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                             .stage = VK_SHADER_STAGE_VERTEX_BIT, .pName = "main"};
    const VkPipelineVertexInputStateCreateInfo input = {
        TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineRasterizationStateCreateInfo discard = {
        TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .rasterizerDiscardEnable = VK_TRUE,
        .lineWidth = 1};

    CHECK_VK(vkCreateDescriptorSetLayout(gpu.device, &set, NULL, &set_layout));
    CHECK_VK(vkCreatePipelineLayout(gpu.device, &layout_info, NULL, &layout));
    CHECK_VK(vkCreateShaderModule(gpu.device, &code, NULL, &stage.module));
    const VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                               .stageCount = 1,
                                               .pStages = &stage,
                                               .pVertexInputState = &input,
                                               .pInputAssemblyState = &assembly,
                                               .pRasterizationState = &discard,
                                               .layout = layout};
    CHECK_VK(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
}

static void make_sets(uint32_t count, uint32_t descriptors)
{
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, count * descriptors};
    const VkDescriptorPoolCreateInfo pool = {
        TYPE(DESCRIPTOR_POOL_CREATE_INFO), NULL, 0, count, 1, &size};
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                        .pSetLayouts = &set_layout};
    VkDeviceMemory block = gpu_allocate(&gpu, TEXTURES * 16 * KIB, 0);
    static VkDescriptorImageInfo textures[TEXTURES];

    CHECK_VK(vkCreateDescriptorPool(gpu.device, &pool, NULL, &info.descriptorPool));
    for (uint32_t i = 0; i < count; i++)
        CHECK_VK(vkAllocateDescriptorSets(gpu.device, &info, &sets[i]));
    for (uint32_t i = 0; i < TEXTURES; i++) {
        const VkImageViewCreateInfo view = {
            TYPE(IMAGE_VIEW_CREATE_INFO), .image = gpu_image(&gpu, 4, 4),
            .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = VK_FORMAT_R8G8B8A8_UNORM,
            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};

        CHECK_VK(vkBindImageMemory(gpu.device, view.image, block, i * 16 * KIB));
        CHECK_VK(vkCreateImageView(gpu.device, &view, NULL, &textures[i].imageView));
        textures[i].imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    }
    for (uint32_t i = 0; i < count * descriptors; i++) {
        const VkWriteDescriptorSet write = {
            TYPE(WRITE_DESCRIPTOR_SET), NULL, sets[i % count], 0, i / count, 1, size.type,
            &textures[i % TEXTURES]};

        vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    }
}

/* Returns the nanoseconds that this thread spent on it. */
static uint64_t draw_frame(VkCommandBuffer commands, uint32_t set_count)
{
    const VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    const VkRenderingInfo rendering = {TYPE(RENDERING_INFO), .renderArea.extent = {4, 4},
                                       .layerCount = 1};
    const uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);

    CHECK_VK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBeginRendering(commands, &rendering);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    for (uint32_t i = 0; i < DRAWS; i++) {
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1,
                                &sets[i % set_count], 0, NULL);
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    vkCmdEndRendering(commands);
    CHECK_VK(vkEndCommandBuffer(commands));
    gpu_run(&gpu, commands);
    return clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
}

int main(int argc, char **argv)
{
    VkPhysicalDeviceVulkan13Features features = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                                 .dynamicRendering = VK_TRUE};
    uint64_t fastest = UINT64_MAX;

    CHECK(argc == 2 || argc == 3);
    const uint32_t frames = strtoul(argv[1], NULL, 10), set_count = argc == 3 ? 1 : TEXTURES;
    const uint32_t descriptors = argc == 3 ? strtoul(argv[2], NULL, 10) : 1;

    gpu_open(&gpu,
             &(struct gpu_options){.api_version = VK_API_VERSION_1_3, .device_next = &features});
    make_pipeline(descriptors);
    make_sets(set_count, descriptors);
    const struct gpu_work work = gpu_begin(&gpu);
    CHECK_VK(vkEndCommandBuffer(work.commands));
    for (uint32_t frame = 0; frame < FIRST_FRAMES + frames; frame++) {
        const uint64_t taken = draw_frame(work.commands, set_count);

        if (frame >= FIRST_FRAMES && taken < fastest)
            fastest = taken;
    }
    gpu_close(&gpu);
    printf("{\"frame_ns\": %llu}\n", (unsigned long long)fastest);
    return 0;
}
