/* The part of a buffer or image that a command names, and the parts that any has named so far. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#include "trace/event/use.h"

/* It may reach past the end of its resource. A zeroed one is empty. */
struct range {
    uint32_t start, end; /* Units of a buffer (trace/event/use.h), or layers of an image. */
    uint16_t levels;     /* A bit for each mip level. A buffer has one. */
};

#define RANGE_ALL ((struct range){0, UINT32_MAX, UINT16_MAX})
#define RANGE_NONE ((struct range){0})

static inline uint32_t saturated(uint64_t value)
{
    return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

/* These three accept Vulkan's values for "all the rest". */
static inline struct range range_of_bytes(VkDeviceSize offset, VkDeviceSize size)
{
    const uint64_t end = size < UINT64_MAX - offset ? offset + size : UINT64_MAX;
    return (struct range){saturated(offset / TRACE_USE_UNIT), saturated(trace_use_units(end)), 1};
}

struct range range_of_subresources(const VkImageSubresourceRange *subresources);
struct range range_of_layers(const VkImageSubresourceLayers *layers);

static inline bool range_equals(struct range a, struct range b)
{
    return a.start == b.start && a.end == b.end && a.levels == b.levels;
}

/* Where a buffer's range may lie once it is moved by any of the offsets. */
struct range range_moved(struct range range, struct range offsets);

/* The smallest range that has both. */
struct range range_join(struct range a, struct range b);

/* At least as many bytes as a copy to or from an image of this format spans in its buffer. */
VkDeviceSize bytes_of_image_copy(VkFormat format, uint32_t row_length, uint32_t image_height,
                                 VkExtent3D extent, uint32_t layers);

/* What is left of a resource when all that has been named is taken away. */
struct extent {
    uint32_t length;    /* Units or layers. 0 if it is not divided into parts. */
    uint32_t named_end; /* Of a buffer, rounded up. */
    uint64_t unnamed_parts, unwritten_parts;
    uint64_t unfilled_parts; /* Of a buffer: no one write has covered them whole. */
    uint16_t unnamed_levels;
};

/* Of a buffer that is not large, only `unfilled_parts` is followed. */
struct extent extent_of_buffer(VkDeviceSize size, bool is_large);
struct extent extent_of_image(uint32_t layers, uint32_t levels);

/* The parts that a range reaches into. */
uint64_t extent_parts(const struct extent *extent, struct range range);

/* For a write that surely covers all of the range. */
void extent_fill(struct extent *extent, struct range range);

/* Takes a range away from all but `unfilled_parts`. Returns whether that changed anything. */
bool extent_name(struct extent *extent, struct range range, bool is_buffer, bool writes);
