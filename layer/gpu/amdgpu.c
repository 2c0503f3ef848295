#include "layer/gpu/amdgpu.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <xf86drm.h>

#include "base/containers/array.h"
#include "rmt/rmt.h"
#include "trace/event/event.h"

/* The minimum clocks follow tcc_disabled_mask. libdrm 2.4.114's header ends there. */
#define MIN_CLOCKS_OFFSET (offsetof(struct drm_amdgpu_info_device, tcc_disabled_mask) + 8)

/* Boards come in multiples of this. The kernel reports a little less: firmware keeps the rest. */
#define VRAM_STEP (UINT64_C(256) << 20)

/* The kernel's AMDGPU_VRAM_TYPE_*, of which older headers lack the last few. */
static const struct {
    uint32_t kernel_type;
    enum rmt_memory_type rmt_type;
    uint32_t ops_per_clock;
} memory_types[] = {
    {2, RMT_MEMORY_DDR2, 2},  {5, RMT_MEMORY_GDDR5, 4},   {6, RMT_MEMORY_HBM, 2},
    {7, RMT_MEMORY_DDR3, 2},  {8, RMT_MEMORY_DDR4, 2},    {9, RMT_MEMORY_GDDR6, 16},
    {10, RMT_MEMORY_DDR5, 4}, {11, RMT_MEMORY_LPDDR4, 2}, {12, RMT_MEMORY_LPDDR5, 4},
};

/* Returns 0 or -errno. A kernel that knows fewer fields leaves the others zero. */
static int query(int fd, uint32_t what, void *answer, size_t size)
{
    struct drm_amdgpu_info request = {
        .return_pointer = (uintptr_t)answer,
        .return_size = size,
        .query = what,
    };

    memset(answer, 0, size);
    return drmCommandWrite(fd, DRM_AMDGPU_INFO, &request, sizeof(request));
}

static int query_device(int fd, struct amdgpu_answers *answers)
{
    union {
        struct drm_amdgpu_info_device device;
        uint64_t words[MIN_CLOCKS_OFFSET / 8 + 2];
    } answer;
    int error = query(fd, AMDGPU_INFO_DEV_INFO, &answer, sizeof(answer));

    answers->device = answer.device;
    answers->min_engine_khz = answer.words[MIN_CLOCKS_OFFSET / 8];
    answers->min_memory_khz = answer.words[MIN_CLOCKS_OFFSET / 8 + 1];
    return error;
}

/* To another driver the same request number means something else, so this comes first. */
static bool is_amdgpu(int fd, char *why, size_t why_size)
{
    drmVersion *version = drmGetVersion(fd);
    const char *name = version && version->name ? version->name : "unknown";
    bool matches = strcmp(name, "amdgpu") == 0;

    if (!matches)
        snprintf(why, why_size, "the kernel driver is %s, not amdgpu", name);
    drmFreeVersion(version);
    return matches;
}

static bool query_all(int fd, struct amdgpu_answers *answers, char *why, size_t why_size)
{
    int error;

    if ((error = query_device(fd, answers)))
        snprintf(why, why_size, "amdgpu's device query failed: %s", strerror(-error));
    else if ((error = query(fd, AMDGPU_INFO_MEMORY, &answers->memory, sizeof(answers->memory))))
        snprintf(why, why_size, "amdgpu's memory query failed: %s", strerror(-error));
    return !error;
}

bool amdgpu_query(const char *path, struct amdgpu_answers *answers, char *why, size_t why_size)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);

    if (fd < 0) {
        snprintf(why, why_size, "cannot open %s: %s", path, strerror(errno));
        return false;
    }

    bool answered = is_amdgpu(fd, why, why_size) && query_all(fd, answers, why, why_size);

    close(fd);
    return answered;
}

static void describe_heaps(struct trace_gpu *info, const struct amdgpu_answers *answers,
                           uint64_t ram)
{
    uint64_t vram = answers->memory.vram.total_heap_size;
    uint64_t visible = answers->memory.cpu_accessible_vram.total_heap_size;
    uint64_t gtt = answers->memory.gtt.total_heap_size;

    /* An APU's share of RAM can be any size. */
    if (!(answers->device.ids_flags & AMDGPU_IDS_FLAGS_FUSION))
        vram = (vram + VRAM_STEP - 1) / VRAM_STEP * VRAM_STEP;
    /* Over nine tenths is a resizable BAR, and drivers then offer no invisible heap. */
    if (visible > vram - vram / 10)
        visible = vram;

    info->heap_size[TRACE_HEAP_LOCAL] = visible;
    info->heap_size[TRACE_HEAP_INVISIBLE] = vram - visible;
    info->heap_size[TRACE_HEAP_SYSTEM] = ram && ram < gtt && !info->simulated ? ram : gtt;
}

void amdgpu_describe(struct trace_gpu *info, const struct amdgpu_answers *answers, uint64_t ram)
{
    const struct drm_amdgpu_info_device *device = &answers->device;

    info->source = TRACE_GPU_FROM_AMDGPU;
    info->family = device->family;
    info->device_id = device->device_id;
    info->revision = device->pci_rev;
    info->engine_min_mhz = answers->min_engine_khz / 1000;
    info->engine_max_mhz = device->max_engine_clock / 1000;
    info->memory_min_mhz = answers->min_memory_khz / 1000;
    info->memory_max_mhz = device->max_memory_clock / 1000;
    info->bus_bits = device->vram_bit_width;
    for (size_t i = 0; i < LENGTH(memory_types); i++) {
        if (memory_types[i].kernel_type == device->vram_type) {
            info->memory_type = memory_types[i].rmt_type;
            info->memory_ops_per_clock = memory_types[i].ops_per_clock;
        }
    }
    info->bandwidth =
        device->max_memory_clock * 1000 * info->memory_ops_per_clock * info->bus_bits / 8;
    describe_heaps(info, answers, ram);
}
