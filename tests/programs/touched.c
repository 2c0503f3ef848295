/* A program whose shader reaches a known part of its memory, where no command shows which.
 *
 *     touched SHADER.spv [WORD]...
 *
 * SHADER is touched.comp, compiled. It prints a sum of what the shader has read. The words are:
 *
 *     descriptor-buffer   Descriptors lie in a buffer, not in a set
 *     frames              It presents after each step
 *     long                It takes 3,000 steps, and makes a buffer in each
 *     opaque              One buffer lies over the whole block, and the pool is a bare slice of it
 *     sparse              It also has a sparse buffer, and fills that
 *     timeline            Each step waits for a value that is signalled after the next is submitted
 *     exit, kill          It ends so, without destroying anything
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/programs/support/gpu.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define ADDRESSED VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
#define BLOCK_SIZE (80 * MIB)
#define SAMPLER VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER

enum {
    SIDE = 256, /* Of the array, whose layers are 256 KiB each. */
    LAYERS = 64,
    TEXTURES = 4, /* The array, one with mips, one that is never read, and one that is at first. */
    EARLY_STEPS = 5,
};

struct constants {
    VkDeviceAddress pool, sum;
    uint32_t reads_early;
};

static struct gpu gpu;
static char **words;

static bool has(const char *word)
{
    for (char **at = words; *at; at++) {
        if (!strcmp(*at, word))
            return true;
    }
    return false;
}

static void open_gpu(void)
{
    VkPhysicalDeviceDescriptorBufferFeaturesEXT buffers = {
        TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT), .descriptorBuffer = VK_TRUE};
    const VkPhysicalDeviceVulkan12Features features = {
        TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), has("descriptor-buffer") ? &buffers : NULL,
        .timelineSemaphore = VK_TRUE, .bufferDeviceAddress = VK_TRUE};
    const char *const extensions[] = {features.pNext ? "VK_EXT_descriptor_buffer" : NULL, NULL};
    gpu_open(&gpu, &(struct gpu_options){VK_API_VERSION_1_3, .device_extensions = extensions,
                                         .device_next = &features});
}

/* All lie in one mapped block, each from the start of a MiB. */
static VkDeviceMemory block;
static char *mapping;
static VkDeviceSize taken;

static void make_block(void)
{
    const VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO), NULL,
                                             VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), &flags, BLOCK_SIZE};
    CHECK_VK(vkAllocateMemory(gpu.device, &info, NULL, &block));
    CHECK_VK(vkMapMemory(gpu.device, block, 0, VK_WHOLE_SIZE, 0, (void **)&mapping));
}

static VkDeviceSize take(VkDeviceSize size)
{
    const VkDeviceSize offset = taken;
    taken += (size + MIB - 1) / MIB * MIB;
    return offset;
}

struct buffer {
    VkBuffer handle;
    VkDeviceAddress address;
    uint32_t *data;
};

static struct buffer make_buffer(const char *name, VkDeviceSize size, VkBufferUsageFlags usage)
{
    const VkDeviceSize offset = take(size);
    struct buffer buffer = {gpu_buffer(&gpu, size, usage | ADDRESSED), 0,
                            (uint32_t *)(mapping + offset)};
    const VkBindBufferMemoryInfo bind = {TYPE(BIND_BUFFER_MEMORY_INFO), NULL, buffer.handle, block,
                                         offset};
    CHECK_VK(vkBindBufferMemory2(gpu.device, 1, &bind));
    gpu_name(&gpu, VK_OBJECT_TYPE_BUFFER, HANDLE(buffer.handle), name);
    buffer.address = vkGetBufferDeviceAddress(
        gpu.device,
        &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), NULL, buffer.handle});
    return buffer;
}

