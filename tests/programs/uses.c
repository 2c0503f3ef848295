/* Uses buffers and images in each of the ways that Vulkan has, and names each for the way.
 *
 *     uses commands|fills|descriptors|fresh|attachments|after-bind|newer|threads|interrupted
 *
 * Nothing is drawn: what is bound counts as used. Buffers and images are left to leak. */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "layer/loader/compat.h"
#include "tests/programs/support/gpu.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define UNIFORM VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
#define COLOR VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH VK_FORMAT_D32_SFLOAT
#define LOAD(op) VK_ATTACHMENT_LOAD_OP_##op
#define STORE(op) VK_ATTACHMENT_STORE_OP_##op

static struct gpu gpu;

static VkBuffer buffer(const char *name)
{
    const VkBufferUsageFlags every_usage_of_1_0 = 0x1ff;
    VkBuffer made = gpu_buffer(&gpu, 256, every_usage_of_1_0);

    gpu_back_buffer(&gpu, made);
    gpu_name(&gpu, VK_OBJECT_TYPE_BUFFER, HANDLE(made), name);
    return made;
}

static VkImageUsageFlags usage_for(VkFormat format)
{
    return format == DEPTH ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                           : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
}

/* Of a new image, which a submitted barrier has named. */
static VkImageView view(const char *name, VkFormat format, VkSampleCountFlagBits samples)
{
    VkImageAspectFlags aspect =
        format == DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageCreateInfo image = gpu_image_info(4, 4);
    VkImageViewCreateInfo info = {TYPE(IMAGE_VIEW_CREATE_INFO), .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = format, .subresourceRange = {aspect, 0, 1, 0, 1}};
    struct gpu_work work = gpu_begin(&gpu);
    VkImageView made;

    image.format = format;
    image.samples = samples;
    image.usage = usage_for(format);
    CHECK_VK(vkCreateImage(gpu.device, &image, NULL, &info.image));
    gpu_back_image(&gpu, info.image);
    gpu_name(&gpu, VK_OBJECT_TYPE_IMAGE, HANDLE(info.image), name);
    gpu_make_general(work.commands, info.image, aspect);
    gpu_finish(&gpu, work);
    CHECK_VK(vkCreateImageView(gpu.device, &info, NULL, &made));
    return made;
}

static void fill(VkCommandBuffer commands, const char *name)
{
    vkCmdFillBuffer(commands, buffer(name), 0, 4, 0);
}

static void ask_for_address(void)
{
    VkBuffer made = gpu_buffer(&gpu, 256, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), &flags, 4096};
    VkDeviceMemory memory;

    CHECK_VK(vkAllocateMemory(gpu.device, &info, NULL, &memory));
    CHECK_VK(vkBindBufferMemory(gpu.device, made, memory, 0));
    gpu_name(&gpu, VK_OBJECT_TYPE_BUFFER, HANDLE(made), "address");
    vkGetBufferDeviceAddress(
        gpu.device, &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = made});
}

static void commands(void)
{
    struct gpu_work work = gpu_begin(&gpu);
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), NULL, work.pool,
                                        VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
    VkCommandBufferInheritanceInfo nothing = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                      .pInheritanceInfo = &nothing};
    VkBufferCopy2 region = {TYPE(BUFFER_COPY_2), .size = 4};
    VkCommandBuffer secondary;

    fill(work.commands, "never submitted");
    CHECK_VK(vkEndCommandBuffer(work.commands));
    CHECK_VK(vkAllocateCommandBuffers(gpu.device, &info, &secondary));
    CHECK_VK(vkBeginCommandBuffer(secondary, &begin));
    fill(secondary, "in a secondary");
    CHECK_VK(vkEndCommandBuffer(secondary));

    CHECK_VK(vkBeginCommandBuffer(work.commands, &begin));
    vkCmdBindIndexBuffer(work.commands, buffer("indices"), 0, VK_INDEX_TYPE_UINT16);
    vkCmdBindVertexBuffers(work.commands, 0, 1, (VkBuffer[]){buffer("vertices")},
                           &(VkDeviceSize){0});
    vkCmdCopyBuffer2(work.commands,
                     &(VkCopyBufferInfo2){TYPE(COPY_BUFFER_INFO_2), NULL, buffer("source"),
                                          buffer("target"), 1, &region});
    vkCmdExecuteCommands(work.commands, 1, &secondary);
    CHECK_VK(vkEndCommandBuffer(work.commands));
    for (int submit = 0; submit < 6; submit++) {
        if (submit == 1 || submit == 2)
            gpu_run(&gpu, work.commands);
        else
            gpu_submit(&gpu);
    }
    ask_for_address();
}

