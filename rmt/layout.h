/* Where each field of a token lies. The encoder and the decoder both expand these lists.
 *
 * A token is one long little-endian integer. Bits 0-3 hold its type, and in most types bits 4-7
 * hold the units of time since the token before. A field is F(coding, member, lowest bit, width),
 * or E(member, lowest bit, width, last valid value) for an enumeration. The codings:
 *
 *   number   as is, saturating          flags    as is, masked
 *   extent   minus 1                    power    its base-2 logarithm
 *   levels   as is, at least 1          address  its low 48 bits
 *   page     an address over 4096       pages    a size in 4 KiB pages, minus 1
 */
#pragma once

#include "rmt/rmt.h"

/* The stream version that is written. RMV compares major * 10 + minor. */
#define RMT_STREAM_MAJOR 1
#define RMT_STREAM_MINOR 8
#define RMT_VERSION_WIDE_IMAGES 16 /* Also the first in which heap_count is valid. */
#define RMT_VERSION_EXTERNAL 18

/* The encoder and decoder move whole words, and may touch this much from a token's start. */
#define RMT_TOKEN_REACH 64
#define RMT_USERDATA_HEADER_BYTES 4
#define RMT_RESOURCE_HEADER_BYTES 7
#define RMT_POOL_SIZE_BYTES 4
#define RMT_TIMESTAMP_BYTES 12
#define RMT_PADDING_BYTE RMT_TOKEN_TIME_DELTA /* A delta of no bytes. */
#define RMT_MAX_PAGE_COUNT ((1u << 20) - 1)

/* RMV does not add the time in bits 4-7 of these tokens. */
static inline bool rmt_ignores_delta(unsigned type)
{
    return type == RMT_TOKEN_RESOURCE_UPDATE || type == RMT_TOKEN_PAGE_REFERENCE ||
           type == RMT_TOKEN_RESOURCE_DESTROY;
}

/* clang-format off */

/* X(TYPE, member, bytes): the tokens that are nothing but fields. */
#define RMT_PLAIN_TOKENS(X)                       \
    X(RESOURCE_UPDATE, resource_update, 14)       \
    X(PAGE_TABLE_UPDATE, page_table_update, 18)   \
    X(MISC, misc, 2)                              \
    X(RESOURCE_REFERENCE, resource_reference, 8)  \
    X(RESOURCE_BIND, resource_bind, 17)           \
    X(PROCESS_EVENT, process_event, 6)            \
    X(PAGE_REFERENCE, page_reference, 10)         \
    X(CPU_MAP, cpu_map, 8)                        \
    X(VIRTUAL_FREE, virtual_free, 7)              \
    X(VIRTUAL_ALLOCATE, virtual_allocate, 12)     \
    X(RESOURCE_DESTROY, resource_destroy, 5)

#define RMT_FIELDS_RESOURCE_UPDATE(F, E)                \
    F(number, id, 8, 32)                                \
    F(number, subresource, 40, 32)                      \
    E(type, 72, 6, RMT_RESOURCE_TYPE_COUNT - 1)         \
    F(flags, old_usage, 78, 15)                         \
    F(flags, new_usage, 93, 15)

#define RMT_FIELDS_PAGE_TABLE_UPDATE(F, E)              \
    F(page, virtual_address, 8, 36)                     \
    F(page, physical_address, 44, 36)                   \
    F(number, page_count, 80, 20)                       \
    E(page_size, 100, 3, RMT_PAGE_2M)                   \
    F(number, unmap, 103, 1)                            \
    F(number, process_id, 104, 32)                      \
    E(kind, 136, 2, RMT_PAGES_TRANSFER)                 \
    F(number, by_kernel_driver, 138, 1)

#define RMT_FIELDS_MISC(F, E)                           \
    E(kind, 8, 4, RMT_MISC_TRIM)

#define RMT_FIELDS_RESOURCE_REFERENCE(F, E)             \
    F(number, evict, 8, 1)                              \
    F(address, address, 9, 48)                          \
    F(number, queue, 57, 7)

#define RMT_FIELDS_RESOURCE_BIND(F, E)                  \
    F(address, address, 8, 48)                          \
    F(number, size, 56, 44)                             \
    F(number, system_memory, 100, 1)                    \
    F(number, id, 104, 32)

#define RMT_FIELDS_PROCESS_EVENT(F, E)                  \
    F(number, process_id, 8, 32)                        \
    E(event, 40, 8, 1)

