/* The patterns in which a resource could be smaller. */
#include "analysis/savings/rules.h"
#include "base/containers/array.h"

#define LARGE_TEXTURE (1 << 20)
#define SHADOW_MAP_SIDE 1024

/* ---- Buffers -------------------------------------------------------------------------------- */

/* Whether data passes through it, so that it need only hold that of a few frames. */
static bool is_refilled(const struct trace_object_use *seen)
{
    return seen->amounts.refilled ||
           (seen->how & TRACE_USE_HOST && !(seen->how & TRACE_USE_WRITTEN));
}

static bool is_buffer_in_use(const struct stay *stay, const struct need *need)
{
    return need->level == NEED_READ || need_is_readback(stay, need);
}

struct spare judge_oversized(const struct run *run, const struct stay *stay,
                             const struct need *need)
{
    const struct trace_object_use *seen = &stay->row->use->seen;
    const uint64_t usual = seen->amounts.usual, most = seen->amounts.most;
    if (!usual || !is_buffer_in_use(stay, need) || !is_refilled(seen) ||
        !stay_holds_at(stay, run->steady))
        return NO_SPARE;
    const uint64_t named = need_buffer_bytes(stay->row);
    if (usual > named / 4 || !need_is_its_own(stay))
        return NO_SPARE;
    struct spare spare = spare_beyond(stay, most && most < named ? most : named, usual);
    spare.kept_at_steady = usual;
    return spare;
}

struct spare judge_partly_used(const struct run *run, const struct stay *stay,
                               const struct need *need)
{
    const struct trace_use_extent *extent = &stay->row->use->seen.extent;
    if ((!extent->unnamed_parts && !extent->unwritten_parts) || !is_buffer_in_use(stay, need))
        return NO_SPARE;
    const uint64_t named = need_buffer_bytes(stay->row);
    if (named > stay->row->bytes / 2 || !need_is_its_own(stay) ||
        judge_oversized(run, stay, need).caveat || judge_mostly_untouched(run, stay, need).caveat)
        return NO_SPARE;
    return spare_beyond(stay, named, named);
}

/* Compaction commonly halves a structure. Only the driver could say by how much. */
struct spare judge_uncompacted(const struct run *run, const struct stay *stay,
                               const struct need *need)
{
    const struct lifetime *row = stay->row;
    const uint64_t bytes = row->use->seen.amounts.uncompacted;
    if (!bytes || bytes > row->bytes || !run_is_long(run, need->born, need->ended))
        return NO_SPARE;
    return spare_beyond(stay, row->bytes - bytes / 2, bytes);
}

/* ---- Parts of images ------------------------------------------------------------------------ */

/* It keeps this share of its bytes. Less than a sixteenth is not worth a change. */
static struct spare spare_share(const struct stay *stay, double share, uint64_t number)
{
    if (!(share >= 0 && share <= 15.0 / 16))
        return NO_SPARE;
    return spare_beyond(stay, (uint64_t)(share * (double)stay->row->bytes + 0.5), number);
}

static double share_at(const struct lifetime *image, unsigned bytes_per_texel)
{
    return image_texels(&image->as.image, UINT32_MAX) * bytes_per_texel / (double)image->bytes;
}

/* 24 bits of depth take four bytes with or without stencil. */
struct spare judge_stencil(const struct run *run, const struct stay *stay, const struct need *need)
{
    const struct lifetime *row = stay->row;
    if (!(row->use->seen.extent.traits & TRACE_TRAIT_STENCIL_UNUSED) || need->level != NEED_READ ||
        row->as.image.format == VK_FORMAT_D24_UNORM_S8_UINT)
        return NO_SPARE;
    return spare_share(
        stay, share_at(row, row->as.image.format == VK_FORMAT_D16_UNORM_S8_UINT ? 2 : 4), 0);
}

struct spare judge_layers(const struct run *run, const struct stay *stay, const struct need *need)
{
    const uint64_t unused = need->level == NEED_READ ? need_unused_layers(stay->row) : 0;
    if (!unused || judge_mostly_untouched(run, stay, need).caveat)
        return NO_SPARE;
    return spare_share(stay, 1 - (double)unused / stay->row->as.image.layers, unused);
}

struct spare judge_levels(const struct run *run, const struct stay *stay, const struct need *need)
{
    const struct trace_create_image *image = &stay->row->as.image;
    const uint32_t unused = stay->row->use->seen.extent.unnamed_levels;
    if (!unused || need->level != NEED_READ)
        return NO_SPARE;
    return spare_share(stay, image_texels(image, ~unused) / image_texels(image, UINT32_MAX),
                       __builtin_popcount(unused));
}

/* The number is 1 if passes store it. */
struct spare judge_transient(const struct run *run, const struct stay *stay,
                             const struct need *need)
{
    const struct lifetime *row = stay->row;
    const struct trace_object_use *seen = &row->use->seen;
    const bool leaves_passes = seen->how & TRACE_USE_BEYOND_PASS;
    if (!(seen->how & TRACE_USE_ATTACHMENT) || need->level != NEED_READ || row->lazy ||
        (leaves_passes && !(seen->extent.traits & TRACE_TRAIT_NEVER_LOADED)) ||
        lifetime_usage(row) & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT || !need_is_its_own(stay))
        return NO_SPARE;
    return spare_beyond(stay, 0, leaves_passes);
}

/* ---- Formats -------------------------------------------------------------------------------- */

/* How many times smaller each is as BC4, BC5, BC7 or BC6H. */
static const struct {
    VkFormat format;
    unsigned ratio;
} compressible[] = {
    {VK_FORMAT_R8_UNORM, 2},
    {VK_FORMAT_R8G8_UNORM, 2},
    {VK_FORMAT_R8G8B8A8_UNORM, 4},
    {VK_FORMAT_R8G8B8A8_SRGB, 4},
    {VK_FORMAT_B8G8R8A8_UNORM, 4},
    {VK_FORMAT_B8G8R8A8_SRGB, 4},
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, 4},
    {VK_FORMAT_A8B8G8R8_SRGB_PACK32, 4},
    {VK_FORMAT_R16G16B16A16_SFLOAT, 8},
};

struct spare judge_uncompressed(const struct run *run, const struct stay *stay,
                                const struct need *need)
{
    const struct lifetime *row = stay->row;
    const struct trace_create_image *image = &row->as.image;
    const uint64_t transfers = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (row->bytes < LARGE_TEXTURE || (image->usage & ~transfers) != VK_IMAGE_USAGE_SAMPLED_BIT ||
        image->tiling != VK_IMAGE_TILING_OPTIMAL || image->depth > 1)
        return NO_SPARE;
    for (size_t i = 0; i < LENGTH(compressible); i++) {
        if (image->format == (uint32_t)compressible[i].format)
            return spare_beyond(stay, row->bytes / compressible[i].ratio, compressible[i].ratio);
    }
    return NO_SPARE;
}

/* A square depth image that shaders sample is taken for a shadow map. */
struct spare judge_wide_depth(const struct run *run, const struct stay *stay,
                              const struct need *need)
{
    const struct trace_create_image *image = &stay->row->as.image;
    const uint64_t usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    if ((image->usage & usage) != usage || image->width != image->height ||
        image->width < SHADOW_MAP_SIDE || image->format == VK_FORMAT_D16_UNORM ||
        image->format == VK_FORMAT_D16_UNORM_S8_UINT)
        return NO_SPARE;
    return spare_share(stay, share_at(stay->row, 2), 0);
}
