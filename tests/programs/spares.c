/* Programs that could spare memory, or only seem to, and that `play` cannot express.
 *
 *     spares SCENARIO [sound]    With `sound`, the memory is needed after all.
 */
#include <string.h>

#include "tests/programs/support/gpu.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define RGBA VK_FORMAT_R8G8B8A8_UNORM
#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define DEPTH VK_IMAGE_ASPECT_DEPTH_BIT
#define STENCIL VK_IMAGE_ASPECT_STENCIL_BIT
#define TEXTURE \
    (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

enum {
    STEPS = 80,
    SIDE = 512, /* Of every image, so that a layer of four bytes a texel is 1 MiB. */
};

static struct gpu gpu;
static bool sound;

static VkBuffer make_buffer(VkDeviceSize size, VkBufferUsageFlags usage, VkDeviceMemory *memory)
{
    const VkBuffer buffer = gpu_buffer(&gpu, size, usage);
    const VkDeviceMemory backing = gpu_back_buffer(&gpu, buffer);
    if (memory)
        *memory = backing;
    return buffer;
}

static VkImage make_image(VkFormat format, uint32_t levels, uint32_t layers,
                          VkImageUsageFlags usage)
{
    VkImageCreateInfo info = gpu_image_info(SIDE, SIDE);
    VkImage image;
    info.format = format;
    info.mipLevels = levels;
    info.arrayLayers = layers;
    info.usage = usage;
    CHECK_VK(vkCreateImage(gpu.device, &info, NULL, &image));
    gpu_back_image(&gpu, image);
    return image;
}

static VkImageView make_view(VkImage image, VkFormat format, VkImageSubresourceRange range)
{
    const VkImageViewCreateInfo info = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = image,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .format = format,
                                        .subresourceRange = range};
    VkImageView view;
    CHECK_VK(vkCreateImageView(gpu.device, &info, NULL, &view));
    return view;
}

/* A set with one descriptor. */
struct binding {
    VkDescriptorType type;
    VkPipelineLayout layout;
    VkDescriptorSet set;
};

static struct binding make_binding(VkDescriptorType type)
{
    const VkDescriptorSetLayoutBinding only = {0, type, 1, VK_SHADER_STAGE_ALL};
    const VkDescriptorPoolSize size = {type, 1};
    struct binding binding = {type};
    VkDescriptorSetLayout layout;
    VkDescriptorPool pool;
    CHECK_VK(
        vkCreateDescriptorSetLayout(gpu.device,
                                    &(VkDescriptorSetLayoutCreateInfo){
                                        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL, 0, 1, &only},
                                    NULL, &layout));
    CHECK_VK(vkCreatePipelineLayout(
        gpu.device,
        &(VkPipelineLayoutCreateInfo){TYPE(PIPELINE_LAYOUT_CREATE_INFO), NULL, 0, 1, &layout}, NULL,
        &binding.layout));
    CHECK_VK(vkCreateDescriptorPool(
        gpu.device,
        &(VkDescriptorPoolCreateInfo){TYPE(DESCRIPTOR_POOL_CREATE_INFO), NULL, 0, 1, 1, &size},
        NULL, &pool));
    CHECK_VK(vkAllocateDescriptorSets(
        gpu.device,
        &(VkDescriptorSetAllocateInfo){TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), NULL, pool, 1, &layout},
        &binding.set));
    return binding;
}

static void describe(struct binding binding, VkImageView view, VkBuffer buffer, VkDeviceSize size)
{
    const VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                        .dstSet = binding.set,
                                        .descriptorCount = 1,
                                        .descriptorType = binding.type,
                                        &(VkDescriptorImageInfo){.imageView = view, GENERAL},
                                        &(VkDescriptorBufferInfo){buffer, 0, size}};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
}

/* One submit. `offset` is NULL unless the descriptor is dynamic. */
static void use_binding(struct binding binding, const uint32_t *offset)
{
    const struct gpu_work work = gpu_begin(&gpu);
    vkCmdBindDescriptorSets(work.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, binding.layout, 0, 1,
                            &binding.set, offset != NULL, offset);
    gpu_finish(&gpu, work);
}