#define RMT_FIELDS_PAGE_REFERENCE(F, E)                 \
    E(page_size, 8, 3, RMT_PAGE_2M)                     \
    F(number, compressed, 11, 1)                        \
    F(flags, data, 16, 60)

#define RMT_FIELDS_CPU_MAP(F, E)                        \
    F(address, address, 8, 48)                          \
    F(number, unmap, 56, 1)

#define RMT_FIELDS_VIRTUAL_FREE(F, E)                   \
    F(address, address, 8, 48)

#define RMT_FIELDS_VIRTUAL_ALLOCATE(F, E)               \
    F(pages, size, 8, 24)                               \
    E(owner, 32, 2, RMT_OWNER_KERNEL_DRIVER)            \
    F(address, address, 34, 48)                         \
    F(number, heaps[0], 82, 2)                          \
    F(number, heaps[1], 84, 2)                          \
    F(number, heaps[2], 86, 2)                          \
    F(number, heaps[3], 88, 2)                          \
    E(heap_count, 90, 3, 4)                             \
    F(number, external, 93, 1)

#define RMT_FIELDS_RESOURCE_DESTROY(F, E)               \
    F(number, id, 8, 32)

#define RMT_FIELDS_RESOURCE_CREATE(F, E)                \
    F(number, id, 8, 32)                                \
    E(owner, 40, 2, RMT_OWNER_KERNEL_DRIVER)            \
    F(number, category, 42, 4)                          \
    E(commit, 46, 2, RMT_COMMIT_VIRTUAL)                \
    F(number, type, 48, 6)

/* X(TYPE, member, bytes): the descriptions that follow a RESOURCE_CREATE. Their bits count from 0
 * again. A descriptor pool's is followed by its sizes. */
#define RMT_DESCRIBED_RESOURCES(X)                      \
    X(IMAGE, image, 39)                                 \
    X(BUFFER, buffer, 11)                               \
    X(GPU_EVENT, gpu_event, 1)                          \
    X(BORDER_COLOR_PALETTE, border_color_palette, 1)    \
    X(PERF_EXPERIMENT, perf_experiment, 12)             \
    X(QUERY_HEAP, query_heap, 1)                        \
    X(VIDEO_DECODER, video_decoder, 4)                  \
    X(VIDEO_ENCODER, video_encoder, 6)                  \
    X(HEAP, heap_resource, 10)                          \
    X(PIPELINE, pipeline, 19)                           \
    X(DESCRIPTOR_HEAP, descriptor_heap, 4)              \
    X(DESCRIPTOR_POOL, descriptor_pool, 3)              \
    X(COMMAND_ALLOCATOR, command_allocator, 44)         \
    X(MISC_INTERNAL, misc_internal, 1)                  \
    X(WORK_GRAPH, work_graph, 17)

#define RMT_FORMAT_FIELDS(E, low, layout_width, last_layout)    \
    E(format.swizzle[0], low, 3, RMT_SWIZZLE_W)                 \
    E(format.swizzle[1], low + 3, 3, RMT_SWIZZLE_W)             \
    E(format.swizzle[2], low + 6, 3, RMT_SWIZZLE_W)             \
    E(format.swizzle[3], low + 9, 3, RMT_SWIZZLE_W)             \
    E(format.layout, low + 12, layout_width, last_layout)

/* An extent has n bits, and the fields after the three extents start at bit `rest`. */
#define RMT_IMAGE_FIELDS(F, E, n, rest)                         \
    F(flags, flags, 0, 20)                                      \
    F(flags, usage, 20, 15)                                     \
    E(type, 35, 2, 2)                                           \
    F(extent, width, 37, n)                                     \
    F(extent, height, 37 + n, n)                                \
    F(extent, depth, 37 + 2 * n, n)                             \
    RMT_FORMAT_FIELDS(E, rest, 8, RMT_FORMAT_COUNT - 1)         \
    F(levels, mip_levels, rest + 20, 4)                         \
    F(extent, layers, rest + 24, 11)                            \
    F(power, samples, rest + 35, 3)                             \
    F(power, fragments, rest + 38, 2)                           \
    E(tiling, rest + 40, 2, RMT_TILING_STANDARD_SWIZZLE)        \
    E(tiling_goal, rest + 42, 2, 2)                             \
    E(metadata_mode, rest + 44, 2, 2)                           \
    F(power, base_alignment, rest + 46, 5)                      \
    F(number, presentable, rest + 51, 1)                        \
    F(number, size, rest + 52, 32)                              \
    F(number, metadata_offset, rest + 84, 32)                   \
    F(number, metadata_size, rest + 116, 32)                    \
    F(number, metadata_header_offset, rest + 148, 32)           \
    F(number, metadata_header_size, rest + 180, 32)             \
    F(power, alignment, rest + 212, 5)                          \
    F(power, metadata_alignment, rest + 217, 5)                 \
    F(power, metadata_header_alignment, rest + 222, 5)          \
    F(number, fullscreen, rest + 227, 1)
