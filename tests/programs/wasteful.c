/* Wastes memory in several ways, and prints a checksum of what it rendered.
 *
 *     wasteful [PATTERN...]    follows the advice for these patterns, named as in the JSON report
 *     wasteful unnamed         names nothing
 */
#include <stdio.h>
#include <string.h>

#include "tests/programs/support/gpu.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define RGBA VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH VK_FORMAT_D32_SFLOAT
#define TARGET (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT)
#define TEXTURE \
    (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

enum {
    MENU_CLOSES = 10,
    LEVEL_STARTS = 100,
    OUTRO_STARTS = 108,
    LEVEL_ENDS = 116,
    CREDITS_START = 300,
    FRAMES = 400,
    SCREEN_BYTES = 131072,
    STRIDE = 64, /* From one thing on the screen to the next. */
    MESHES = 100,
    PROPS = 4,
    PIECE_BYTES = 4096, /* Of a mesh or prop. */
};

struct resource {
    VkBuffer buffer;
    VkImage image;
    VkImageView view;
    VkDeviceMemory memory;
};

static struct gpu gpu;
static char **fixes;
static struct resource screen;
static VkDeviceSize drawn; /* Bytes of the screen. */

static bool fixed(const char *pattern)
{
    char **fix = fixes;
    while (*fix && strcmp(*fix, pattern) != 0)
        fix++;
    return *fix;
}

static void give_name(VkObjectType type, uint64_t handle, const char *name)
{
    if (!fixed("unnamed"))
        gpu_name(&gpu, type, handle, name);
}

static struct resource make_buffer(const char *name, VkDeviceSize size)
{
    struct resource made = {gpu_buffer(&gpu, size, 0)};
    made.memory = gpu_back_buffer(&gpu, made.buffer);
    give_name(VK_OBJECT_TYPE_BUFFER, HANDLE(made.buffer), name);
    return made;
}

/* Vertex buffers, each in a block of its own or, if the size of that is 0, all in one. */
static void make_pieces(struct resource *pieces, size_t count, const char *name,
                        VkDeviceSize block_size)
{
    for (size_t i = 0; i < count; i++) {
        pieces[i].buffer = gpu_buffer(&gpu, PIECE_BYTES, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
        if (block_size || i == 0)
            pieces[i].memory = gpu_allocate(&gpu, block_size ? block_size : count * PIECE_BYTES, 0);
        CHECK_VK(vkBindBufferMemory(gpu.device, pieces[i].buffer, pieces[block_size ? i : 0].memory,
                                    block_size ? 0 : i * PIECE_BYTES));
        give_name(VK_OBJECT_TYPE_BUFFER, HANDLE(pieces[i].buffer), name);
    }
}

/* Uncompressed, 256 rows are 1 MiB. It gets memory of its own unless `shared` is given. */
static struct resource make_image(const char *name, VkFormat format, uint32_t rows,
                                  VkImageUsageFlags usage, const struct resource *shared)
{
    const VkImageAspectFlags aspect =
        format == DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageCreateInfo info = gpu_image_info(1024, rows);
    VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = format, .subresourceRange = {aspect, 0, 1, 0, 1}};
    struct resource made = {0};
    info.format = format;
    info.usage = usage;
    CHECK_VK(vkCreateImage(gpu.device, &info, NULL, &made.image));
    if (shared)
        CHECK_VK(vkBindImageMemory(gpu.device, made.image, shared->memory, 0));
    else
        made.memory = gpu_back_image(&gpu, made.image);
    give_name(VK_OBJECT_TYPE_IMAGE, HANDLE(made.image), name);
    view.image = made.image;
    CHECK_VK(vkCreateImageView(gpu.device, &view, NULL, &made.view));
    return made;
}

static void destroy(struct resource *resource)
{
    vkDestroyBuffer(gpu.device, resource->buffer, NULL);
    vkDestroyImageView(gpu.device, resource->view, NULL);
    vkDestroyImage(gpu.device, resource->image, NULL);
    vkFreeMemory(gpu.device, resource->memory, NULL);
    *resource = (struct resource){0};
}

static void *map(const struct resource *resource)
{
    void *bytes;
    CHECK_VK(vkMapMemory(gpu.device, resource->memory, 0, VK_WHOLE_SIZE, 0, &bytes));
    return bytes;
}

static void wait_for_all(VkCommandBuffer commands)
{
    const VkMemoryBarrier all = {TYPE(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all, 0, NULL, 0, NULL);
}

/* Adds its first four bytes to the screen. Of an image it copies a whole block, in case it has
 * them. */
static void show(VkCommandBuffer commands, const struct resource *resource)
{
    const VkBufferImageCopy block = {
        drawn, .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {4, 4, 1}};
    wait_for_all(commands);
    if (resource->image)
        vkCmdCopyImageToBuffer(commands, resource->image, GENERAL, screen.buffer, 1, &block);
    else
        vkCmdCopyBuffer(commands, resource->buffer, screen.buffer, 1, &(VkBufferCopy){0, drawn, 4});
    drawn += STRIDE;
}

static void fill_and_show(VkCommandBuffer commands, const struct resource *buffer, uint32_t value)
{
    vkCmdFillBuffer(commands, buffer->buffer, 0, 4, value);
    show(commands, buffer);
}

static void render(VkCommandBuffer commands, const struct resource *target, uint32_t frame)
{
    const VkRenderingAttachmentInfo color = {TYPE(RENDERING_ATTACHMENT_INFO),
                                             NULL,
                                             target->view,
                                             GENERAL,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .clearValue.color.float32 = {(float)frame / FRAMES}};
    const VkRenderingInfo info = {TYPE(RENDERING_INFO), .renderArea.extent = {4, 4},
                                  .layerCount = 1, .colorAttachmentCount = 1,
                                  .pColorAttachments = &color};
    gpu_make_general(commands, target->image, VK_IMAGE_ASPECT_COLOR_BIT);
    vkCmdBeginRendering(commands, &info);
    vkCmdEndRendering(commands);
    show(commands, target);
}

static void test_depth(VkCommandBuffer commands, const struct resource *depth)
{
    const VkRenderingAttachmentInfo attachment = {TYPE(RENDERING_ATTACHMENT_INFO),
                                                  NULL,
                                                  depth->view,
                                                  GENERAL,
                                                  .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                  .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE};
    const VkRenderingInfo info = {TYPE(RENDERING_INFO), .renderArea.extent = {4, 4},
                                  .layerCount = 1, .pDepthAttachment = &attachment};
    gpu_make_general(commands, depth->image, VK_IMAGE_ASPECT_DEPTH_BIT);
    vkCmdBeginRendering(commands, &info);
    vkCmdEndRendering(commands);
}

static void upload(const struct resource *staging, const struct resource *texture)
{
    const VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {1024, 2048, 1}};
    struct gpu_work work = gpu_begin(&gpu);
    memset(map(staging), 0x5a, 8 * MIB);
    vkUnmapMemory(gpu.device, staging->memory);
    gpu_make_general(work.commands, texture->image, VK_IMAGE_ASPECT_COLOR_BIT);
    vkCmdCopyBufferToImage(work.commands, staging->buffer, texture->image, GENERAL, 1, &all);
    gpu_finish(&gpu, work);
}

static struct resource shadow, trace, staging, texture, menu, credits, level, intro, outro, spare;
static struct resource depth, pieces[MESHES + PROPS];

static void load(void)
{
    screen = make_buffer("screen", SCREEN_BYTES);
    if (!fixed("never_used"))
        shadow = make_image("shadow map", RGBA, 1024, TARGET, NULL);
    if (!fixed("never_read"))
        trace = make_buffer("debug trace", 2 * MIB);
    if (!fixed("created_before_first_use"))
        credits = make_buffer("credits", 3 * MIB);
    if (!fixed("empty_blocks"))
        spare.memory = gpu_allocate(&gpu, 6 * MIB, 0);
    menu = make_buffer("menu", MIB);
    make_pieces(pieces, MESHES, "mesh", fixed("tiny_allocations") ? 0 : PIECE_BYTES);
    make_pieces(pieces + MESHES, PROPS, "prop", fixed("pinned_blocks") ? 0 : 4 * MIB);
    depth =
        make_image("depth", DEPTH, 256,
                   VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
                       (fixed("could_be_transient") ? VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT : 0),
                   NULL);
    texture =
        make_image("texture", fixed("uncompressed_textures") ? VK_FORMAT_BC7_UNORM_BLOCK : RGBA,
                   2048, TEXTURE, NULL);
    staging = make_buffer("staging", 8 * MIB);
    upload(&staging, &texture);
    if (fixed("kept_after_last_use"))
        destroy(&staging);
}

static void change_scene(uint32_t frame)
{
    if (frame == MENU_CLOSES && fixed("idle_at_peak")) {
        destroy(&menu);
    } else if (frame == LEVEL_STARTS) {
        level = make_buffer("level", 16 * MIB);
        intro = make_image("intro", RGBA, 1280, TARGET, NULL);
        outro = make_image("outro", RGBA, 1280, TARGET, fixed("could_share") ? &intro : NULL);
    } else if (frame == LEVEL_ENDS) {
        destroy(&level);
        destroy(&outro);
        destroy(&intro);
    } else if (frame == CREDITS_START) {
        credits = credits.buffer ? credits : make_buffer("credits", 3 * MIB);
        menu = menu.buffer ? menu : make_buffer("menu", MIB);
    }
}

static void draw(uint32_t frame)
{
    struct gpu_work work = gpu_begin(&gpu);
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        vkCmdBindVertexBuffers(work.commands, 0, 1, &pieces[i].buffer, &(VkDeviceSize){0});
    test_depth(work.commands, &depth);
    show(work.commands, &texture);
    if (trace.buffer)
        vkCmdFillBuffer(work.commands, trace.buffer, 0, 4, frame);
    if (frame < MENU_CLOSES || frame >= CREDITS_START)
        fill_and_show(work.commands, &menu, frame);
    if (frame >= CREDITS_START)
        fill_and_show(work.commands, &credits, 2 * frame);
    if (level.buffer) {
        fill_and_show(work.commands, &level, 3 * frame);
        render(work.commands, frame < OUTRO_STARTS ? &intro : &outro, frame);
    }
    gpu_finish(&gpu, work);
}

int main(int argc, char **argv)
{
    const VkPhysicalDeviceVulkan13Features features = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                                       .dynamicRendering = VK_TRUE};
    fixes = argv + 1;
    gpu_open(&gpu, &(struct gpu_options){VK_API_VERSION_1_3, .device_next = &features});
    load();
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        change_scene(frame);
        draw(frame);
    }

    const uint32_t *pixels = map(&screen);
    uint32_t checksum = 0;
    for (VkDeviceSize i = 0; i < drawn; i += STRIDE)
        checksum = checksum * 31 + pixels[i / sizeof *pixels];
    printf("%08x\n", checksum);

    struct resource *const all[] = {&screen, &shadow,  &trace, &staging, &texture,
                                    &menu,   &credits, &spare, &depth};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        destroy(all[i]);
    for (size_t i = COUNT_OF(pieces); i--;)
        destroy(&pieces[i]);
    gpu_close(&gpu);
    return 0;
}
