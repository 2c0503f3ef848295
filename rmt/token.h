/* The tokens of an RMT stream, as plain structures. Include <rmt/rmt.h> rather than this file.
 *
 * Members hold ordinary values (bytes, texels, samples), whatever their encoding. Where the format
 * has less room than the member, the comment gives the largest value that it keeps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RMT_PAGE_BYTES 4096u
#define RMT_ADDRESS_MASK ((UINT64_C(1) << 48) - 1) /* Higher bits of an address are not kept. */
#define RMT_MAX_ALLOCATION_BYTES (UINT64_C(64) << 30)
#define RMT_MAX_NAME_BYTES 1023u
#define RMT_MAX_USERDATA_BYTES 32768u /* When writing. Up to 1 MiB is read. */
#define RMT_MAX_POOL_SIZES 8u         /* When writing. Up to 255 are read. */

/* RMV tells resources apart by a 32-bit hash of their id. No two ids up to this one clash. */
#define RMT_MAX_DISTINCT_ID 67108868u

enum rmt_heap {
    RMT_HEAP_LOCAL,     /* Video memory that the CPU can reach. */
    RMT_HEAP_INVISIBLE, /* The rest of video memory. */
    RMT_HEAP_SYSTEM,
    RMT_HEAP_NONE,
};

enum rmt_owner {
    RMT_OWNER_APPLICATION,
    RMT_OWNER_PAL,
    RMT_OWNER_CLIENT_DRIVER,
    RMT_OWNER_KERNEL_DRIVER,
};

enum rmt_page_size {
    RMT_PAGE_UNMAPPED,
    RMT_PAGE_4K,
    RMT_PAGE_64K,
    RMT_PAGE_256K,
    RMT_PAGE_1M,
    RMT_PAGE_2M,
};

/* ---- Resources ------------------------------------------------------------------------------ */

enum rmt_resource_type {
    RMT_RESOURCE_IMAGE,
    RMT_RESOURCE_BUFFER,
    RMT_RESOURCE_GPU_EVENT,
    RMT_RESOURCE_BORDER_COLOR_PALETTE,
    RMT_RESOURCE_INDIRECT_COMMAND_GENERATOR, /* No description. */
    RMT_RESOURCE_MOTION_ESTIMATOR,           /* No description. */
    RMT_RESOURCE_PERF_EXPERIMENT,
    RMT_RESOURCE_QUERY_HEAP,
    RMT_RESOURCE_VIDEO_DECODER,
    RMT_RESOURCE_VIDEO_ENCODER,
    RMT_RESOURCE_TIMESTAMP, /* No description. */
    RMT_RESOURCE_HEAP,      /* Bound over a whole allocation, it gives the allocation its name. */
    RMT_RESOURCE_PIPELINE,
    RMT_RESOURCE_DESCRIPTOR_HEAP,
    RMT_RESOURCE_DESCRIPTOR_POOL,
    RMT_RESOURCE_COMMAND_ALLOCATOR,
    RMT_RESOURCE_MISC_INTERNAL,
    RMT_RESOURCE_WORK_GRAPH,
    RMT_RESOURCE_TYPE_COUNT,
};

/* Where a channel comes from. X is the lowest bits of a texel. */
enum rmt_swizzle {
    RMT_SWIZZLE_ZERO,
    RMT_SWIZZLE_ONE,
    RMT_SWIZZLE_X,
    RMT_SWIZZLE_Y,
    RMT_SWIZZLE_Z,
    RMT_SWIZZLE_W,
};

struct rmt_format {
    uint8_t layout;     /* Below RMT_FORMAT_COUNT, and 0 for undefined. Only a label. */
    uint8_t swizzle[4]; /* enum rmt_swizzle for red, green, blue and alpha. */
};
#define RMT_FORMAT_COUNT 190u