#define PIECE 1024

static VkBuffer large_buffer(const char *name)
{
    VkBuffer made = gpu_buffer(&gpu, 64 * PIECE,
                               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);

    gpu_back_buffer(&gpu, made);
    gpu_name(&gpu, VK_OBJECT_TYPE_BUFFER, HANDLE(made), name);
    return made;
}

static void write_piece(VkCommandBuffer commands, VkBuffer to, VkDeviceSize piece)
{
    vkCmdFillBuffer(commands, to, piece * PIECE, PIECE, 0);
}

static void read_piece(VkCommandBuffer commands, VkBuffer from, VkDeviceSize piece)
{
    vkCmdCopyBuffer(commands, from, buffer("sink"), 1, &(VkBufferCopy){piece * PIECE, 0, 4});
}

/* All but the first read a piece that no command before has written. */
static void fills(void)
{
    const VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO),
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1};
    struct gpu_work work = gpu_begin(&gpu);
    VkQueryPool pool;

    VkBuffer made = large_buffer("written first");
    write_piece(work.commands, made, 0);
    write_piece(work.commands, made, 1);
    read_piece(work.commands, made, 1);

    made = large_buffer("written after the read");
    write_piece(work.commands, made, 0);
    read_piece(work.commands, made, 1);
    write_piece(work.commands, made, 1);

    made = large_buffer("in a gap");
    for (VkDeviceSize piece = 0; piece < 64; piece += 2)
        write_piece(work.commands, made, piece);
    read_piece(work.commands, made, 61);

    made = large_buffer("behind a result");
    CHECK_VK(vkCreateQueryPool(gpu.device, &info, NULL, &pool));
    vkCmdResetQueryPool(work.commands, pool, 0, 1);
    vkCmdWriteTimestamp(work.commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    vkCmdCopyQueryPoolResults(work.commands, pool, 0, 1, made, 0, 8, VK_QUERY_RESULT_WAIT_BIT);
    read_piece(work.commands, made, 1);
    gpu_finish(&gpu, work);
}

struct layouts {
    VkDescriptorSetLayout set;
    VkPipelineLayout pipeline;
};

static struct layouts make_layouts(VkDescriptorSetLayoutCreateInfo set)
{
    struct layouts made;
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                       .pSetLayouts = &made.set};

    set.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO;
    CHECK_VK(vkCreateDescriptorSetLayout(gpu.device, &set, NULL, &made.set));
    CHECK_VK(vkCreatePipelineLayout(gpu.device, &info, NULL, &made.pipeline));
    return made;
}

static VkDescriptorPool last_pool;

/* Each has a pool of its own. */
static VkDescriptorSet make_set(struct layouts layouts, VkDescriptorPoolCreateFlags flags)
{
    const VkDescriptorPoolSize sizes[] = {{UNIFORM, 8},
                                          {STORAGE, 8},
                                          {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1}};
    VkDescriptorPoolCreateInfo pool = {
        TYPE(DESCRIPTOR_POOL_CREATE_INFO), NULL, flags, 1, COUNT_OF(sizes), sizes};
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                        .pSetLayouts = &layouts.set};
    VkDescriptorSet set;

    CHECK_VK(vkCreateDescriptorPool(gpu.device, &pool, NULL, &info.descriptorPool));
    CHECK_VK(vkAllocateDescriptorSets(gpu.device, &info, &set));
    last_pool = info.descriptorPool;
    return set;
}

static void write_again(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                        VkBuffer written)
{
    VkDescriptorBufferInfo info = {written, 0, 16};
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), NULL, set, binding, 0, 1, type,
                                  .pBufferInfo = &info};

    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
}

static VkBuffer write_buffer(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                             const char *name)
{
    VkBuffer made = buffer(name);

    write_again(set, binding, type, made);
    return made;
}

static struct gpu_work bind(struct layouts layouts, VkDescriptorSet set)
{
    struct gpu_work work = gpu_begin(&gpu);

