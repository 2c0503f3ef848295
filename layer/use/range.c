#include "layer/use/range.h"

#include "base/containers/arithmetic.h"

#define LEVEL_BITS 16

/* The bits from `start` up to, but not, `end`. */
static uint64_t bits(uint64_t start, uint64_t end)
{
    if (start >= end || start >= 64)
        return 0;
    return (end >= 64 ? UINT64_MAX : (UINT64_C(1) << end) - 1) >> start << start;
}

struct range range_of_subresources(const VkImageSubresourceRange *given)
{
    return (struct range){
        given->baseArrayLayer, saturated((uint64_t)given->baseArrayLayer + given->layerCount),
        (uint16_t)bits(given->baseMipLevel, (uint64_t)given->baseMipLevel + given->levelCount)};
}

struct range range_of_layers(const VkImageSubresourceLayers *given)
{
    return range_of_subresources(&(VkImageSubresourceRange){
        given->aspectMask, given->mipLevel, 1, given->baseArrayLayer, given->layerCount});
}

struct range range_moved(struct range range, struct range offsets)
{
    return (struct range){saturated((uint64_t)range.start + offsets.start),
                          saturated((uint64_t)range.end + offsets.end), range.levels};
}

struct range range_join(struct range a, struct range b)
{
    if (!a.levels || !b.levels)
        return a.levels ? a : b;
    return (struct range){smaller(a.start, b.start), larger(a.end, b.end), a.levels | b.levels};
}

/* Each row stands for the formats after the row before it, and gives the largest of their blocks.
 * The formats of extensions count as the largest of all. */
static const struct block {
    VkFormat last;
    uint8_t bytes, side;
} blocks[] = {
    {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2, 1},
    {VK_FORMAT_R8_SRGB, 1, 1},
    {VK_FORMAT_R8G8_SRGB, 2, 1},
    {VK_FORMAT_B8G8R8_SRGB, 3, 1},
    {VK_FORMAT_A2B10G10R10_SINT_PACK32, 4, 1},
    {VK_FORMAT_R16_SFLOAT, 2, 1},
    {VK_FORMAT_R16G16_SFLOAT, 4, 1},
    {VK_FORMAT_R16G16B16A16_SFLOAT, 8, 1},
    {VK_FORMAT_R32_SFLOAT, 4, 1},
    {VK_FORMAT_R32G32_SFLOAT, 8, 1},
    {VK_FORMAT_R32G32B32A32_SFLOAT, 16, 1},
    {VK_FORMAT_R64G64B64A64_SFLOAT, 32, 1},
    {VK_FORMAT_D32_SFLOAT_S8_UINT, 4, 1},
    {VK_FORMAT_BC1_RGBA_SRGB_BLOCK, 8, 4},
    {VK_FORMAT_BC3_SRGB_BLOCK, 16, 4},
    {VK_FORMAT_BC4_SNORM_BLOCK, 8, 4},
    {VK_FORMAT_ASTC_12x12_SRGB_BLOCK, 16, 4},
    {VK_FORMAT_MAX_ENUM, 32, 1},
};

VkDeviceSize bytes_of_image_copy(VkFormat format, uint32_t row_length, uint32_t image_height,
                                 VkExtent3D extent, uint32_t layers)
{
    const struct block *block = blocks;
    while (format > block->last)
        block++;
    if (layers == VK_REMAINING_ARRAY_LAYERS)
        return VK_WHOLE_SIZE;
    const uint64_t width = row_length ? row_length : extent.width;
    const uint64_t height = image_height ? image_height : extent.height;
    return (width + block->side - 1) / block->side * ((height + block->side - 1) / block->side) *
           extent.depth * layers * block->bytes;
}

uint64_t extent_parts(const struct extent *extent, struct range range)
{
    const uint32_t end = smaller(range.end, extent->length);
    if (range.start >= end)
        return 0;
    const uint32_t part = (uint32_t)trace_use_part_length(extent->length);
    return bits(range.start / part, (end - 1) / part + 1);
}

/* The parts that lie wholly in a range. */
static uint64_t parts_within(const struct extent *extent, struct range range)
{
    const uint64_t part = trace_use_part_length(extent->length);
    return bits((range.start + part - 1) / part,
                range.end < extent->length ? range.end / part : TRACE_USE_PARTS);
}

struct extent extent_of_buffer(VkDeviceSize size, bool is_large)
{
    struct extent extent = {0};
    if (trace_use_units(size) < UINT32_MAX)
        extent.length = (uint32_t)trace_use_units(size);
    extent.unfilled_parts = extent_parts(&extent, RANGE_ALL);
    if (is_large)
        extent.unnamed_parts = extent.unwritten_parts = extent.unfilled_parts;
    else
        extent.named_end = extent.length;
    return extent;
}

/* The views of a 3D image may name its slices as layers, so a single layer is not divided. */
struct extent extent_of_image(uint32_t layers, uint32_t levels)
{
    struct extent extent = {.length = layers > 1 ? layers : 0};
    extent.unnamed_parts = extent_parts(&extent, RANGE_ALL);
    if (levels > 1 && levels <= LEVEL_BITS)
        extent.unnamed_levels = (uint16_t)bits(0, levels);
    return extent;
}

/* Up to four significant bits, so that a buffer which fills slowly changes seldom. */
static uint32_t rounded_up(uint32_t value, uint32_t most)
{
    const int shift = value < 16 ? 0 : 28 - __builtin_clz(value);
    const uint64_t rounded = (((uint64_t)(value - 1) >> shift) + 1) << shift;
    return rounded < most ? (uint32_t)rounded : most;
}

void extent_fill(struct extent *extent, struct range range)
{
    if (extent->unfilled_parts)
        extent->unfilled_parts &= ~parts_within(extent, range);
}

bool extent_name(struct extent *extent, struct range range, bool is_buffer, bool writes)
{
    const uint64_t parts = extent_parts(extent, range);
    const bool changes = extent->unnamed_parts & parts || extent->unnamed_levels & range.levels ||
                         (writes && extent->unwritten_parts & parts);
    const bool grows =
        is_buffer && range.end > extent->named_end && extent->named_end < extent->length;
    extent->unnamed_parts &= ~parts;
    extent->unwritten_parts &= writes ? ~parts : UINT64_MAX;
    extent->unnamed_levels &= ~range.levels;
    if (grows)
        extent->named_end = rounded_up(range.end, extent->length);
    return changes || grows;
}
