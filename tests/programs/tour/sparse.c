/* Sparse resources. Blocks are 64 KiB on every driver that the tour visits. */
#include "tests/programs/tour/tour.h"

#define BLOCK (64 * KIB)

enum {
    TILE = 128 /* Texels along the side of a block of RGBA8. */
};

static void bind_sparse(struct gpu *gpu, VkBindSparseInfo info, const char *moment)
{
    info.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO;
    info.pNext = probe(NULL);
    CHECK_VK(vkQueueBindSparse(gpu->sparse_queue, 1, &info, VK_NULL_HANDLE));
    CHECK_VK(vkQueueWaitIdle(gpu->sparse_queue));
    snapshot(gpu, moment);
}

static void bind_buffer(struct gpu *gpu, VkBuffer buffer, VkSparseMemoryBind bind,
                        const char *moment)
{
    VkSparseBufferMemoryBindInfo list = {buffer, 1, &bind};

    bind_sparse(gpu, (VkBindSparseInfo){.bufferBindCount = 1, .pBufferBinds = &list}, moment);
}

static void sparse_buffer(struct gpu *gpu)
{
    VkBufferCreateInfo info = {
        .flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT | VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT,
        .size = 64 * BLOCK,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
    };
    VkMemoryRequirements needs;
    VkBuffer buffer = named_buffer(gpu, "sparse", info, &needs);
    VkDeviceMemory first = named_memory(gpu, "first", 16 * BLOCK, needs.memoryTypeBits, NULL);
    VkDeviceMemory second = named_memory(gpu, "second", 16 * BLOCK, needs.memoryTypeBits, NULL);

    bind_buffer(gpu, buffer, (VkSparseMemoryBind){0, 8 * BLOCK, first, BLOCK}, "bound");
    bind_buffer(gpu, buffer, (VkSparseMemoryBind){2 * BLOCK, 3 * BLOCK, second, 0}, "rebound");
    bind_buffer(gpu, buffer, (VkSparseMemoryBind){4 * BLOCK, 2 * BLOCK, VK_NULL_HANDLE}, "unbound");
    vkFreeMemory(gpu->device, second, NULL);
    snapshot(gpu, "freed");
    vkDestroyBuffer(gpu->device, buffer, NULL);
    vkFreeMemory(gpu->device, first, NULL);
}

static void bind_tiles(struct gpu *gpu, VkImage image, VkSparseImageMemoryBind bind,
                       const char *moment)
{
    VkSparseImageMemoryBindInfo list = {image, 1, &bind};

    bind.subresource.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT;
    bind_sparse(gpu, (VkBindSparseInfo){.imageBindCount = 1, .pImageBinds = &list}, moment);
}

static void sparse_images(struct gpu *gpu)
{
    VkImageCreateInfo info = gpu_image_info(4 * TILE, 4 * TILE);
    VkSparseImageMemoryRequirements tiling;
    VkMemoryRequirements needs;

    info.flags = VK_IMAGE_CREATE_SPARSE_BINDING_BIT;
    VkImage opaque = named_image(gpu, "opaque", info, &needs);
    info.flags |= VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT;
    VkImage tiled = named_image(gpu, "tiled", info, &needs);
    vkGetImageSparseMemoryRequirements(gpu->device, tiled, &(uint32_t){1}, &tiling);
    CHECK(tiling.formatProperties.imageGranularity.width == TILE);
    VkDeviceMemory memory = named_memory(gpu, "pool", 32 * BLOCK, needs.memoryTypeBits, NULL);

    VkSparseMemoryBind bind = {0, 4 * BLOCK, memory, 16 * BLOCK};
    VkSparseImageOpaqueMemoryBindInfo list = {opaque, 1, &bind};
    bind_sparse(gpu, (VkBindSparseInfo){.imageOpaqueBindCount = 1, .pImageOpaqueBinds = &list},
                "opaque");
    bind_tiles(gpu, tiled,
               (VkSparseImageMemoryBind){
                   .offset = {TILE, 0, 0}, .extent = {3 * TILE, 2 * TILE, 1}, .memory = memory},
               "six tiles");
    bind_tiles(gpu, tiled,
               (VkSparseImageMemoryBind){.offset = {2 * TILE, TILE, 0}, .extent = {TILE, TILE, 1}},
               "five tiles");
    vkDestroyImage(gpu->device, opaque, NULL);
    vkDestroyImage(gpu->device, tiled, NULL);
    snapshot(gpu, "destroyed");
    vkFreeMemory(gpu->device, memory, NULL);
}

const struct stop sparse_stops[] = {
    {"sparse-buffer", sparse_buffer, 1},
    {"sparse-images", sparse_images, 1},
    {0},
};