#define RMT_FIELDS_IMAGE(F, E) RMT_IMAGE_FIELDS(F, E, 14, 79)
/* Before RMT_VERSION_WIDE_IMAGES. One byte shorter. */
#define RMT_FIELDS_NARROW_IMAGE(F, E) RMT_IMAGE_FIELDS(F, E, 13, 76)

#define RMT_FIELDS_BUFFER(F, E)                         \
    F(flags, flags, 0, 8)                               \
    F(flags, usage, 8, 16)                              \
    F(number, size, 24, 64)

#define RMT_FIELDS_GPU_EVENT(F, E)                      \
    F(flags, flags, 0, 8)

#define RMT_FIELDS_BORDER_COLOR_PALETTE(F, E)           \
    F(number, entries, 0, 8)

#define RMT_FIELDS_PERF_EXPERIMENT(F, E)                \
    F(number, spm_size, 0, 32)                          \
    F(number, sqtt_size, 32, 32)                        \
    F(number, counter_size, 64, 32)

#define RMT_FIELDS_QUERY_HEAP(F, E)                     \
    E(type, 0, 2, RMT_QUERY_VIDEO_DECODE)               \
    F(number, cpu_access, 2, 1)

#define RMT_FIELDS_VIDEO_DECODER(F, E)                  \
    E(engine, 0, 4, 10)                                 \
    E(codec, 4, 4, 12)                                  \
    F(extent, width, 8, 12)                             \
    F(extent, height, 20, 12)

#define RMT_FIELDS_VIDEO_ENCODER(F, E)                  \
    E(engine, 0, 4, 10)                                 \
    E(codec, 4, 1, 1)                                   \
    F(extent, width, 5, 12)                             \
    F(extent, height, 17, 12)                           \
    RMT_FORMAT_FIELDS(E, 29, 7, 127)

#define RMT_FIELDS_HEAP(F, E)                           \
    F(flags, flags, 0, 5)                               \
    F(number, size, 5, 64)                              \
    E(alignment, 69, 5, RMT_PAGE_2M)                    \
    F(number, segment, 74, 4)

#define RMT_FIELDS_PIPELINE(F, E)                       \
    F(flags, flags, 0, 8)                               \
    F(number, hash_high, 8, 64)                         \
    F(number, hash_low, 72, 64)                         \
    F(flags, stages, 136, 8)                            \
    F(number, ngg, 144, 1)

#define RMT_FIELDS_DESCRIPTOR_HEAP(F, E)                \
    E(type, 0, 4, RMT_DESCRIPTOR_TYPE_COUNT - 1)        \
    F(number, shader_visible, 4, 1)                     \
    F(flags, gpu_mask, 5, 8)                            \
    F(number, count, 13, 16)

#define RMT_FIELDS_DESCRIPTOR_POOL(F, E)                \
    F(number, max_sets, 0, 16)                          \
    F(number, size_count, 16, 8)

#define RMT_FIELDS_POOL_SIZE(F, E)                      \
    E(type, 0, 16, RMT_DESCRIPTOR_TYPE_COUNT - 1)       \
    F(number, count, 16, 16)

#define RMT_COMMAND_MEMORY_FIELDS(F, E, member, low)    \
    E(member.heap, low, 4, RMT_HEAP_NONE)               \
    F(number, member.size, low + 4, 56)                 \
    F(number, member.suballocation_size, low + 60, 56)

#define RMT_FIELDS_COMMAND_ALLOCATOR(F, E)              \
    F(flags, flags, 0, 4)                               \
    RMT_COMMAND_MEMORY_FIELDS(F, E, commands, 4)        \
    RMT_COMMAND_MEMORY_FIELDS(F, E, embedded_data, 120) \
    RMT_COMMAND_MEMORY_FIELDS(F, E, scratch, 236)

#define RMT_FIELDS_MISC_INTERNAL(F, E)                  \
    F(number, type, 0, 8)

#define RMT_FIELDS_WORK_GRAPH(F, E)                     \
    F(flags, flags, 0, 8)                               \
    F(number, hash_high, 8, 64)                         \
    F(number, hash_low, 72, 64)

/* clang-format on */
