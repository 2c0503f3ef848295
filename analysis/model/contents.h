/* Finds the allocations in which contents may pass from one resource to another. There, the uses of
 * one resource do not show whether its bytes are needed. That is so if two resources that the GPU
 * touches ever overlap, or if one is read although nothing filled it. */
#pragma once

#include "analysis/model/lifetime.h"
#include "base/containers/spans.h"

/* Call when a resource or range that uses an allocation has its last use, at the position `ended`.
 * It may set `passes_contents` in the allocation's row. `vacated` belongs to the allocation, starts
 * zeroed, and is for the caller to clear. */
void contents_note_end(struct lifetime *allocation, struct spans *vacated,
                       const struct lifetime *resource, uint64_t ended);

/* The bytes of its memory that a placed row covers. A faulty program may bind past the end. */
static inline struct span covered_span(uint64_t offset, uint64_t bytes, uint64_t memory_size)
{
    const uint64_t start = offset < memory_size ? offset : memory_size;
    return (struct span){start, bytes < memory_size - start ? start + bytes : memory_size};
}
