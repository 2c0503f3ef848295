/* Uses memory as a small game does, and draws nothing: render targets that alias, textures and
 * meshes packed into blocks, three levels, streaming, and a leak of one decal every few frames.
 *
 *     adventure [FRAMES-PER-LEVEL [MILLISECONDS-PER-FRAME]]
 *
 * Needs headless swapchains, and about 1 GiB on the GPU. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/programs/support/gpu.h"

#define BLOCK_SIZE (128 * MIB)
#define MAX_BLOCKS 16
#define MAX_ASSETS 512
#define STREAMED_TILES 24

/* Keeps a function in creation stacks under its own name. */
#define IN_STACKS __attribute__((noinline))

struct asset {
    VkImage image;
    VkBuffer buffer;
};

/* Blocks that are filled from the start, and freed together. */
struct arena {
    const char *name;
    VkDeviceMemory blocks[MAX_BLOCKS];
    struct asset assets[MAX_ASSETS];
    unsigned block_count, asset_count;
    VkDeviceSize used; /* Of the last block. */
};

struct level {
    const char *name;
    unsigned materials, meshes;
};

static struct gpu gpu;
static unsigned frame_milliseconds;

static void pause_for(double frames)
{
    const long nanoseconds = (long)(frames * frame_milliseconds * 1e6);
    if (nanoseconds)
        nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}

static unsigned pick(unsigned choices)
{
    static uint32_t state = 7;
    state = state * 1664525 + 1013904223;
    return (state >> 16) % choices;
}

static const char *text(const char *format, const char *word, unsigned number)
{
    static char buffer[128];
    snprintf(buffer, sizeof buffer, "%s%s%02u", word, format, number);
    return buffer;
}

static IN_STACKS VkDeviceMemory allocate(const char *name, VkDeviceSize size,
                                         VkMemoryPropertyFlags properties)
{
    const uint32_t type = gpu_memory_type(&gpu, UINT32_MAX, properties, 0);
    VkDeviceMemory memory = gpu_allocate(&gpu, size, type);
    gpu_name(&gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, HANDLE(memory), name);
    return memory;
}

/* Returns the offset in the arena's last block. */
static IN_STACKS VkDeviceSize arena_take(struct arena *arena, VkMemoryRequirements needs)
{
    VkDeviceSize offset = (arena->used + needs.alignment - 1) / needs.alignment * needs.alignment;
    if (!arena->block_count || offset + needs.size > BLOCK_SIZE) {
        CHECK(arena->block_count < MAX_BLOCKS);
        arena->blocks[arena->block_count] =
            allocate(text(" block ", arena->name, arena->block_count), BLOCK_SIZE,
                     VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
        arena->block_count++;
        offset = 0;
    }
    CHECK(arena->asset_count < MAX_ASSETS);
    arena->used = offset + needs.size;
    return offset;
}

static void destroy_asset(struct asset *asset)
{
    vkDestroyImage(gpu.device, asset->image, NULL);
    vkDestroyBuffer(gpu.device, asset->buffer, NULL);
    *asset = (struct asset){0};
}

static void arena_free(struct arena *arena)
{
    while (arena->asset_count)
        destroy_asset(&arena->assets[--arena->asset_count]);
    while (arena->block_count) {
        vkFreeMemory(gpu.device, arena->blocks[--arena->block_count], NULL);
        pause_for(1);
    }
}

static IN_STACKS VkImage create_image(const char *name, VkExtent2D size, VkFormat format,
                                      VkImageUsageFlags usage)
{
    VkImageCreateInfo info = gpu_image_info(size.width, size.height);
    info.format = format;
    info.usage |= usage;
    while (!usage && size.width >> info.mipLevels)
        info.mipLevels++;
    VkImage image;
    CHECK_VK(vkCreateImage(gpu.device, &info, NULL, &image));
    gpu_name(&gpu, VK_OBJECT_TYPE_IMAGE, HANDLE(image), name);
    return image;
}

static IN_STACKS VkBuffer create_buffer(const char *name, VkDeviceSize size,
                                        VkBufferUsageFlags usage)
{
    VkBuffer buffer = gpu_buffer(&gpu, size, usage);
    gpu_name(&gpu, VK_OBJECT_TYPE_BUFFER, HANDLE(buffer), name);
    return buffer;
}

static void place_image(struct arena *arena, VkImage image)
{
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, image, &needs);
    const VkDeviceSize offset = arena_take(arena, needs);
    CHECK_VK(vkBindImageMemory(gpu.device, image, arena->blocks[arena->block_count - 1], offset));
    arena->assets[arena->asset_count++].image = image;
}

static IN_STACKS void load_material(struct arena *arena, unsigned number)
{
    static const char *const surfaces[] = {"rock", "brick", "timber", "metal", "moss", "sand"};
    const char *surface = surfaces[pick(COUNT_OF(surfaces))];
    const uint32_t side = 512u << pick(3);
    place_image(arena, create_image(text("_albedo_", surface, number), (VkExtent2D){side, side},
                                    VK_FORMAT_R8G8B8A8_SRGB, 0));
    place_image(arena, create_image(text("_normal_", surface, number), (VkExtent2D){side, side},
                                    VK_FORMAT_BC5_UNORM_BLOCK, 0));
}