/* The bits that have a meaning outside AMD's driver. Others are kept as given. */
enum rmt_image_flag {
    RMT_IMAGE_SHAREABLE = 1 << 2,
    RMT_IMAGE_FLIPPABLE = 1 << 3,
    RMT_IMAGE_CUBE = 1 << 5,
    RMT_IMAGE_SPARSE = 1 << 6, /* Binding it moves its whole allocation to RMT_HEAP_NONE. */
    RMT_IMAGE_SAMPLE_LOCATIONS_KNOWN = 1 << 17,
    RMT_IMAGE_EXTERNALLY_SHARED = 1 << 19,
};

enum rmt_image_usage {
    RMT_IMAGE_SHADER_READ = 1 << 0,
    RMT_IMAGE_SHADER_WRITE = 1 << 1,
    RMT_IMAGE_RESOLVE_SOURCE = 1 << 2,
    RMT_IMAGE_RESOLVE_DESTINATION = 1 << 3,
    RMT_IMAGE_COLOR_TARGET = 1 << 4,
    RMT_IMAGE_DEPTH_STENCIL = 1 << 5,
    RMT_IMAGE_CORNER_SAMPLING = 1 << 10,
};

enum rmt_tiling {
    RMT_TILING_LINEAR,
    RMT_TILING_OPTIMAL,
    RMT_TILING_STANDARD_SWIZZLE,
};

/* A count or an alignment of 0 is written as 1. */
struct rmt_image {
    uint64_t size; /* 4 GiB - 1. RMV's figures use the size of the bind, not this one. */
    uint32_t flags, usage;
    uint32_t width, height, depth; /* 16384 */
    uint32_t mip_levels;           /* 15 */
    uint32_t layers;               /* 2048 */
    uint32_t samples, fragments;   /* Powers of two: 128, and 8 stored. */
    uint32_t metadata_offset, metadata_size;
    uint32_t metadata_header_offset, metadata_header_size;
    uint32_t base_alignment, alignment; /* Powers of two, like the next two. */
    uint32_t metadata_alignment, metadata_header_alignment;
    struct rmt_format format;
    uint8_t type;          /* 0 1D, 1 2D, 2 3D, as in VkImageType. */
    uint8_t tiling;        /* enum rmt_tiling */
    uint8_t tiling_goal;   /* 0 balanced, 1 space, 2 speed. */
    uint8_t metadata_mode; /* 0 default, 1 texture prefetch, 2 off. */
    bool presentable, fullscreen;
};

enum rmt_buffer_usage {
    RMT_BUFFER_VULKAN_USAGE = 0x1ff, /* These bits are those of VkBufferUsageFlags. */
    RMT_BUFFER_TRANSFORM_FEEDBACK = 1 << 9,
    RMT_BUFFER_TRANSFORM_FEEDBACK_COUNTER = 1 << 10,
    RMT_BUFFER_CONDITIONAL_RENDERING = 1 << 11,
    RMT_BUFFER_RAY_TRACING = 1 << 12, /* Alone, it makes an acceleration structure. */
    RMT_BUFFER_DEVICE_ADDRESS = 1 << 13,
};

struct rmt_buffer {
    uint64_t size;
    uint32_t flags; /* The first five bits of VkBufferCreateFlags. */
    uint32_t usage;
};

struct rmt_gpu_event {
    uint32_t flags; /* Bit 0: GPU only. */
};

struct rmt_border_color_palette {
    uint32_t entries; /* 255 */
};

struct rmt_perf_experiment {
    uint32_t spm_size, sqtt_size, counter_size;
};

enum rmt_query_type {
    RMT_QUERY_OCCLUSION,
    RMT_QUERY_PIPELINE_STATISTICS,
    RMT_QUERY_STREAM_OUT,
    RMT_QUERY_VIDEO_DECODE,
};

struct rmt_query_heap {
    uint32_t type; /* enum rmt_query_type */
    bool cpu_access;
};

/* Engines: 0 universal, 1 compute, 2 exclusive compute, 3 DMA, 4 timer, 5 VCE encode, 6 UVD decode,
 * 7 UVD encode, 8 VCN decode, 9 VCN encode, 10 high-priority 3D. */
