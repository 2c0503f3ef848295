#include "simulator/node/node.h"

#include <errno.h>
#include <string.h>

/* The kernel's structures, with the fields that older libdrm headers lack. */
struct engine_info {
    uint32_t major, minor;
    uint64_t capabilities;
    uint32_t start_alignment, size_alignment, rings, discovery_version;
};

struct device_tail {
    uint64_t min_engine_khz, min_memory_khz;
    uint32_t l0_cache_kib, scalar_caches, scalar_data_kib, scalar_code_kib, l1_cache_kib;
    uint32_t l2_cache_kib;
};

#define OFFSET_AFTER(field)                           \
    (offsetof(struct drm_amdgpu_info_device, field) + \
     sizeof(((struct drm_amdgpu_info_device *)0)->field))
#define PCIE_GENERATION_OFFSET OFFSET_AFTER(num_hw_gfx_contexts)
#define PCIE_LANES_OFFSET OFFSET_AFTER(max_gs_waves_per_vgt)
#define TAIL_OFFSET OFFSET_AFTER(tcc_disabled_mask)

static void copy_string(char *to, __kernel_size_t *length, const char *text)
{
    size_t needed = strlen(text);

    if (to)
        memcpy(to, text, needed < *length ? needed : *length);
    *length = needed;
}

int info_version(struct client *client, int fd, void *argument)
{
    struct drm_version *version = argument;

    version->version_major = 3;
    version->version_minor = profile_current()->drm_minor;
    version->version_patchlevel = 0;
    copy_string(version->name, &version->name_len, "amdgpu");
    copy_string(version->date, &version->date_len, "20150101");
    copy_string(version->desc, &version->desc_len, "AMD GPU");
    return 0;
}

int info_capability(struct client *client, int fd, void *argument)
{
    struct drm_get_cap *cap = argument;

    if (cap->capability == DRM_CAP_PRIME)
        cap->value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
    else
        cap->value =
            cap->capability == DRM_CAP_SYNCOBJ || cap->capability == DRM_CAP_SYNCOBJ_TIMELINE;
    return 0;
}

/* Copies what fits and leaves the rest alone, as the kernel does. */
static int reply(const struct drm_amdgpu_info *request, const void *data, size_t size)
{
    memcpy((void *)(uintptr_t)request->return_pointer, data,
           size < request->return_size ? size : request->return_size);
    return 0;
}

static int reply_32(const struct drm_amdgpu_info *request, uint32_t value)
{
    return reply(request, &value, sizeof(value));
}

static int reply_64(const struct drm_amdgpu_info *request, uint64_t value)
{
    return reply(request, &value, sizeof(value));
}

static struct drm_amdgpu_info_device describe_device(const struct chip *gpu)
{
    struct drm_amdgpu_info_device device = {
        .device_id = gpu->device_id,
        .chip_rev = gpu->chip_revision,
        .external_rev = gpu->external_revision,
        .pci_rev = gpu->pci_revision,
        .family = gpu->family,
        .num_shader_engines = gpu->engines,
        .num_shader_arrays_per_engine = gpu->arrays_per_engine,
        .gpu_counter_freq = 100000,
        .max_engine_clock = gpu->max_engine_mhz * UINT64_C(1000),
        .max_memory_clock = gpu->max_memory_mhz * UINT64_C(1000),
        .cu_active_number = gpu->engines * gpu->arrays_per_engine * gpu->units_per_array,
        .enabled_rb_pipes_mask = (1u << gpu->backends) - 1,
        .num_rb_pipes = gpu->backends,
        .num_hw_gfx_contexts = 8,
        .ids_flags = gpu->apu ? AMDGPU_IDS_FLAGS_FUSION : 0,
        .virtual_address_offset = 0x200000,
        .virtual_address_max = UINT64_C(0x800000000000),
        .virtual_address_alignment = 4096,
        .pte_fragment_size = 0x200000,
        .gart_page_size = 4096,
        .vram_type = gpu->vram_type,
        .vram_bit_width = gpu->bus_bits,
        .wave_front_size = 32,
        .num_shader_visible_vgprs = gpu->vector_registers,
        .num_cu_per_sh = gpu->units_per_array,
        .num_tcc_blocks = gpu->cache_blocks,
        .high_va_offset = UINT64_C(0xffff800000000000),
        .high_va_max = UINT64_C(0xffffffffffe00000),
    };

