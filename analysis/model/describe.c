/* Words for an item's properties. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "analysis/model/state.h"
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
};

const struct flag_name item_flag_names[] = {
    {TRACE_FLAG_DEDICATED, "dedicated"},
    {TRACE_FLAG_IMPORTED, "imported"},
    {TRACE_FLAG_EXPORTED, "exported"},
    {TRACE_FLAG_MAPPED, "mapped"},
    {TRACE_FLAG_SPARSE, "sparse"},
    {TRACE_FLAG_DISJOINT, "disjoint"},
    {0},
};

#define USAGES_SHOWN 3

const char *item_format(const struct item *item)
{
    const struct trace_create_image *image = &item->as.create_image;
    if (!item_is_image(item) || (!image->format && !image->rmt_format))
        return NULL;
    const char *name =
        image->format ? rmt_vulkan_format_name(image->format) : rmt_format_name(image->rmt_format);
    return name ? name : "unknown";
}

const char *item_kind_name(const struct item *item)
{
    const char *name = item_kind(item) == TRACE_KIND_RMT_OTHER
                           ? rmt_resource_type_name(item->as.create_object.subtype)
                           : NULL;
    return name ? name : trace_kind_name(item_kind(item));
}

__attribute__((format(printf, 2, 3))) static void add(struct description *description,
                                                      const char *format, ...)
{
    char *text = description->text;
    size_t length = strlen(text);
    if (length && length + 2 < sizeof description->text) {
        text[length++] = ',';
        text[length++] = ' ';
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, sizeof description->text - length, format, arguments);
    va_end(arguments);
}

static void describe_image(struct description *description, const struct item *item)
{
    const struct trace_create_image *image = &item->as.create_image;
    const char *format = item_format(item);
    char depth[16] = "";
    if (image->depth > 1)
        snprintf(depth, sizeof depth, "x%u", image->depth);
    add(description, "%ux%u%s%s%s", image->width, image->height, depth, format ? " " : "",
        format ? format : "");
    if (image->layers > 1)
        add(description, "%u layers", image->layers);
    if (image->mips > 1)
        add(description, "%u mips", image->mips);
    if (image->samples > 1)
        add(description, "%u samples", image->samples);
}

static void describe_buffer(struct description *description, uint64_t usage)
{
    unsigned found = 0;
    for (size_t i = 0; i < LENGTH(buffer_usages); i++) {
        bool is_transfer = i + 1 == LENGTH(buffer_usages);
        if ((usage & buffer_usages[i].value) && !(is_transfer && found) && found++ < USAGES_SHOWN)
            add(description, "%s", buffer_usages[i].text);
    }
    if (found > USAGES_SHOWN)
        add(description, "+%u", found - USAGES_SHOWN);
}

struct description item_describe(const struct item *item)
{
    struct description description = {""};
    if (item_is_image(item))
        describe_image(&description, item);
    else if (item_kind(item) == TRACE_KIND_BUFFER)
        describe_buffer(&description, item->as.create_buffer.usage);
    for (const struct flag_name *flag = item_flag_names; flag->name; flag++) {
        if (item_has(item, flag->flag))
            add(&description, "%s", flag->name);
    }
    return description;
}
