#include "trace/rmv/describe.h"

#include <string.h>
#include <vulkan/vulkan_core.h>

#include "base/containers/array.h"

#define COPY_TEXT(to, from) rmt_copy_text(to, sizeof(to), from, sizeof(from))
#define MILLION 1000000
#define AMD_VENDOR_ID 0x1002

/* X(member of struct trace_gpu, member of struct rmt_adapter) */
#define ADAPTER_NUMBERS(X)                        \
    X(family, family)                             \
    X(revision, revision)                         \
    X(device_id, device_id)                       \
    X(engine_min_mhz, min_engine_mhz)             \
    X(engine_max_mhz, max_engine_mhz)             \
    X(memory_min_mhz, min_memory_mhz)             \
    X(memory_max_mhz, max_memory_mhz)             \
    X(memory_type, memory_type)                   \
    X(memory_ops_per_clock, memory_ops_per_clock) \
    X(bus_bits, bus_width)

void trace_info_to_rmt(const struct trace_info *info, struct rmt_system *system)
{
    *system = (struct rmt_system){
        .adapter.bandwidth_mb_s = (uint32_t)(info->gpu.bandwidth / MILLION),
        .host = {.cpu_mhz = info->process.cpu_mhz,
                 .physical_cores = info->process.physical_cores,
                 .logical_cores = info->process.logical_cores,
                 .ram_bytes = info->process.ram},
    };
#define X(ours, theirs) system->adapter.theirs = info->gpu.ours;
    ADAPTER_NUMBERS(X)
#undef X
    COPY_TEXT(system->adapter.name, info->gpu.name);
    COPY_TEXT(system->host.driver, info->gpu.driver);
    COPY_TEXT(system->host.cpu, info->process.cpu);
    COPY_TEXT(system->host.os, info->process.os);
    for (size_t heap = 0; heap < LENGTH(system->segments); heap++)
        system->segments[heap].size = info->gpu.heap_size[heap];
}

void trace_info_from_rmt(const struct rmt_file *file, struct trace_info *info)
{
    const struct rmt_system *system = &file->system;
    struct trace_process *process = &info->process;

#define X(ours, theirs) info->gpu.ours = system->adapter.theirs;
    ADAPTER_NUMBERS(X)
#undef X
    info->gpu.source = TRACE_GPU_FROM_FILE;
    info->gpu.vendor_id = system->adapter.device_id ? AMD_VENDOR_ID : 0;
    info->gpu.bandwidth = (uint64_t)system->adapter.bandwidth_mb_s * MILLION;
    COPY_TEXT(info->gpu.name, system->adapter.name);
    COPY_TEXT(info->gpu.driver, system->host.driver);
    for (size_t heap = 0; heap < LENGTH(system->segments); heap++)
        info->gpu.heap_size[heap] = system->segments[heap].size;

    COPY_TEXT(process->cpu, system->host.cpu);
    COPY_TEXT(process->os, system->host.os);
    process->ram = system->host.ram_bytes;
    process->cpu_mhz = system->host.cpu_mhz;
    process->physical_cores = system->host.physical_cores;
    process->logical_cores = system->host.logical_cores;
    process->rank = process->local_rank = process->node_rank = -1;
    for (size_t i = 0; i < file->stream_count && !process->pid; i++)
        process->pid = file->streams[i].process_id;
}

/* ---- Tables --------------------------------------------------------------------------------- */

/* Where several rows share an RMT value, the first is the way back. */
struct match {
    uint32_t ours, rmt;
};