static IN_STACKS void load_mesh(struct arena *arena, unsigned number)
{
    static const char *const models[] = {"tree", "wall", "crate", "guard"};
    VkBuffer buffer = create_buffer(
        text("_mesh_", models[pick(COUNT_OF(models))], number), (1 + pick(64)) * 90 * KIB,
        VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu.device, buffer, &needs);
    const VkDeviceSize offset = arena_take(arena, needs);
    CHECK_VK(vkBindBufferMemory(gpu.device, buffer, arena->blocks[arena->block_count - 1], offset));
    arena->assets[arena->asset_count++].buffer = buffer;
}

static IN_STACKS void load_level(struct arena *arena, const struct level *level)
{
    VkBuffer staging = create_buffer("staging", 96 * MIB, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    VkDeviceMemory upload = allocate("upload", 96 * MIB, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
    CHECK_VK(vkBindBufferMemory(gpu.device, staging, upload, 0));
    arena->name = level->name;
    for (unsigned i = 0; i < level->meshes; i++) {
        load_mesh(arena, i);
        if (i < level->materials)
            load_material(arena, i);
        pause_for(0.8);
    }
    /* What only loading needed leaves holes. */
    for (unsigned i = 0; i < arena->asset_count; i += 3 + pick(9))
        destroy_asset(&arena->assets[i]);
    vkDestroyBuffer(gpu.device, staging, NULL);
    vkFreeMemory(gpu.device, upload, NULL);
}

static IN_STACKS void create_render_targets(struct arena *arena)
{
    static const struct {
        const char *name;
        VkExtent2D size;
        VkFormat format;
    } targets[] = {
        {"shadow atlas", {4096, 4096}, VK_FORMAT_D32_SFLOAT},
        {"scene depth", {2560, 1440}, VK_FORMAT_D32_SFLOAT},
        {"gbuffer albedo", {2560, 1440}, VK_FORMAT_R8G8B8A8_SRGB},
        {"gbuffer normals", {2560, 1440}, VK_FORMAT_A2B10G10R10_UNORM_PACK32},
        {"scene colour", {2560, 1440}, VK_FORMAT_R16G16B16A16_SFLOAT},
        {"ambient occlusion", {2560, 1440}, VK_FORMAT_R16G16_SFLOAT},
        {"bloom", {1280, 720}, VK_FORMAT_R16G16B16A16_SFLOAT},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (i + 1 == COUNT_OF(targets))
            arena->used = 0; /* It is never needed together with what it lies over. */
        place_image(arena, create_image(targets[i].name, targets[i].size, targets[i].format,
                                        targets[i].format == VK_FORMAT_D32_SFLOAT
                                            ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                            : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
    }
}

struct tile {
    VkImage image;
    VkDeviceMemory memory;
};

static void drop_tile(struct tile *tile)
{
    vkDestroyImage(gpu.device, tile->image, NULL);
    vkFreeMemory(gpu.device, tile->memory, NULL);
    *tile = (struct tile){0};
}

static IN_STACKS void stream_terrain(struct tile *tiles)
{
    const unsigned slot = pick(STREAMED_TILES);
    drop_tile(&tiles[slot]);
    if (pick(3)) {
        tiles[slot].image = create_image(text("_tile_", "terrain", slot), (VkExtent2D){1024, 1024},
                                         VK_FORMAT_R8G8B8A8_SRGB, 0);
        tiles[slot].memory = gpu_back_image(&gpu, tiles[slot].image);
    }
}

/* The leak. */
static IN_STACKS void spawn_decal(void)
{
    static unsigned count;
    gpu_back_image(&gpu, create_image(text("_", "decal", count), (VkExtent2D){256, 256},
                                      VK_FORMAT_R8G8B8A8_SRGB, 0));
    count++;
}

static IN_STACKS void play_level(unsigned frames, VkDeviceMemory constants)
{
    struct tile tiles[STREAMED_TILES] = {0};
    for (unsigned frame = 0; frame < frames; frame++) {
        VkBuffer uniforms = create_buffer("uniforms", 4 * MIB, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
        CHECK_VK(vkBindBufferMemory(gpu.device, uniforms, constants, frame % 3 * 4 * MIB));
        if (frame % 2 == 0)
            stream_terrain(tiles);
        if (frame % 3 == 0)
            spawn_decal();
        gpu_submit(&gpu);
        gpu_present(&gpu);
        pause_for(1);
        vkDestroyBuffer(gpu.device, uniforms, NULL);
    }
    for (unsigned i = 0; i < STREAMED_TILES; i++)
        drop_tile(&tiles[i]);
}

int main(int argc, char **argv)
{
    static const struct level levels[] = {
        {"harbour", 14, 36}, {"forest", 40, 60}, {"keep", 24, 44}};
    static struct arena renderer = {"renderer"}, world;
    const unsigned frames = argc > 1 ? strtoul(argv[1], NULL, 10) : 30;
    frame_milliseconds = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;

    gpu_open(&gpu, NULL);
    create_render_targets(&renderer);
    VkDeviceMemory constants =
        allocate("frame constants", 48 * MIB,
                 VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        char label[64];
        load_level(&world, &levels[i]);
        snprintf(label, sizeof label, "vkrmv:snapshot %s", levels[i].name);
        gpu_label(&gpu, label);
        play_level(frames, constants);
        arena_free(&world);
    }
    vkFreeMemory(gpu.device, constants, NULL);
    arena_free(&renderer);
    gpu_close(&gpu);
    return 0;
}
