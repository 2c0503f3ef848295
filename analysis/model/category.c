#include "analysis/model/category.h"

#include <vulkan/vulkan_core.h>

#include "base/containers/array.h"

const char *category_name(enum category category)
{
#define X(constant, name) name,
    static const char *const names[] = {CATEGORIES(X)};
#undef X
    return names[category];
}

static bool has_all(uint64_t flags, uint64_t wanted)
{
    return (flags & wanted) == wanted;
}

/* TRACE_USE_ bits, or 0 if use is not recorded or not known. */
static unsigned known_use(const struct lifetime *row)
{
    return lifetime_use_state(row) > USE_NOT_YET ? row->use->seen.how : 0;
}

#define ATTACHMENT_USAGE                                                                 \
    (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | \
     VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT)

static bool could_be_texture_or_target(uint64_t usage)
{
    return has_all(usage, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                              VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
}

int category_vagueness(const struct lifetime *row)
{
    const uint64_t usage = lifetime_is_image(row) ? lifetime_usage(row) : 0;
    if (could_be_texture_or_target(usage))
        return 1;
    return usage & VK_IMAGE_USAGE_SAMPLED_BIT && !(usage & ATTACHMENT_USAGE) ? -1 : 0;
}

/* An OpenGL driver lets every texture be drawn to, so its use tells what it is, or until it has one
 * its mips. A program that makes most of its textures without that flag means it where it sets
 * it. */
static enum category category_of_image(const struct lifetime *row, int64_t vagueness)
{
    const uint64_t usage = lifetime_usage(row);
    if (vagueness > 0 && could_be_texture_or_target(usage)) {
        const unsigned use = known_use(row);
        if (use ? !(use & TRACE_USE_ATTACHMENT) : row->as.image.mips > 1)
            return CATEGORY_TEXTURES;
    }
    if (usage & ATTACHMENT_USAGE)
        return CATEGORY_TARGETS;
    if (usage & VK_IMAGE_USAGE_STORAGE_BIT)
        return CATEGORY_STORAGE;
    if (usage & VK_IMAGE_USAGE_SAMPLED_BIT)
        return CATEGORY_TEXTURES;
    const uint64_t transfer = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    return usage && !(usage & ~transfer) ? CATEGORY_STAGING : CATEGORY_OTHER;
}

/* For a buffer whose flags allow everything. What is read without a descriptor is read as vertices
 * or indices, unless it is copied. */
static enum category category_by_use(const struct lifetime *row)
{
    const unsigned use = known_use(row);
    if (use & TRACE_USE_SAMPLED)
        return CATEGORY_UNIFORMS;
    return use & TRACE_USE_READ ? CATEGORY_GEOMETRY : CATEGORY_OTHER;
}

static enum category category_of_buffer(const struct lifetime *row)
{
    static const struct {
        uint64_t usage;
        enum category category;
    } rules[] = {
        {VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
             VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR,
         CATEGORY_RAY_TRACING},
        {VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT, CATEGORY_GEOMETRY},
        {VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, CATEGORY_UNIFORMS},
        {VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
             VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
         CATEGORY_STORAGE},
        {VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR,
         CATEGORY_RAY_TRACING},
    };
    const uint64_t usage = lifetime_usage(row);
    if (has_all(usage, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                           VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                           VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT))
        return category_by_use(row);
    for (size_t i = 0; i < LENGTH(rules); i++) {
        if (usage & rules[i].usage)
            return rules[i].category;
    }
    const uint64_t transfer = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    return usage && !(usage & ~transfer) ? CATEGORY_STAGING : CATEGORY_OTHER;
}

enum category category_of(const struct lifetime *row, const struct state *state)
{
    if (lifetime_kind(row) != TRACE_KIND_ALLOCATION)
        return category_of_object(row, state->vagueness);
    const struct layout *layout = state_layout(state, row->id);
    return category_of_rest(layout_is_imported(layout), layout->has_opaque_buffer);
}

enum category category_of_rest(bool is_imported, bool has_opaque_buffer)
{
    return is_imported ? CATEGORY_IMPORTED : has_opaque_buffer ? CATEGORY_OPAQUE : CATEGORY_SLACK;
}

enum category category_of_object(const struct lifetime *row, int64_t vagueness)
{
    switch (lifetime_kind(row)) {
    case TRACE_KIND_SWAPCHAIN_MEMORY:
        return CATEGORY_SWAPCHAIN;
    case TRACE_KIND_DRIVER_MEMORY:
        return CATEGORY_DRIVER;
    case TRACE_KIND_IMAGE:
        return category_of_image(row, vagueness);
    case TRACE_KIND_BUFFER:
        return category_of_buffer(row);
    case TRACE_KIND_ACCELERATION_STRUCTURE:
    case TRACE_KIND_ACCELERATION_STRUCTURE_NV:
    case TRACE_KIND_MICROMAP:
        return CATEGORY_RAY_TRACING;
    default:
        return CATEGORY_OTHER;
    }
}