static const struct match resource_types[] = {
    {TRACE_KIND_BUFFER, RMT_RESOURCE_BUFFER},
    {TRACE_KIND_IMAGE, RMT_RESOURCE_IMAGE},
    {TRACE_KIND_PIPELINE, RMT_RESOURCE_PIPELINE},
    {TRACE_KIND_DESCRIPTOR_POOL, RMT_RESOURCE_DESCRIPTOR_POOL},
    {TRACE_KIND_QUERY_POOL, RMT_RESOURCE_QUERY_HEAP},
    {TRACE_KIND_COMMAND_POOL, RMT_RESOURCE_COMMAND_ALLOCATOR},
    {TRACE_KIND_GPU_EVENT, RMT_RESOURCE_GPU_EVENT},
    {TRACE_KIND_RMT_HEAP, RMT_RESOURCE_HEAP},
    {TRACE_KIND_INDIRECT_LAYOUT, RMT_RESOURCE_INDIRECT_COMMAND_GENERATOR},
    {TRACE_KIND_INDIRECT_SET, RMT_RESOURCE_INDIRECT_COMMAND_GENERATOR},
    {TRACE_KIND_SWAPCHAIN_IMAGE, RMT_RESOURCE_IMAGE},
    {TRACE_KIND_SHADER, RMT_RESOURCE_PIPELINE},
    {TRACE_KIND_ACCELERATION_STRUCTURE, RMT_RESOURCE_BUFFER},
    {TRACE_KIND_ACCELERATION_STRUCTURE_NV, RMT_RESOURCE_BUFFER},
    {TRACE_KIND_MICROMAP, RMT_RESOURCE_BUFFER},
    {TRACE_KIND_TENSOR, RMT_RESOURCE_BUFFER},
    {TRACE_KIND_DATA_GRAPH_SESSION, RMT_RESOURCE_BUFFER},
    {TRACE_KIND_ALLOCATION, RMT_RESOURCE_HEAP},
    {TRACE_KIND_DRIVER_MEMORY, RMT_RESOURCE_HEAP},
    {TRACE_KIND_SWAPCHAIN_MEMORY, RMT_RESOURCE_HEAP},
};

/* Beyond the first nine bits, which are the same. */
static const struct match buffer_usages[] = {
    {VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, RMT_BUFFER_DEVICE_ADDRESS},
    {VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT, RMT_BUFFER_TRANSFORM_FEEDBACK},
    {VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT,
     RMT_BUFFER_TRANSFORM_FEEDBACK_COUNTER},
    {VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT, RMT_BUFFER_CONDITIONAL_RENDERING},
    {VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, RMT_BUFFER_RAY_TRACING},
    {VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, RMT_BUFFER_RAY_TRACING},
};
#define BUFFER_FLAGS 0x1f

static const struct match image_usages[] = {
    {VK_IMAGE_USAGE_SAMPLED_BIT, RMT_IMAGE_SHADER_READ},
    {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, RMT_IMAGE_SHADER_READ},
    {VK_IMAGE_USAGE_STORAGE_BIT, RMT_IMAGE_SHADER_WRITE},
    {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, RMT_IMAGE_COLOR_TARGET},
    {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, RMT_IMAGE_DEPTH_STENCIL},
};

static const struct match image_flags[] = {
    {VK_IMAGE_CREATE_SPARSE_BINDING_BIT, RMT_IMAGE_SPARSE},
    {VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT, RMT_IMAGE_CUBE},
    {VK_IMAGE_CREATE_SAMPLE_LOCATIONS_COMPATIBLE_DEPTH_BIT_EXT, RMT_IMAGE_SAMPLE_LOCATIONS_KNOWN},
};

static const struct match stages[] = {
    {VK_SHADER_STAGE_VERTEX_BIT, RMT_STAGE_VERTEX},
    {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, RMT_STAGE_TESSELLATION_CONTROL},
    {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, RMT_STAGE_TESSELLATION_EVALUATION},
    {VK_SHADER_STAGE_GEOMETRY_BIT, RMT_STAGE_GEOMETRY},
    {VK_SHADER_STAGE_FRAGMENT_BIT, RMT_STAGE_FRAGMENT},
    {VK_SHADER_STAGE_COMPUTE_BIT, RMT_STAGE_COMPUTE},
    {VK_SHADER_STAGE_TASK_BIT_NV, RMT_STAGE_TASK},
    {VK_SHADER_STAGE_MESH_BIT_NV, RMT_STAGE_MESH},
};