    for (uint32_t engine = 0; engine < gpu->engines; engine++) {
        for (uint32_t array = 0; array < gpu->arrays_per_engine; array++)
            device.cu_bitmap[engine][array] = (1u << gpu->units_per_array) - 1;
    }
    return device;
}

static int reply_device(const struct drm_amdgpu_info *request, const struct chip *gpu)
{
    struct drm_amdgpu_info_device device = describe_device(gpu);
    struct device_tail tail = {0};
    char bytes[TAIL_OFFSET + sizeof(tail)];

    if (gpu->l2_cache_kib) /* The smaller caches are the same on all these chips. */
        tail = (struct device_tail){0, 0, 32, 1, 16, 32, 256, gpu->l2_cache_kib};
    tail.min_engine_khz = gpu->min_engine_mhz * UINT64_C(1000);
    tail.min_memory_khz = gpu->min_memory_mhz * UINT64_C(1000);
    memcpy(bytes, &device, TAIL_OFFSET);
    /* On a slow link RADV would keep its command memory out of VRAM. */
    memcpy(bytes + PCIE_GENERATION_OFFSET, &(uint32_t){4}, sizeof(uint32_t));
    memcpy(bytes + PCIE_LANES_OFFSET, &(uint32_t){16}, sizeof(uint32_t));
    memcpy(bytes + TAIL_OFFSET, &tail, sizeof(tail));
    return reply(request, bytes, sizeof(bytes));
}

/* RADV takes the copy engine for granted when a swapchain has to copy its images. */
static int reply_engine(const struct drm_amdgpu_info *request, const struct chip *gpu)
{
    static const uint32_t rings[] = {
        [AMDGPU_HW_IP_GFX] = 0x1, [AMDGPU_HW_IP_COMPUTE] = 0xf, [AMDGPU_HW_IP_DMA] = 0x1};
    uint32_t type = request->query_hw_ip.type;
    uint32_t version = type == AMDGPU_HW_IP_DMA ? gpu->copy_engine_version : gpu->gfx_version;
    struct engine_info engine = {
        .major = version >> 16,
        .start_alignment = 32,
        .size_alignment = 32,
        .rings = type < LENGTH(rings) ? rings[type] : 0,
        .discovery_version = version,
    };

    return reply(request, &engine, sizeof(engine));
}

static struct drm_amdgpu_heap_info describe_heap(uint64_t size, uint64_t requested)
{
    return (struct drm_amdgpu_heap_info){
        .total_heap_size = size,
        .usable_heap_size = size,
        .heap_usage = requested < size ? requested : size,
        .max_allocation = size / 4 * 3,
    };
}

int info_query(struct client *client, int fd, void *argument)
{
    const struct drm_amdgpu_info *request = argument;
    const struct profile *gpu = profile_current();
    const struct usage usage = buffers_total();
    const uint64_t in_vram = usage.vram - usage.evicted;
    const struct drm_amdgpu_memory_info memory = {
        .vram = describe_heap(gpu->vram, in_vram),
        .cpu_accessible_vram = describe_heap(
            gpu->visible_vram, gpu->visible_vram == gpu->vram ? in_vram : usage.visible_vram),
        .gtt = describe_heap(gpu->gtt, usage.gtt + usage.evicted),
    };
    const struct drm_amdgpu_info_firmware firmware = {.ver = 100, .feature = 44};

    switch (request->query) {
    case AMDGPU_INFO_ACCEL_WORKING:
    case AMDGPU_INFO_HW_IP_COUNT:
        return reply_32(request, 1);
    case AMDGPU_INFO_DEV_INFO:
        return reply_device(request, gpu->chip);
    case AMDGPU_INFO_MEMORY:
        return reply(request, &memory, sizeof(memory));
    case AMDGPU_INFO_HW_IP_INFO:
        return reply_engine(request, gpu->chip);
    case AMDGPU_INFO_FW_VERSION:
        return reply(request, &firmware, sizeof(firmware));
    case AMDGPU_INFO_READ_MMR_REG: /* The only one read on these chips is GB_ADDR_CONFIG. */
        return reply_32(request, gpu->chip->address_config);
    case AMDGPU_INFO_VRAM_USAGE:
        return reply_64(request, memory.vram.heap_usage);
    case AMDGPU_INFO_VIS_VRAM_USAGE:
        return reply_64(request, memory.cpu_accessible_vram.heap_usage);
    case AMDGPU_INFO_GTT_USAGE:
        return reply_64(request, memory.gtt.heap_usage);
    default:
        return -EINVAL;
    }
}
