#include "analysis/model/parts.h"

#include <string.h>
#include <vulkan/vulkan_core.h>

#include "analysis/model/category.h"

/* Types are sorted by their properties, as their numbers differ from driver to driver. Whether they
 * are device-local is a matter of heaps, which have their own limits. */
enum memory_sort {
    SORT_UNMAPPABLE,
    SORT_UNCACHED,
    SORT_CACHED,
    SORT_LAZY,
    SORT_COUNT,
};

static enum memory_sort sort_of(uint32_t properties)
{
    if (properties & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT)
        return SORT_LAZY;
    if (!(properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
        return SORT_UNMAPPABLE;
    return properties & VK_MEMORY_PROPERTY_HOST_CACHED_BIT ? SORT_CACHED : SORT_UNCACHED;
}

/* Slack and opaque bytes belong to no object, and have limits of their own. */
static bool exists(struct part part)
{
    if (part.type == PART_CATEGORY)
        return part.value != CATEGORY_SLACK && part.value != CATEGORY_OPAQUE;
    return part.type != PART_KIND || trace_kind_is_own(part.value);
}

bool part_next(struct part *part)
{
    static const unsigned counts[PART_TYPE_COUNT] = {[PART_CATEGORY] = CATEGORY_COUNT,
                                                     [PART_MEMORY] = SORT_COUNT,
                                                     [PART_KIND] = TRACE_KIND_COUNT};
    do {
        if (++part->value >= counts[part->type])
            *part = (struct part){part->type + 1};
    } while (part->type < PART_TYPE_COUNT && !exists(*part));
    return part->type < PART_TYPE_COUNT;
}

struct phrase part_name(struct part part)
{
    static const char *const sorts[] = {"unmappable", "uncached", "cached", "lazy"};
    if (part.type != PART_KIND)
        return phrase("%s",
                      part.type == PART_MEMORY ? sorts[part.value] : category_name(part.value));
    struct phrase name = plural(2, trace_kind_name(part.value));
    for (char *space = name.text; (space = strchr(space, ' '));)
        *space = '-';
    return name;
}

bool part_is_beside(struct part part)
{
    return part.type == PART_CATEGORY && part.value > CATEGORY_SLACK;
}

bool part_is_offered(struct part part, const struct trace_memory *memory)
{
    unsigned sorts = 0;
    for (uint32_t i = 0; i < memory->type_count; i++)
        sorts |= 1u << sort_of(memory->types[i].is.properties);
    return part.type == PART_MEMORY && sorts >> part.value & 1 && sorts != 1u << part.value;
}

bool part_includes(struct part part, const struct lifetime *row, int64_t vagueness)
{
    if (part.type == PART_KIND)
        return lifetime_kind(row) == part.value;
    if (part.type == PART_MEMORY)
        return row->role == ROLE_RESOURCE && row->memory && sort_of(row->properties) == part.value;
    if (row->in_import || part.value == CATEGORY_IMPORTED)
        return row->in_import && part.value == CATEGORY_IMPORTED;
    return (row->role == ROLE_RESOURCE || (row->role == ROLE_OTHER && lifetime_is_memory(row))) &&
           category_of_object(row, vagueness) == part.value;
}