    vkCmdBindDescriptorSets(work.commands, COMPUTE, layouts.pipeline, 0, 1, &set, 0, NULL);
    return work;
}

/* For `count` uniform buffers from binding 0 on, given as an array with a gap before each. */
struct spaced {
    uint64_t gap;
    VkDescriptorBufferInfo info;
};

static VkDescriptorUpdateTemplate make_template(struct layouts layouts,
                                                VkDescriptorUpdateTemplateType type, uint32_t count)
{
    VkDescriptorUpdateTemplateEntry entry = {
        0, 0, count, UNIFORM, offsetof(struct spaced, info), sizeof(struct spaced)};
    VkDescriptorUpdateTemplateCreateInfo info = {TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO),
                                                 NULL,
                                                 0,
                                                 1,
                                                 &entry,
                                                 type,
                                                 layouts.set,
                                                 COMPUTE,
                                                 layouts.pipeline};
    VkDescriptorUpdateTemplate made;

    CHECK_VK(vkCreateDescriptorUpdateTemplate(gpu.device, &info, NULL, &made));
    return made;
}

static void push_descriptors(void)
{
    const VkDescriptorSetLayoutBinding binding = {0, UNIFORM, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    struct layouts layouts = make_layouts((VkDescriptorSetLayoutCreateInfo){
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
        .bindingCount = 1,
        .pBindings = &binding});
    VkDescriptorBufferInfo info = {buffer("pushed"), 0, 16};
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 1,
                                  .descriptorType = UNIFORM, .pBufferInfo = &info};
    struct spaced data = {0, {buffer("pushed by template"), 0, 16}};
    struct gpu_work work = gpu_begin(&gpu);
    VkDescriptorUpdateTemplate template =
        make_template(layouts, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, 1);

    DEVICE_PROC(&gpu, vkCmdPushDescriptorSetKHR)
    (work.commands, COMPUTE, layouts.pipeline, 0, 1, &write);
    DEVICE_PROC(&gpu, vkCmdPushDescriptorSetWithTemplateKHR)
    (work.commands, template, layouts.pipeline, 0, &data);
    gpu_finish(&gpu, work);
}

static void descriptors(void)
{
    const VkShaderStageFlags stage = VK_SHADER_STAGE_COMPUTE_BIT;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {7, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, stage},
        {1, UNIFORM, 1, stage},
        {0, UNIFORM, 1, stage},
        {2, STORAGE, 1, stage},
        {3, STORAGE, 1, stage},
        {8, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1, stage},
    };
    struct layouts layouts = make_layouts((VkDescriptorSetLayoutCreateInfo){
        .bindingCount = COUNT_OF(bindings), .pBindings = bindings});
    VkDescriptorSet set = make_set(layouts, 0), unbound = make_set(layouts, 0);
    const struct spaced data[] = {{0, {buffer("by template"), 0, 16}},
                                  {0, {buffer("in the next binding"), 0, 16}}};
    VkDescriptorImageInfo image = {.imageView = view("sampled", COLOR, 1), .imageLayout = GENERAL};
    VkBufferViewCreateInfo texel_info = {
        TYPE(BUFFER_VIEW_CREATE_INFO), NULL, 0, buffer("texels"), COLOR, 0, 16};
    VkBufferView texels;
    const VkWriteDescriptorSet writes[] = {
        {TYPE(WRITE_DESCRIPTOR_SET), NULL, set, 7, 0, 1, bindings[0].descriptorType, &image},
        {TYPE(WRITE_DESCRIPTOR_SET), NULL, set, 8, 0, 1, bindings[5].descriptorType,
         .pTexelBufferView = &texels},
    };
    const VkCopyDescriptorSet copy = {TYPE(COPY_DESCRIPTOR_SET), NULL, unbound, 2, 0, set, 3, 0, 1};

    view("only in a barrier", COLOR, 1);
    CHECK_VK(vkCreateBufferView(gpu.device, &texel_info, NULL, &texels));
    vkUpdateDescriptorSetWithTemplate(
        gpu.device, set,
        make_template(layouts, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, 2), data);
    write_buffer(set, 2, STORAGE, "overwritten");
    write_buffer(set, 2, STORAGE, "storage");
    write_buffer(unbound, 2, STORAGE, "copied");
    write_buffer(unbound, 3, STORAGE, "in an unbound set");
    vkUpdateDescriptorSets(gpu.device, COUNT_OF(writes), writes, 1, &copy);
    gpu_finish(&gpu, bind(layouts, set));

    write_buffer(set, 2, STORAGE, "replacement");
    gpu_finish(&gpu, bind(layouts, set));
    write_buffer(set, 2, STORAGE, "written too late");
    push_descriptors();
}