/* As DXVK does: Vulkan sees one buffer over the whole block, and not the slice. */
static struct buffer make_slice(VkDeviceSize size)
{
    const VkDeviceSize offset = take(size), end = taken;
    taken = 0;
    const struct buffer whole =
        make_buffer("whole", BLOCK_SIZE, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    taken = end;
    return (struct buffer){whole.handle, whole.address + offset, whole.data + offset / 4};
}

static VkDescriptorImageInfo make_texture(const char *name, uint32_t side, uint32_t levels,
                                          uint32_t layers, VkSampler sampler)
{
    VkImageCreateInfo info = gpu_image_info(side, side);
    const VkImageSubresourceRange all = {COLOR, 0, levels, 0, layers};
    VkMemoryRequirements needs;
    VkImage image;
    info.mipLevels = levels;
    info.arrayLayers = layers;
    info.usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    CHECK_VK(vkCreateImage(gpu.device, &info, NULL, &image));
    vkGetImageMemoryRequirements(gpu.device, image, &needs);
    CHECK_VK(vkBindImageMemory(gpu.device, image, block, take(needs.size)));
    gpu_name(&gpu, VK_OBJECT_TYPE_IMAGE, HANDLE(image), name);

    const struct gpu_work work = gpu_begin(&gpu);
    gpu_make_general(work.commands, image, COLOR);
    vkCmdClearColorImage(work.commands, image, VK_IMAGE_LAYOUT_GENERAL,
                         &(VkClearColorValue){{1, 1, 1, 1}}, 1, &all);
    gpu_finish(&gpu, work);

    VkDescriptorImageInfo texture = {sampler, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = image,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                        .format = info.format, .subresourceRange = all};
    CHECK_VK(vkCreateImageView(gpu.device, &view, NULL, &texture.imageView));
    return texture;
}

struct program {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorSet set;
    struct buffer descriptors;
};

static VkShaderModule load_shader(const char *path)
{
    static uint32_t code[16384];
    FILE *file = fopen(path, "rb");
    VkShaderModule module;
    CHECK(file);
    const VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO),
                                           .codeSize = fread(code, 1, sizeof code, file),
                                           .pCode = code};
    fclose(file);
    CHECK_VK(vkCreateShaderModule(gpu.device, &info, NULL, &module));
    return module;
}

static struct program make_program(const char *shader)
{
    const bool in_buffer = has("descriptor-buffer");
    struct program program = {0};
    VkDescriptorSetLayoutBinding bindings[TEXTURES];
    for (uint32_t i = 0; i < TEXTURES; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo set = {
        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL,
        in_buffer ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT : 0, TEXTURES,
        bindings};
    CHECK_VK(vkCreateDescriptorSetLayout(gpu.device, &set, NULL, &program.set_layout));

    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct constants)};
    const VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), NULL, 0, 1, &program.set_layout, 1, &range};
    CHECK_VK(vkCreatePipelineLayout(gpu.device, &layout, NULL, &program.layout));

    const VkComputePipelineCreateInfo pipeline = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .flags = in_buffer ? VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT : 0,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = load_shader(shader), .pName = "main"},
        .layout = program.layout};
    CHECK_VK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &pipeline, NULL,
                                      &program.pipeline));
    return program;
}

static void write_set(struct program *program, const VkDescriptorImageInfo *textures)
{
    const VkDescriptorPoolCreateInfo info = {
        TYPE(DESCRIPTOR_POOL_CREATE_INFO),         NULL, 0, 1, 1,
        &(VkDescriptorPoolSize){SAMPLER, TEXTURES}};
    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                       .pSetLayouts = &program->set_layout};
    CHECK_VK(vkCreateDescriptorPool(gpu.device, &info, NULL, &set.descriptorPool));
    CHECK_VK(vkAllocateDescriptorSets(gpu.device, &set, &program->set));
    for (uint32_t i = 0; i < TEXTURES; i++) {
        const VkWriteDescriptorSet write = {
            TYPE(WRITE_DESCRIPTOR_SET), NULL, program->set, i, 0, 1, SAMPLER, &textures[i]};
        vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    }
}