static const struct match query_types[] = {
    {VK_QUERY_TYPE_OCCLUSION, RMT_QUERY_OCCLUSION},
    {VK_QUERY_TYPE_PIPELINE_STATISTICS, RMT_QUERY_PIPELINE_STATISTICS},
    {VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, RMT_QUERY_STREAM_OUT},
    {1000382000, RMT_QUERY_STREAM_OUT},   /* PRIMITIVES_GENERATED_EXT, which older headers lack. */
    {1000023000, RMT_QUERY_VIDEO_DECODE}, /* RESULT_STATUS_ONLY_KHR, likewise. */
};

/* VkVideoCodecOperationFlagBitsKHR, most of which older headers lack: H.264, H.265, AV1, VP9. */
static const struct match decoders[] = {{0x1, 0}, {0x2, 7}, {0x4, 11}, {0x8, 8}};
#define CODEC_ENCODE_BITS 0xffff0000u
#define CODEC_ENCODE_H265 0x20000u
#define ENGINE_VCN_DECODE 8
#define ENGINE_VCN_ENCODE 9

#define TABLE(table) table, LENGTH(table)

static uint32_t bits_to_rmt(const struct match *table, size_t count, uint64_t bits)
{
    uint32_t result = 0;

    for (size_t i = 0; i < count; i++)
        result |= bits & table[i].ours ? table[i].rmt : 0;
    return result;
}

static uint32_t bits_from_rmt(const struct match *table, size_t count, uint32_t bits)
{
    uint32_t result = 0;

    for (size_t i = 0; i < count; bits &= ~table[i++].rmt)
        result |= bits & table[i].rmt ? table[i].ours : 0;
    return result;
}

static uint32_t value_to_rmt(const struct match *table, size_t count, uint32_t value,
                             uint32_t otherwise)
{
    for (size_t i = 0; i < count; i++) {
        if (table[i].ours == value)
            return table[i].rmt;
    }
    return otherwise;
}

static uint32_t value_from_rmt(const struct match *table, size_t count, uint32_t value,
                               uint32_t otherwise)
{
    for (size_t i = 0; i < count; i++) {
        if (table[i].rmt == value)
            return table[i].ours;
    }
    return otherwise;
}

/* A pool's sizes are pairs of uint16_t, a type and a count, from `type0` on. */
typedef uint16_t pool_pairs[RMT_MAX_POOL_SIZES][2];
#define POOL_PAIRS_OFFSET offsetof(struct trace_create_pool, type0)
_Static_assert(POOL_PAIRS_OFFSET + sizeof(pool_pairs) <= sizeof(struct trace_create_pool), "pairs");

/* ---- To RMT --------------------------------------------------------------------------------- */

bool trace_kind_is_rmt_resource(uint32_t kind)
{
    return kind != TRACE_KIND_SWAPCHAIN && kind != TRACE_KIND_COMMAND_BUFFER &&
           kind != TRACE_KIND_VIDEO_PARAMETERS && !trace_kind_is_plain(kind);
}

enum rmt_resource_type trace_kind_to_rmt(uint32_t kind)
{
    return value_to_rmt(TABLE(resource_types), kind, RMT_RESOURCE_MISC_INTERNAL);
}

static struct rmt_image image_to_rmt(const struct trace_create_image *image, uint64_t size,
                                     bool sparse)
{
    bool presentable = image->kind == TRACE_KIND_SWAPCHAIN_IMAGE;
    struct rmt_format format = rmt_format_from_vulkan(image->format);
    uint32_t flags = bits_to_rmt(TABLE(image_flags), image->create_flags) & ~RMT_IMAGE_SPARSE;

    if (image->rmt_format && image->rmt_format < RMT_FORMAT_COUNT)
        format.layout = image->rmt_format;
    return (struct rmt_image){
        .size = size,
        .flags = flags | (sparse ? RMT_IMAGE_SPARSE : 0) | (presentable ? RMT_IMAGE_FLIPPABLE : 0) |
                 (image->flags & TRACE_FLAG_EXTERNAL ? RMT_IMAGE_SHAREABLE : 0),
        .usage = bits_to_rmt(TABLE(image_usages), image->usage),
        .width = image->width,
        .height = image->height,
        .depth = image->depth,
        .mip_levels = image->mips,
        .layers = image->layers,
        .samples = image->samples,
        .fragments = image->samples,
        .base_alignment = image->alignment,
        .alignment = image->alignment,
        .format = format,
        .type = image->image_type,
        .tiling = image->tiling == VK_IMAGE_TILING_LINEAR ? RMT_TILING_LINEAR : RMT_TILING_OPTIMAL,
        .presentable = presentable,
    };
}