static void sample(VkImage image, VkImageSubresourceRange range)
{
    const struct binding binding = make_binding(VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
    describe(binding, make_view(image, RGBA, range), VK_NULL_HANDLE, 0);
    for (int step = 0; step < STEPS; step++)
        use_binding(binding, NULL);
}

/* Fills the first level of every layer, and makes the other levels from it. */
static VkImage load_texture(uint32_t levels, uint32_t layers)
{
    const VkImage image = make_image(RGBA, levels, layers, TEXTURE);
    const struct gpu_work work = gpu_begin(&gpu);
    gpu_make_general(work.commands, image, COLOR);
    vkCmdClearColorImage(work.commands, image, GENERAL, &(VkClearColorValue){{0}}, 1,
                         &(VkImageSubresourceRange){COLOR, 0, 1, 0, layers});
    for (uint32_t level = 1; level < levels; level++) {
        const int32_t side = SIDE >> level;
        const VkImageBlit blit = {{COLOR, level - 1, 0, layers},
                                  {{0}, {2 * side, 2 * side, 1}},
                                  {COLOR, level, 0, layers},
                                  {{0}, {side, side, 1}}};
        vkCmdBlitImage(work.commands, image, GENERAL, image, GENERAL, 1, &blit, VK_FILTER_NEAREST);
    }
    gpu_finish(&gpu, work);
    return image;
}

/* ---- Images --------------------------------------------------------------------------------- */

static void own_mips(void)
{
    const VkImage image = load_texture(3, 1);
    if (sound)
        sample(image, (VkImageSubresourceRange){COLOR, 0, VK_REMAINING_MIP_LEVELS, 0, 1});
    for (int step = 0; step < STEPS && !sound; step++)
        gpu_submit(&gpu);
}

static void levels(void)
{
    sample(load_texture(3, 1), (VkImageSubresourceRange){COLOR, 0, sound ? 3 : 1, 0, 1});
}

static void layers(void)
{
    sample(load_texture(1, 8), (VkImageSubresourceRange){COLOR, 0, 1, sound ? 0 : 2,
                                                         sound ? VK_REMAINING_ARRAY_LAYERS : 3});
}

static void test_depth(VkFormat format, VkImageAspectFlags aspects, bool loads, bool with_stencil)
{
    const VkImage image = make_image(format, 1, 1, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    VkRenderingAttachmentInfo attachment = {
        TYPE(RENDERING_ATTACHMENT_INFO),
        NULL,
        make_view(image, format, (VkImageSubresourceRange){aspects, 0, 1, 0, 1}),
        GENERAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
    const VkRenderingInfo info = {TYPE(RENDERING_INFO), .renderArea.extent = {4, 4},
                                  .layerCount = 1, .pDepthAttachment = &attachment,
                                  .pStencilAttachment = with_stencil ? &attachment : NULL};
    for (int step = 0; step < STEPS; step++) {
        const struct gpu_work work = gpu_begin(&gpu);
        if (step == 0)
            gpu_make_general(work.commands, image, aspects);
        else if (loads)
            attachment.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
        vkCmdBeginRendering(work.commands, &info);
        vkCmdEndRendering(work.commands);
        gpu_finish(&gpu, work);
    }
}

static void stored_depth(void)
{
    test_depth(VK_FORMAT_D32_SFLOAT, DEPTH, sound, false);
}

static void stencil(void)
{
    test_depth(VK_FORMAT_D32_SFLOAT_S8_UINT, DEPTH | STENCIL, true, sound);
}

/* ---- Buffers -------------------------------------------------------------------------------- */

/* It is all needed in a few early steps, and then only its first 256 KiB. */
static void scratch(void)
{
    const VkBuffer buffer = make_buffer(16 * MIB, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, NULL);
    const struct binding binding = make_binding(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    for (int step = 0; step < STEPS; step++) {
        describe(binding, VK_NULL_HANDLE, buffer, sound || step < 3 ? VK_WHOLE_SIZE : 256 * KIB);
        use_binding(binding, NULL);
    }
}

/* The dynamic offsets of its uniforms stay in the first MiB, or else go all over it. */
static void uniforms(void)
{
    const VkBuffer buffer = make_buffer(16 * MIB, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, NULL);
    const struct binding binding = make_binding(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC);
    describe(binding, VK_NULL_HANDLE, buffer, 16 * KIB);
    for (uint32_t step = 0; step < STEPS; step++)
        use_binding(binding, &(uint32_t){step % 64 * (sound ? 256 : 16) * KIB});
}

/* A bind names it to its end, but only the first 2 MiB were ever filled. */
static void vertices(void)
{
    const VkBuffer buffer = make_buffer(
        16 * MIB, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, NULL);
    for (int step = 0; step < STEPS; step++) {
        const struct gpu_work work = gpu_begin(&gpu);
        if (step == 0)
            vkCmdFillBuffer(work.commands, buffer, 0, sound ? VK_WHOLE_SIZE : 2 * MIB, 0);
        vkCmdBindVertexBuffers(work.commands, 0, 1, &buffer, &(VkDeviceSize){0});
        gpu_finish(&gpu, work);
    }
}

/* ---- Work that has yet to run --------------------------------------------------------------- */

enum {
    JOBS = 32,
    JOBS_IN_FLIGHT = 2,
};

struct job {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkFence fence;
};

/* Work that fills a buffer of 1 MiB and reads it, and then signals the timeline and a fence. */
static struct job start_job(VkSemaphore timeline, uint64_t number)
{
    const struct gpu_work work = gpu_begin(&gpu);
    struct job job;
    job.buffer = make_buffer(
        MIB, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, &job.memory);
    vkCmdFillBuffer(work.commands, job.buffer, 0, MIB, 0);
    vkCmdBindVertexBuffers(work.commands, 0, 1, &job.buffer, &(VkDeviceSize){0});
    CHECK_VK(vkEndCommandBuffer(work.commands));
    CHECK_VK(
        vkCreateFence(gpu.device, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO)}, NULL, &job.fence));

    const VkTimelineSemaphoreSubmitInfo values = {
        TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &(uint64_t){number + 1}};
    const VkSubmitInfo submit = {TYPE(SUBMIT_INFO),         &values,
                                 .commandBufferCount = 1,   .pCommandBuffers = &work.commands,
                                 .signalSemaphoreCount = 1, .pSignalSemaphores = &timeline};
    CHECK_VK(vkQueueSubmit(gpu.queue, 1, &submit, job.fence));
    return job;
}

static void await_job(const struct job *job, VkSemaphore timeline, uint64_t number, bool by_fence)
{
    const VkSemaphoreWaitInfo wait = {TYPE(SEMAPHORE_WAIT_INFO), NULL, 0, 1, &timeline,
                                      &(uint64_t){number + 1}};
    CHECK_VK(by_fence ? vkWaitForFences(gpu.device, 1, &job->fence, VK_TRUE, UINT64_MAX)
                      : vkWaitSemaphores(gpu.device, &wait, UINT64_MAX));
}

/* The buffers go only when all jobs have been submitted. A sound program has not waited for any job
 * before that, and the other has waited for all but the last two. */
static void run_jobs(bool by_fence)
{
    const VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO), NULL,
                                            VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphore timeline;
    struct job jobs[JOBS];
    CHECK_VK(vkCreateSemaphore(
        gpu.device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), &type}, NULL, &timeline));
    for (uint64_t i = 0; i < JOBS; i++) {
        if (!sound && i >= JOBS_IN_FLIGHT)
            await_job(&jobs[i - JOBS_IN_FLIGHT], timeline, i - JOBS_IN_FLIGHT, by_fence);
        jobs[i] = start_job(timeline, i);
    }
    for (uint64_t i = 0; i < JOBS; i++) {
        await_job(&jobs[i], timeline, i, by_fence);
        vkDestroyBuffer(gpu.device, jobs[i].buffer, NULL);
        vkFreeMemory(gpu.device, jobs[i].memory, NULL);
    }
}

