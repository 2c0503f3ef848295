#include "analysis/model/describe.h"

#include <inttypes.h>
#include <vulkan/vulkan_core.h>

#include "base/program/memory.h"
#include "rmt/rmt.h"

struct word {
    uint64_t value;
    const char *text;
};

/* Transfers come last and are named only when nothing else is, as almost every buffer has them. */
static const struct word buffer_usages[] = {
    {VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, "vertex"},
    {VK_BUFFER_USAGE_INDEX_BUFFER_BIT, "index"},
    {VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, "uniform"},
    {VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, "storage"},
    {VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT, "texel"},
    {VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, "indirect"},
    {VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, "acceleration structure"},
    {VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, "binding table"},
    {VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, "transfer"},
    {0},
};

static const struct word image_usages[] = {
    {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, "color"},
    {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, "depth"},
    {VK_IMAGE_USAGE_SAMPLED_BIT, "sampled"},
    {VK_IMAGE_USAGE_STORAGE_BIT, "storage"},
    {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, "input"},
    {VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT, "transient"},
    {VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT, "transfer"},
    {0},
};

const struct flag_name shown_flags[] = {
    {TRACE_FLAG_DEDICATED, "dedicated"},
    {TRACE_FLAG_IMPORTED, "imported"},
    {TRACE_FLAG_EXPORTED, "exported"},
    {TRACE_FLAG_MAPPED, "mapped"},
    {TRACE_FLAG_SPARSE, "sparse"},
    {TRACE_FLAG_DISJOINT, "disjoint"},
    {0},
};

#define USAGES_SHOWN 3

const char *lifetime_format(const struct lifetime *row)
{
    const struct trace_create_image *image = &row->as.image;
    if (!lifetime_is_image(row) || (!image->format && !image->rmt_format))
        return NULL;
    const char *name =
        image->format ? rmt_vulkan_format_name(image->format) : rmt_format_name(image->rmt_format);
    return name ? name : "unknown";
}

const char *lifetime_kind_name(const struct lifetime *row)
{
    const char *name = lifetime_kind(row) == TRACE_KIND_RMT_OTHER
                           ? rmt_resource_type_name(row->as.object.subtype)
                           : NULL;
    return name ? name : trace_kind_name(lifetime_kind(row));
}

const char *lifetime_label(const struct lifetime *row)
{
    return lifetime_name(row) ? row->name : symbol_stack_label(row->stack);
}

static void describe_image(struct phrase *description, const struct lifetime *row)
{
    const struct trace_create_image *image = &row->as.image;
    const char *format = lifetime_format(row);
    const struct phrase depth =
        image->depth > 1 ? phrase("x%u", image->depth) : (struct phrase){""};
    phrase_append(description, phrase("%ux%u%s%s%s", image->width, image->height, depth.text,
                                      format ? " " : "", format ? format : "")
                                   .text);
    if (image->layers > 1)
        phrase_append(description, phrase("%u layers", image->layers).text);
    if (image->mips > 1)
        phrase_append(description, phrase("%u mips", image->mips).text);
    if (image->samples > 1)
        phrase_append(description, phrase("%u samples", image->samples).text);
}

static void describe_usage(struct phrase *description, uint64_t usage, const struct word *words)
{
    unsigned found = 0;
    for (; words->text; words++) {
        const bool is_transfer = !words[1].text;
        if ((usage & words->value) && !(is_transfer && found) && found++ < USAGES_SHOWN)
            phrase_append(description, words->text);
    }
    if (found > USAGES_SHOWN)
        phrase_append(description, phrase("+%u", found - USAGES_SHOWN).text);
}

const char *use_state_name(enum use_state state)
{
    return (const char *[]){"", "unknown", "not_yet", "idle", "active"}[state];
}

struct phrase lifetime_describe_use(const struct lifetime *row, bool by_submits)
{
    const enum use_state state = lifetime_use_state(row);
    if (state != USE_IDLE)
        return phrase("%s", (const char *[]){"", "unknown", "not yet", "", "in use"}[state]);
    return by_submits ? phrase("submit %" PRIu64, row->use->seen.last_submit)
                      : phrase("frame %" PRIu64, row->use->seen.last.frame);
}

const char *heap_word(enum trace_heap heap)
{
    static const char *const words[TRACE_HEAP_COUNT] = {[TRACE_HEAP_LOCAL] = "CPU-visible VRAM",
                                                        [TRACE_HEAP_INVISIBLE] = "VRAM",
                                                        [TRACE_HEAP_SYSTEM] = "system memory",
                                                        [TRACE_HEAP_NONE] = "no heap"};
    return words[heap];
}

struct phrase lifetime_describe_shape(const struct lifetime *row)
{
    struct phrase description = {""};
    describe_image(&description, row);
    return description;
}

struct phrase lifetime_describe(const struct lifetime *row)
{
    struct phrase description = {""};
    if (lifetime_is_image(row))
        describe_image(&description, row);
    else if (lifetime_kind(row) == TRACE_KIND_BUFFER)
        describe_usage(&description, row->as.buffer.usage, buffer_usages);
    else if (lifetime_kind(row) == TRACE_KIND_SWAPCHAIN)
        description = phrase("%ux%u, %u images", row->as.object.width, row->as.object.height,
                             row->as.object.count);
    if (lifetime_is_image(row))
        describe_usage(&description, lifetime_usage(row), image_usages);
    if (row->opaque)
        phrase_append(&description, "opaque");
    if (row->lazy)
        phrase_append(&description, "lazy");
    for (const struct flag_name *flag = shown_flags; flag->name; flag++) {
        if (lifetime_has(row, flag->flag))
            phrase_append(&description, flag->name);
    }
    return description;
}