static struct rmt_buffer buffer_to_rmt(const struct trace_object *object, uint64_t size)
{
    const struct trace_create_buffer *buffer = &object->as.buffer;

    if (buffer->kind == TRACE_KIND_BUFFER)
        return (struct rmt_buffer){size, buffer->create_flags & BUFFER_FLAGS,
                                   (buffer->usage & RMT_BUFFER_VULKAN_USAGE) |
                                       bits_to_rmt(TABLE(buffer_usages), buffer->usage)};

    bool traced =
        buffer->kind != TRACE_KIND_TENSOR && buffer->kind != TRACE_KIND_DATA_GRAPH_SESSION;
    return (struct rmt_buffer){size, .usage = traced ? RMT_BUFFER_RAY_TRACING : 0};
}

static struct rmt_descriptor_pool pool_to_rmt(const struct trace_create_pool *pool,
                                              struct rmt_pool_size *sizes)
{
    uint32_t count = 0;
    pool_pairs pairs;

    memcpy(pairs, (const char *)pool + POOL_PAIRS_OFFSET, sizeof pairs);
    for (; count < pool->size_count && count < RMT_MAX_POOL_SIZES; count++)
        sizes[count] = (struct rmt_pool_size){pairs[count][0], pairs[count][1]};
    return (struct rmt_descriptor_pool){pool->max_sets, count, sizes};
}

/* The kinds that are made by create_object. */
static void other_to_rmt(const struct trace_create_object *from, struct rmt_resource_create *to)
{
    bool video = from->kind == TRACE_KIND_VIDEO_SESSION;

    *to = (struct rmt_resource_create){.type = to->type};
    if (from->kind == TRACE_KIND_RMT_OTHER && from->subtype < RMT_RESOURCE_TYPE_COUNT) {
        to->type = from->subtype;
    } else if (video && from->subtype & CODEC_ENCODE_BITS) {
        to->type = RMT_RESOURCE_VIDEO_ENCODER;
        to->video_encoder = (struct rmt_video_encoder){
            ENGINE_VCN_ENCODE, from->subtype == CODEC_ENCODE_H265, from->width, from->height,
            rmt_format_from_vulkan(from->format)};
    } else if (video) {
        to->type = RMT_RESOURCE_VIDEO_DECODER;
        to->video_decoder = (struct rmt_video_decoder){
            ENGINE_VCN_DECODE, value_to_rmt(TABLE(decoders), from->subtype, 0), from->width,
            from->height};
    } else if (to->type == RMT_RESOURCE_PIPELINE) {
        to->pipeline.stages = bits_to_rmt(TABLE(stages), from->stages);
    } else if (to->type == RMT_RESOURCE_GPU_EVENT) {
        to->gpu_event.flags = from->create_flags & VK_EVENT_CREATE_DEVICE_ONLY_BIT;
    } else if (to->type == RMT_RESOURCE_QUERY_HEAP && from->subtype == VK_QUERY_TYPE_TIMESTAMP) {
        to->type = RMT_RESOURCE_TIMESTAMP;
    } else if (to->type == RMT_RESOURCE_QUERY_HEAP) {
        to->query_heap.type =
            value_to_rmt(TABLE(query_types), from->subtype, RMT_QUERY_PIPELINE_STATISTICS);
    }
}

void trace_object_to_rmt(const struct trace_object *object, struct rmt_resource_create *to,
                         struct rmt_pool_size sizes[static RMT_MAX_POOL_SIZES])
{
    const struct trace_created *created = &object->as.created;
    bool part = created->kind == TRACE_KIND_RANGE;
    bool sparse = !part && created->flags & TRACE_FLAG_SPARSE;