static void fences(void)
{
    run_jobs(true);
}

static void timeline(void)
{
    run_jobs(false);
}

/* ---- Ray tracing ---------------------------------------------------------------------------- */

static VkAccelerationStructureKHR make_structure(VkDeviceSize size)
{
    const VkAccelerationStructureCreateInfoKHR info = {
        TYPE(ACCELERATION_STRUCTURE_CREATE_INFO_KHR),
        .buffer = make_buffer(size, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, NULL),
        .size = size, .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
    VkAccelerationStructureKHR structure;
    CHECK_VK(
        DEVICE_PROC(&gpu, vkCreateAccelerationStructureKHR)(gpu.device, &info, NULL, &structure));
    return structure;
}

/* For the mock driver, which builds nothing. One is built once, and one in every step. */
static void structures(void)
{
    const VkAccelerationStructureKHR both[] = {make_structure(8 * MIB), make_structure(4 * MIB)};
    for (int step = 0; step < STEPS; step++) {
        const struct gpu_work work = gpu_begin(&gpu);
        const VkAccelerationStructureBuildGeometryInfoKHR build = {
            TYPE(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR),
            .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
            .dstAccelerationStructure = both[step != 0]};
        DEVICE_PROC(&gpu, vkCmdBuildAccelerationStructuresKHR)(work.commands, 1, &build, NULL);
        if (sound && step == 1) {
            const VkCopyAccelerationStructureInfoKHR copy = {
                TYPE(COPY_ACCELERATION_STRUCTURE_INFO_KHR), NULL, both[0], make_structure(4 * MIB),
                VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR};
            DEVICE_PROC(&gpu, vkCmdCopyAccelerationStructureKHR)(work.commands, &copy);
        }
        gpu_finish(&gpu, work);
    }
}

int main(int argc, char **argv)
{
#define ROW(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {ROW(own_mips), ROW(levels),   ROW(layers),    ROW(stored_depth),
                     ROW(stencil),  ROW(scratch),  ROW(uniforms),  ROW(vertices),
                     ROW(fences),   ROW(timeline), ROW(structures)};
    VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                            .dynamicRendering = VK_TRUE};
    const VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &v13,
                                                  .timelineSemaphore = VK_TRUE};
    CHECK(argc > 1);
    sound = argc > 2;
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        if (strcmp(scenarios[i].name, argv[1]) != 0)
            continue;
        const char *const *rays = NAMES("VK_KHR_acceleration_structure");
        gpu_open(&gpu, &(struct gpu_options){VK_API_VERSION_1_3, .device_next = &v12,
                                             .device_extensions =
                                                 scenarios[i].run == structures ? rays : NULL});
        scenarios[i].run();
        gpu_close(&gpu);
        return 0;
    }
    die("there is no scenario %s", argv[1]);
}