#define DESCRIPTOR_USAGE                                  \
    (VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT | \
     VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT)

static void write_buffer(struct program *program, const VkDescriptorImageInfo *textures)
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
        TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT)};
    vkGetPhysicalDeviceProperties2(
        gpu.physical, &(VkPhysicalDeviceProperties2){TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &sizes});
    program->descriptors = make_buffer("descriptors", MIB, DESCRIPTOR_USAGE);
    for (uint32_t i = 0; i < TEXTURES; i++) {
        const VkDescriptorGetInfoEXT info = {
            TYPE(DESCRIPTOR_GET_INFO_EXT), NULL, SAMPLER, {.pCombinedImageSampler = &textures[i]}};
        VkDeviceSize offset;
        DEVICE_PROC(&gpu, vkGetDescriptorSetLayoutBindingOffsetEXT)
        (gpu.device, program->set_layout, i, &offset);
        DEVICE_PROC(&gpu, vkGetDescriptorEXT)
        (gpu.device, &info, sizes.combinedImageSamplerDescriptorSize,
         (char *)program->descriptors.data + offset);
    }
}

static VkCommandBuffer record(const struct program *program, struct constants constants)
{
    const VkCommandBuffer commands = gpu_begin(&gpu).commands;
    vkCmdBindPipeline(commands, COMPUTE, program->pipeline);
    if (program->set) {
        vkCmdBindDescriptorSets(commands, COMPUTE, program->layout, 0, 1, &program->set, 0, NULL);
    } else {
        const VkDescriptorBufferBindingInfoEXT binding = {TYPE(DESCRIPTOR_BUFFER_BINDING_INFO_EXT),
                                                          NULL, program->descriptors.address,
                                                          DESCRIPTOR_USAGE | ADDRESSED};
        DEVICE_PROC(&gpu, vkCmdBindDescriptorBuffersEXT)(commands, 1, &binding);
        DEVICE_PROC(&gpu, vkCmdSetDescriptorBufferOffsetsEXT)
        (commands, COMPUTE, program->layout, 0, 1, &(uint32_t){0}, &(VkDeviceSize){0});
    }
    vkCmdPushConstants(commands, program->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants,
                       &constants);
    vkCmdDispatch(commands, SIDE / 64, 1, 1);
    CHECK_VK(vkEndCommandBuffer(commands));
    return commands;
}

/* The second submit comes while the first still waits. */
static void run_behind_a_timeline(VkCommandBuffer commands)
{
    const VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO), NULL,
                                            VK_SEMAPHORE_TYPE_TIMELINE};
    const VkTimelineSemaphoreSubmitInfo values = {TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), NULL, 1,
                                                  &(uint64_t){1}};
    VkSemaphore timeline;
    CHECK_VK(vkCreateSemaphore(
        gpu.device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), &type}, NULL, &timeline));
    const VkSubmitInfo submit = {TYPE(SUBMIT_INFO),
                                 &values,
                                 1,
                                 &timeline,
                                 &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                                 1,
                                 &commands};
    CHECK_VK(vkQueueSubmit(gpu.queue, 1, &submit, VK_NULL_HANDLE));
    CHECK_VK(vkQueueSubmit(gpu.queue, 1, &(VkSubmitInfo){TYPE(SUBMIT_INFO)}, VK_NULL_HANDLE));
    CHECK_VK(vkSignalSemaphore(
        gpu.device, &(VkSemaphoreSignalInfo){TYPE(SEMAPHORE_SIGNAL_INFO), NULL, timeline, 1}));
    CHECK_VK(vkQueueWaitIdle(gpu.queue));
    vkDestroySemaphore(gpu.device, timeline, NULL);
}