    object = part ? object->owner : object;
    to->type = trace_kind_to_rmt(object->as.created.kind);
    if (to->type == RMT_RESOURCE_BUFFER)
        to->buffer = buffer_to_rmt(object, created->size);
    else if (to->type == RMT_RESOURCE_IMAGE)
        to->image = image_to_rmt(&object->as.image, created->size, sparse);
    else if (to->type == RMT_RESOURCE_HEAP)
        to->heap_resource = (struct rmt_heap_resource){created->size, .alignment = RMT_PAGE_4K};
    else if (to->type == RMT_RESOURCE_DESCRIPTOR_POOL)
        to->descriptor_pool = pool_to_rmt(&object->as.pool, sizes);
    else
        other_to_rmt(&object->as.object, to);
    to->owner = RMT_OWNER_APPLICATION;
    to->commit = sparse ? RMT_COMMIT_VIRTUAL : RMT_COMMIT_COMMITTED;
    to->category = 0;
}

/* ---- From RMT ------------------------------------------------------------------------------- */

static struct trace_create_image image_from_rmt(const struct rmt_image *image)
{
    return (struct trace_create_image){
        .size = image->size,
        .flags = (image->flags & RMT_IMAGE_SHAREABLE ? TRACE_FLAG_EXTERNAL : 0),
        .usage = bits_from_rmt(TABLE(image_usages), image->usage),
        .create_flags = bits_from_rmt(TABLE(image_flags), image->flags),
        .format = rmt_format_to_vulkan(image->format),
        .rmt_format = image->format.layout,
        .width = image->width,
        .height = image->height,
        .depth = image->depth,
        .layers = image->layers,
        .tiling =
            image->tiling == RMT_TILING_LINEAR ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
        .alignment = image->alignment,
        .mips = image->mip_levels,
        .samples = image->samples,
        .image_type = image->type,
    };
}

static void pool_from_rmt(const struct rmt_descriptor_pool *pool, struct trace_create_pool *to)
{
    pool_pairs pairs = {0};

    to->max_sets = pool->max_sets;
    for (; to->size_count < pool->size_count && to->size_count < RMT_MAX_POOL_SIZES;
         to->size_count++) {
        pairs[to->size_count][0] = pool->sizes[to->size_count].type;
        pairs[to->size_count][1] = pool->sizes[to->size_count].count;
    }
    memcpy((char *)to + POOL_PAIRS_OFFSET, pairs, sizeof pairs);
}

void trace_event_from_rmt(const struct rmt_resource_create *from, struct trace_event *event)
{
    uint32_t kind = value_from_rmt(TABLE(resource_types), from->type, TRACE_KIND_RMT_OTHER);
    union trace_fields *to = &event->as;

    switch (kind) {
    case TRACE_KIND_IMAGE:
        to->create_image = image_from_rmt(&from->image);
        break;
    case TRACE_KIND_BUFFER:
        to->create_buffer.size = from->buffer.size;
        to->create_buffer.create_flags = from->buffer.flags & BUFFER_FLAGS;
        to->create_buffer.usage = (from->buffer.usage & RMT_BUFFER_VULKAN_USAGE) |
                                  bits_from_rmt(TABLE(buffer_usages), from->buffer.usage);
        break;
    case TRACE_KIND_DESCRIPTOR_POOL:
        pool_from_rmt(&from->descriptor_pool, &to->create_pool);
        break;
    case TRACE_KIND_PIPELINE:
        to->create_object.stages = bits_from_rmt(TABLE(stages), from->pipeline.stages);
        break;
    case TRACE_KIND_QUERY_POOL:
        to->create_object.subtype = value_from_rmt(TABLE(query_types), from->query_heap.type, 0);
        break;
    case TRACE_KIND_RMT_OTHER:
        to->create_object.subtype = from->type;
        break;
    default:
        break;
    }
    event->type = trace_kind_create_event(kind);
    to->created.handle = from->id;
    to->created.kind = kind;
}