struct rmt_video_decoder {
    uint32_t engine;
    /* 0 H.264, 1 VC-1, 2 MPEG-2 IDCT, 3 MPEG-2 VLD, 4 MPEG-4, 5 WMV9, 6 MJPEG, 7 HEVC, 8 VP9,
     * 9 HEVC 10-bit, 10 VP9 10-bit, 11 AV1, 12 AV1 12-bit. */
    uint32_t codec;
    uint32_t width, height; /* 4096 */
};

struct rmt_video_encoder {
    uint32_t engine;
    uint32_t codec;           /* 0 H.264, 1 H.265. */
    uint32_t width, height;   /* 4096 */
    struct rmt_format format; /* Layouts from 128 up become undefined. */
};

struct rmt_heap_resource {
    uint64_t size;
    uint32_t flags;     /* Five bits. */
    uint32_t alignment; /* enum rmt_page_size */
    uint32_t segment;   /* 15 */
};

enum rmt_stage {
    RMT_STAGE_FRAGMENT = 1 << 0,
    RMT_STAGE_TESSELLATION_CONTROL = 1 << 1,
    RMT_STAGE_TESSELLATION_EVALUATION = 1 << 2,
    RMT_STAGE_VERTEX = 1 << 3,
    RMT_STAGE_GEOMETRY = 1 << 4,
    RMT_STAGE_COMPUTE = 1 << 5,
    RMT_STAGE_TASK = 1 << 6,
    RMT_STAGE_MESH = 1 << 7,
};

struct rmt_pipeline {
    uint64_t hash_high, hash_low;
    uint32_t flags;  /* Bit 0: internal. Bit 1: heap override. */
    uint32_t stages; /* enum rmt_stage */
    bool ngg;
};

enum rmt_descriptor_type {
    RMT_DESCRIPTOR_CBV_SRV_UAV,
    RMT_DESCRIPTOR_SAMPLER,
    RMT_DESCRIPTOR_RTV,
    RMT_DESCRIPTOR_DSV,
    RMT_DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
    RMT_DESCRIPTOR_SAMPLED_IMAGE,
    RMT_DESCRIPTOR_STORAGE_IMAGE,
    RMT_DESCRIPTOR_UNIFORM_TEXEL_BUFFER,
    RMT_DESCRIPTOR_STORAGE_TEXEL_BUFFER,
    RMT_DESCRIPTOR_UNIFORM_BUFFER,
    RMT_DESCRIPTOR_STORAGE_BUFFER,
    RMT_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC,
    RMT_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC,
    RMT_DESCRIPTOR_INPUT_ATTACHMENT,
    RMT_DESCRIPTOR_INLINE_UNIFORM_BLOCK,
    RMT_DESCRIPTOR_ACCELERATION_STRUCTURE,
    RMT_DESCRIPTOR_TYPE_COUNT,
};

struct rmt_descriptor_heap {
    uint32_t type;     /* enum rmt_descriptor_type */
    uint32_t gpu_mask; /* Eight bits. */
    uint32_t count;    /* 65535 */
    bool shader_visible;
};

struct rmt_pool_size {
    uint32_t type;  /* enum rmt_descriptor_type */
    uint32_t count; /* 65535 */
};

/* Given more than RMT_MAX_POOL_SIZES, the writer adds them up by type and keeps the largest. */
struct rmt_descriptor_pool {
    uint32_t max_sets; /* 65535 */
    uint32_t size_count;
    const struct rmt_pool_size *sizes;
};

struct rmt_command_memory {
    uint64_t size, suballocation_size; /* 2^56 - 1 */
    enum rmt_heap heap;
};

struct rmt_command_allocator {
    struct rmt_command_memory commands, embedded_data, scratch;
    uint32_t flags; /* Bit 0: automatic reuse. Bit 1: no busy tracking. Bit 2: thread-safe. */
};

struct rmt_misc_internal {
    uint32_t type; /* 255. 0 is padding. */
};

struct rmt_work_graph {
    uint64_t hash_high, hash_low;
    uint32_t flags; /* Bit 0: internal. */
};