/* Sets that are written just before their submit, as DXVK's are. Comments number the submits. */
static void fresh(void)
{
    const VkDescriptorSetLayoutBinding bindings[] = {{0, STORAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT},
                                                     {1, STORAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
    struct layouts layouts =
        make_layouts((VkDescriptorSetLayoutCreateInfo){.bindingCount = 2, .pBindings = bindings});
    VkDescriptorSet set = make_set(layouts, 0);

    write_buffer(set, 1, STORAGE, "never rewritten");
    write_buffer(set, 0, STORAGE, "once");
    gpu_finish(&gpu, bind(layouts, set)); /* 0 */

    VkBuffer same = buffer("written each time");
    for (int i = 0; i < 3; i++) { /* 1 to 3 */
        write_again(set, 0, STORAGE, same);
        gpu_finish(&gpu, bind(layouts, set));
    }

    write_buffer(set, 0, STORAGE, "bound twice, then kept");
    struct gpu_work work = bind(layouts, set);
    vkCmdBindDescriptorSets(work.commands, COMPUTE, layouts.pipeline, 0, 1, &set, 0, NULL);
    gpu_finish(&gpu, work);     /* 4 */
    for (int i = 0; i < 3; i++) /* 5 to 7 */
        gpu_finish(&gpu, bind(layouts, set));

    /* The set that was written last goes, and the next may get its handle. */
    write_buffer(set, 0, STORAGE, "in a destroyed set");
    vkDestroyDescriptorPool(gpu.device, last_pool, NULL);
    set = make_set(layouts, 0);
    write_buffer(set, 0, STORAGE, "in its successor");
    gpu_finish(&gpu, bind(layouts, set)); /* 8 */
    for (int i = 0; i < 3; i++)
        gpu_submit(&gpu);
}

static void after_bind(void)
{
    const VkDescriptorBindingFlags flags =
        VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT | VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
    const VkDescriptorSetLayoutBinding binding = {0, STORAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutBindingFlagsCreateInfo more = {
        TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO), NULL, 1, &flags};
    struct layouts layouts = make_layouts((VkDescriptorSetLayoutCreateInfo){
        0, &more, VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, 1, &binding});
    VkDescriptorSet set = make_set(layouts, VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT);
    struct gpu_work work = bind(layouts, set);

    CHECK_VK(vkEndCommandBuffer(work.commands));
    write_buffer(set, 0, STORAGE, "first");
    gpu_run(&gpu, work.commands);
    VkBuffer second = write_buffer(set, 0, STORAGE, "second");
    gpu_run(&gpu, work.commands);
    gpu_run(&gpu, work.commands);
    vkDestroyBuffer(gpu.device, second, NULL);
    buffer("successor"); /* It may get the handle that the set was given. */
    for (int i = 0; i < 3; i++)
        gpu_submit(&gpu);
    gpu_run(&gpu, work.commands);
}

/* One pass with a color attachment and a depth attachment, both thrown away unless `kept`. */
static void render_pass(const char *color, const char *depth, bool kept, bool imageless)
{
    /* The stencil operations of a format without stencil mean nothing, and 0 is LOAD and STORE. */
    const VkAttachmentDescription attachments[] = {
        {0, COLOR, 1, kept ? LOAD(LOAD) : LOAD(CLEAR), kept ? STORE(STORE) : STORE(DONT_CARE), 0, 0,
         GENERAL, GENERAL},
        {0, DEPTH, 1, LOAD(CLEAR), STORE(DONT_CARE), 0, 0, GENERAL, GENERAL},
    };
    const VkAttachmentReference references[] = {{0, GENERAL}, {1, GENERAL}};
    const VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                          .pColorAttachments = references,
                                          .pDepthStencilAttachment = references + 1};
    const VkRenderPassCreateInfo pass = {
        TYPE(RENDER_PASS_CREATE_INFO), NULL, 0, 2, attachments, 1, &subpass};
    const VkImageView views[] = {view(color, COLOR, 1), view(depth, DEPTH, 1)};
    VkFramebufferAttachmentImageInfo images[2];
    VkFramebufferAttachmentsCreateInfo described = {TYPE(FRAMEBUFFER_ATTACHMENTS_CREATE_INFO), NULL,
                                                    2, images};
    VkRenderPassAttachmentBeginInfo given = {TYPE(RENDER_PASS_ATTACHMENT_BEGIN_INFO), NULL, 2,
                                             views};
    VkFramebufferCreateInfo framebuffer = {TYPE(FRAMEBUFFER_CREATE_INFO),
                                           imageless ? &described : NULL,
                                           imageless ? VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT : 0,
                                           VK_NULL_HANDLE,
                                           2,
                                           imageless ? NULL : views,
                                           4,
                                           4,
                                           1};
    const VkClearValue clear[2] = {0};
    VkRenderPassBeginInfo begin = {TYPE(RENDER_PASS_BEGIN_INFO), imageless ? &given : NULL,
                                   .renderArea.extent = {4, 4}, .clearValueCount = 2,
                                   .pClearValues = clear};
    struct gpu_work work = gpu_begin(&gpu);

    for (int i = 0; i < 2; i++)
        images[i] = (VkFramebufferAttachmentImageInfo){TYPE(FRAMEBUFFER_ATTACHMENT_IMAGE_INFO),
                                                       NULL,
                                                       0,
                                                       usage_for(attachments[i].format),
                                                       4,
                                                       4,
                                                       1,
                                                       1,
                                                       &attachments[i].format};
    CHECK_VK(vkCreateRenderPass(gpu.device, &pass, NULL, &begin.renderPass));
    framebuffer.renderPass = begin.renderPass;
    CHECK_VK(vkCreateFramebuffer(gpu.device, &framebuffer, NULL, &begin.framebuffer));
    vkCmdBeginRenderPass(work.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(work.commands);
    gpu_finish(&gpu, work);
}

static void attachments(void)
{
    VkRenderingAttachmentInfo color = {TYPE(RENDERING_ATTACHMENT_INFO),
                                       NULL,
                                       view("multisampled", COLOR, 4),
                                       GENERAL,
                                       VK_RESOLVE_MODE_AVERAGE_BIT,
                                       view("resolved", COLOR, 1),
                                       GENERAL,
                                       LOAD(CLEAR),
                                       STORE(DONT_CARE)};
    VkRenderingInfo info = {TYPE(RENDERING_INFO), .renderArea.extent = {4, 4}, .layerCount = 1,
                            .colorAttachmentCount = 1, .pColorAttachments = &color};
    struct gpu_work work = gpu_begin(&gpu);

    vkCmdBeginRendering(work.commands, &info);
    vkCmdEndRendering(work.commands);
    gpu_finish(&gpu, work);
    render_pass("thrown away", "depth", false, false);
    render_pass("imageless and loaded", "imageless depth", true, true);
}

/* What came after the oldest headers, and descriptor buffers. */
static void newer(void)
{
    enum {
        BIND_DESCRIPTOR_SETS_INFO = 1000545003,
        COPY_IMAGE_TO_IMAGE_INFO = 1000270007,
        HOST_TRANSFER = 0x400000,
    };
    const VkDescriptorSetLayoutBinding binding = {0, STORAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    struct layouts layouts =
        make_layouts((VkDescriptorSetLayoutCreateInfo){.bindingCount = 1, .pBindings = &binding});
    VkDescriptorSet set = make_set(layouts, 0);
    const struct {
        struct compat_bind_descriptor_sets start;
        uint64_t no_offsets[2];
    } sets = {{(VkStructureType)BIND_DESCRIPTOR_SETS_INFO, NULL, binding.stageFlags,
               layouts.pipeline, 0, 1, &set}};
    struct gpu_work work = gpu_begin(&gpu);

    write_buffer(set, 0, STORAGE, "bound");
    ((compat_command)gpu_proc(&gpu, "vkCmdBindDescriptorSets2KHR"))(work.commands, &sets);
    gpu_finish(&gpu, work);

    VkImage images[2];
    VkImageCreateInfo info = gpu_image_info(4, 4);
    info.usage = HOST_TRANSFER;
    for (int i = 0; i < 2; i++) {
        CHECK_VK(vkCreateImage(gpu.device, &info, NULL, &images[i]));
        gpu_back_image(&gpu, images[i]);
        gpu_name(&gpu, VK_OBJECT_TYPE_IMAGE, HANDLE(images[i]), i ? "host target" : "host source");
    }
    const struct {
        struct compat_host_image_copy start;
        VkImageLayout layout;
        uint32_t region_count;
        const void *regions;
    } copy = {{(VkStructureType)COPY_IMAGE_TO_IMAGE_INFO, NULL, 0, images[0], GENERAL, images[1]},
              GENERAL};
    CHECK_VK(((compat_host_copy)gpu_proc(&gpu, "vkCopyImageToImageEXT"))(gpu.device, &copy.start));

    VkDescriptorImageInfo image = {.imageView = view("described", COLOR, 1),
                                   .imageLayout = GENERAL};
    VkDescriptorGetInfoEXT get = {TYPE(DESCRIPTOR_GET_INFO_EXT),
                                  .type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                  .data.pSampledImage = &image};
    uint64_t descriptor[64];
    DEVICE_PROC(&gpu, vkGetDescriptorEXT)(gpu.device, &get, sizeof descriptor, descriptor);
}

static VkDescriptorBufferInfo *guarded;

static void call_from_handler(int number)
{
    buffer("in the handler");
    CHECK(!mprotect(guarded, sizeof *guarded, PROT_READ));
}

/* The layer faults on the program's data with its lock held, and the handler calls Vulkan. */
static void interrupted(void)
{
    const VkDescriptorSetLayoutBinding binding = {0, STORAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSet set = make_set(
        make_layouts((VkDescriptorSetLayoutCreateInfo){.bindingCount = 1, .pBindings = &binding}),
        0);

    guarded =
        mmap(NULL, sizeof *guarded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(guarded != MAP_FAILED);
    *guarded = (VkDescriptorBufferInfo){buffer("before"), 0, 16};
    CHECK(!mprotect(guarded, sizeof *guarded, PROT_NONE));
    CHECK(!sigaction(SIGSEGV, &(struct sigaction){.sa_handler = call_from_handler}, NULL));
    vkUpdateDescriptorSets(gpu.device, 1,
                           &(VkWriteDescriptorSet){TYPE(WRITE_DESCRIPTOR_SET), NULL, set, 0, 0, 1,
                                                   STORAGE, .pBufferInfo = guarded},
                           0, NULL);
}

static void *fill_many(void *unused)
{
    for (int i = 0; i < 200; i++) {
        struct gpu_work work = gpu_begin(&gpu);

        fill(work.commands, "filled");
        buffer("left alone");
        gpu_finish(&gpu, work);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t ids[4];

    for (size_t i = 0; i < COUNT_OF(ids); i++)
        CHECK(!pthread_create(&ids[i], NULL, fill_many, NULL));
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        CHECK(!pthread_join(ids[i], NULL));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"commands", commands},
                  {"fills", fills},
                  {"descriptors", descriptors},
                  {"fresh", fresh},
                  {"attachments", attachments},
                  {"after-bind", after_bind},
                  {"newer", newer},
                  {"threads", threads},
                  {"interrupted", interrupted}};
    size_t scene = 0;

    CHECK(argc == 2);
    while (strcmp(scenes[scene].name, argv[1]) != 0)
        CHECK(++scene < COUNT_OF(scenes));

    const bool late = scenes[scene].run == after_bind;
    VkPhysicalDeviceVulkan13Features features13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                                   .dynamicRendering = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                   &features13,
                                                   .imagelessFramebuffer = VK_TRUE,
                                                   .bufferDeviceAddress = VK_TRUE,
                                                   .descriptorBindingStorageBufferUpdateAfterBind =
                                                       late,
                                                   .descriptorBindingPartiallyBound = late};
    gpu_open(&gpu,
             &(struct gpu_options){.api_version = VK_API_VERSION_1_3,
                                   .device_extensions =
                                       scenes[scene].run == newer
                                           ? NAMES("VK_KHR_maintenance6", "VK_EXT_host_image_copy",
                                                   "VK_EXT_descriptor_buffer")
                                           : NAMES("VK_KHR_push_descriptor"),
                                   .device_next = &features12});
    scenes[scene].run();
    gpu_close(&gpu);
    return 0;
}