/* Fills a sparse buffer, and expects to find that through the mapping of its memory. */
static void use_sparse_buffer(void)
{
    const VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), NULL,
                                     VK_BUFFER_CREATE_SPARSE_BINDING_BIT, 2 * MIB,
                                     VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    const VkSparseMemoryBind range = {0, 2 * MIB, block, take(2 * MIB)};
    VkSparseBufferMemoryBindInfo bind = {.bindCount = 1, .pBinds = &range};
    CHECK_VK(vkCreateBuffer(gpu.device, &info, NULL, &bind.buffer));
    const VkBindSparseInfo batch = {TYPE(BIND_SPARSE_INFO), .bufferBindCount = 1,
                                    .pBufferBinds = &bind};
    CHECK_VK(vkQueueBindSparse(gpu.sparse_queue, 1, &batch, VK_NULL_HANDLE));
    CHECK_VK(vkQueueWaitIdle(gpu.sparse_queue));

    const struct gpu_work work = gpu_begin(&gpu);
    vkCmdFillBuffer(work.commands, bind.buffer, 0, VK_WHOLE_SIZE, 77);
    gpu_finish(&gpu, work);
    CHECK(*(uint32_t *)(mapping + range.memoryOffset + MIB) == 77);
}

static void make_and_destroy_a_buffer(uint32_t step)
{
    const VkBuffer buffer = gpu_buffer(&gpu, 4 * KIB, 0);
    const VkDeviceMemory memory = gpu_back_buffer(&gpu, buffer);
    char name[1000] = "";
    for (size_t i = 0; i + 1 < sizeof name; i++) /* So that the history soon has to be folded. */
        name[i] = (char)('a' + (step * 2654435761U >> i % 23) % 26);
    gpu_name(&gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, HANDLE(memory), name);
    vkDestroyBuffer(gpu.device, buffer, NULL);
    vkFreeMemory(gpu.device, memory, NULL);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    words = argv + 2;
    open_gpu();
    make_block();

    VkSampler sampler;
    CHECK_VK(vkCreateSampler(gpu.device,
                             &(VkSamplerCreateInfo){TYPE(SAMPLER_CREATE_INFO), .maxLod = 16}, NULL,
                             &sampler));
    const VkDescriptorImageInfo textures[TEXTURES] = {
        make_texture("array", SIDE, 1, LAYERS, sampler), make_texture("far", 1024, 5, 1, sampler),
        make_texture("unseen", 1024, 1, 1, sampler), make_texture("intro", 512, 1, 1, sampler)};
    const struct buffer pool =
        has("opaque") ? make_slice(32 * MIB)
                      : make_buffer("pool", 32 * MIB, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    const struct buffer sum = make_buffer("sum", 4 * KIB, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    struct program program = make_program(argv[1]);
    (has("descriptor-buffer") ? write_buffer : write_set)(&program, textures);
    if (has("sparse"))
        use_sparse_buffer();

    const VkCommandBuffer early =
        record(&program, (struct constants){pool.address, sum.address, 1});
    const VkCommandBuffer late = record(&program, (struct constants){pool.address, sum.address, 0});
    uint32_t total = 0;
    for (uint32_t step = 0; step < (has("long") ? 3000 : 80); step++) {
        for (size_t i = 0; i < 32 * MIB / 4 && step < 2; i += KIB)
            pool.data[i] = step + (uint32_t)i; /* The CPU's writes are no touch. */
        if (has("timeline"))
            run_behind_a_timeline(step < EARLY_STEPS ? early : late);
        else
            gpu_run(&gpu, step < EARLY_STEPS ? early : late);
        for (size_t i = 0; i < SIDE; i++)
            total = total * 31 + sum.data[i];
        if (has("long"))
            make_and_destroy_a_buffer(step);
        if (has("frames"))
            gpu_present(&gpu);
    }
    printf("%u\n", total);
    fflush(stdout);
    if (has("kill"))
        raise(SIGKILL);
    if (!has("exit"))
        gpu_close(&gpu);
    return EXIT_SUCCESS;
}