/* RMV works out for itself which of the first two a bound resource is. */
enum rmt_commit_type {
    RMT_COMMIT_COMMITTED,
    RMT_COMMIT_PLACED,
    RMT_COMMIT_VIRTUAL,
};

/* ---- Tokens --------------------------------------------------------------------------------- */

/* A resource has size 0 until it is bound. */
struct rmt_resource_create {
    /* Not 0, and not that of a live resource. Best never reused: RMV's load time grows with the
     * square of the names that one id has had. */
    uint32_t id;
    enum rmt_resource_type type;
    uint8_t owner;    /* enum rmt_owner */
    uint8_t commit;   /* enum rmt_commit_type */
    uint8_t category; /* 15. RMV ignores it. */
    union {
        struct rmt_image image;
        struct rmt_buffer buffer;
        struct rmt_gpu_event gpu_event;
        struct rmt_border_color_palette border_color_palette;
        struct rmt_perf_experiment perf_experiment;
        struct rmt_query_heap query_heap;
        struct rmt_video_decoder video_decoder;
        struct rmt_video_encoder video_encoder;
        struct rmt_heap_resource heap_resource;
        struct rmt_pipeline pipeline;
        struct rmt_descriptor_heap descriptor_heap;
        struct rmt_descriptor_pool descriptor_pool;
        struct rmt_command_allocator command_allocator;
        struct rmt_misc_internal misc_internal;
        struct rmt_work_graph work_graph;
    };
};

/* Bind a resource once: RMV ignores a second bind or loses the name. To move a resource, destroy
 * and create it. */
struct rmt_resource_bind {
    uint64_t address; /* Inside a live allocation, or 0 with system_memory for plain host memory. */
    uint64_t size;    /* Up to the allocation's end. */
    uint32_t id;
    bool system_memory;
};

struct rmt_resource_destroy {
    uint32_t id;
};

struct rmt_resource_update {
    uint32_t id, subresource;
    enum rmt_resource_type type;   /* RMV acts on buffers only. */
    uint32_t old_usage, new_usage; /* 15 bits. */
};

struct rmt_resource_reference {
    uint64_t address; /* Of an allocation. */
    uint32_t queue;   /* 127 */
    bool evict;       /* Otherwise, make resident. */
};

struct rmt_virtual_allocate {
    uint64_t address;   /* Not 0. */
    uint64_t size;      /* Rounded up to pages. RMT_MAX_ALLOCATION_BYTES. */
    uint8_t heaps[4];   /* enum rmt_heap, best first. RMV's totals go by the first alone. */
    uint8_t heap_count; /* 0 puts the allocation in no heap, which suits sparse resources. */
    uint8_t owner;      /* enum rmt_owner */
    bool external;
};

/* Does not unmap the allocation's pages. */
struct rmt_virtual_free {
    uint64_t address;
};

struct rmt_cpu_map {
    uint64_t address; /* Of an allocation. */
    bool unmap;
};

enum rmt_page_update_kind {
    RMT_PAGES_DISCARD,
    RMT_PAGES_UPDATE, /* The only kind that changes RMV's figures. */
    RMT_PAGES_TRANSFER,
};

/* rmt_writer_commit() writes these for callers who do not know physical addresses. */
struct rmt_page_table_update {
    uint64_t virtual_address;
    uint64_t physical_address; /* 0 for system memory, else in the local or invisible segment. */
    uint64_t page_count;       /* More than one token holds are written as several. */
    enum rmt_page_size page_size;
    enum rmt_page_update_kind kind;
    uint32_t process_id;
    bool unmap;
    bool by_kernel_driver; /* Otherwise, by the operating system. */
};

/* RMV discards it. */
struct rmt_page_reference {
    uint64_t data; /* 60 bits. */
    enum rmt_page_size page_size;
    bool compressed;
};

enum rmt_userdata_kind {
    RMT_USERDATA_NAME,         /* id, data, size. Only images, buffers and heaps take names. */
    RMT_USERDATA_SNAPSHOT,     /* data, size. RMV ignores it: use rmt_writer_snapshot(). */
    RMT_USERDATA_BINARY,       /* data, size, like every kind not listed here. */
    RMT_USERDATA_RESERVED,     /* data, size */
    RMT_USERDATA_CORRELATION,  /* id, correlation_id. With one, plain names miss all images. */
    RMT_USERDATA_IMPLICIT,     /* id. Hides that resource. */
    RMT_USERDATA_NAME_V2,      /* id, data, size, delay */
    RMT_USERDATA_IMPLICIT_V2,  /* id, delay, implicit_type */
    RMT_USERDATA_REPLACED = 15 /* What the writer leaves of a name replaced within 32 ticks. */
};

enum rmt_implicit_type {
    RMT_IMPLICIT_UNSTATED,
    RMT_IMPLICIT_HEAP, /* Hides the heap under the resource instead of the resource. */
    RMT_IMPLICIT_RESOURCE,
};

struct rmt_userdata {
    enum rmt_userdata_kind kind;
    uint32_t id, correlation_id;
    enum rmt_implicit_type implicit_type;
    uint64_t delay;   /* It took effect this many ticks earlier. */
    const void *data; /* A name need not end in a NUL. One that is read may not be UTF-8. */
    size_t size;
};

enum rmt_misc_kind {
    RMT_MISC_SUBMIT_GRAPHICS,
    RMT_MISC_SUBMIT_COMPUTE,
    RMT_MISC_SUBMIT_COPY,
    RMT_MISC_PRESENT,
    RMT_MISC_INVALIDATE_RANGES,
    RMT_MISC_FLUSH_RANGES,
    RMT_MISC_TRIM,
};

struct rmt_misc {
    enum rmt_misc_kind kind;
};

struct rmt_process_event {
    uint32_t process_id;
    uint32_t event; /* 0 start, 1 stop. */
};

/* The writer states its own frequency. */
struct rmt_timestamp {
    uint32_t frequency; /* Hz */
};

/* The values are those in the file. */
enum rmt_token_type {
    RMT_TOKEN_TIMESTAMP = 0,
    RMT_TOKEN_RESOURCE_UPDATE = 1,
    RMT_TOKEN_PAGE_TABLE_UPDATE = 3,
    RMT_TOKEN_USERDATA = 4,
    RMT_TOKEN_MISC = 5,
    RMT_TOKEN_RESOURCE_REFERENCE = 6,
    RMT_TOKEN_RESOURCE_BIND = 7,
    RMT_TOKEN_PROCESS_EVENT = 8,
    RMT_TOKEN_PAGE_REFERENCE = 9,
    RMT_TOKEN_CPU_MAP = 10,
    RMT_TOKEN_VIRTUAL_FREE = 11,
    RMT_TOKEN_VIRTUAL_ALLOCATE = 12,
    RMT_TOKEN_RESOURCE_CREATE = 13,
    RMT_TOKEN_TIME_DELTA = 14, /* Only moves the clock. The writer adds those that are needed. */
    RMT_TOKEN_RESOURCE_DESTROY = 15,
};

struct rmt_token {
    uint64_t time; /* Ticks since the capture began. */
    enum rmt_token_type type;
    uint32_t stream; /* Set by the reader. The writer makes one stream and ignores this. */
    union {
        struct rmt_timestamp timestamp;
        struct rmt_resource_update resource_update;
        struct rmt_page_table_update page_table_update;
        struct rmt_userdata userdata;
        struct rmt_misc misc;
        struct rmt_resource_reference resource_reference;
        struct rmt_resource_bind resource_bind;
        struct rmt_process_event process_event;
        struct rmt_page_reference page_reference;
        struct rmt_cpu_map cpu_map;
        struct rmt_virtual_free virtual_free;
        struct rmt_virtual_allocate virtual_allocate;
        struct rmt_resource_create resource_create;
        struct rmt_resource_destroy resource_destroy;
    };
};
