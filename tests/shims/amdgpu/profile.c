#include "tests/shims/amdgpu/node.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdlib.h>
#include <string.h>

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

#define RADEON_RX_6800_XT                                                                        \
    .family = AMDGPU_FAMILY_NV, .device_id = 0x73bf, .pci_revision = 0xc1,                       \
    .external_revision = 0x29, .gfx_version = 0x0a0300, .engines = 4, .units_per_array = 10,     \
    .min_engine_mhz = 500, .max_engine_mhz = 2250, .min_memory_mhz = 96, .max_memory_mhz = 1000, \
    .vram_type = AMDGPU_VRAM_TYPE_GDDR6, .bus_bits = 256, .vram = 16 * GIB, .gtt = 8 * GIB

static const struct profile profiles[] = {
    {.name = "discrete", .drm_minor = 54, RADEON_RX_6800_XT, .visible_vram = 256 * MIB},
    {.name = "rebar", .drm_minor = 61, RADEON_RX_6800_XT, .visible_vram = 16 * GIB},
    {
        .name = "apu", /* Radeon 680M */
        .drm_minor = 61,
        .family = AMDGPU_FAMILY_YC,
        .device_id = 0x1681,
        .pci_revision = 0xc8,
        .external_revision = 0x20,
        .gfx_version = 0x0a0303,
        .engines = 1,
        .units_per_array = 6,
        .min_engine_mhz = 200,
        .max_engine_mhz = 2200,
        .min_memory_mhz = 1000,
        .max_memory_mhz = 2400,
        .vram_type = AMDGPU_VRAM_TYPE_DDR5,
        .bus_bits = 128,
        .vram = 512 * MIB,
        .visible_vram = 512 * MIB,
        .gtt = 8 * GIB,
        .apu = true,
    },
};

static const char *const fault_names[] = {
    [FAULT_NO_NODE] = "no-node",           [FAULT_NO_PERMISSION] = "no-permission",
    [FAULT_OTHER_DRIVER] = "other-driver", [FAULT_DEVICE_QUERY] = "device-query",
    [FAULT_MEMORY_QUERY] = "memory-query", [FAULT_NO_FDINFO] = "no-fdinfo",
    [FAULT_CROWDED] = "crowded",           [FAULT_NO_EVENT] = "no-event",
    [FAULT_LOST_EVENTS] = "lost-events",   [FAULT_MOVED_FIELDS] = "moved-fields",
};

static const struct profile *chosen_profile = &profiles[0];
static int chosen_fault = -1;

static const char *profile_name(size_t index)
{
    return index < LENGTH(profiles) ? profiles[index].name : NULL;
}

static const char *fault_name(size_t index)
{
    return index < LENGTH(fault_names) ? fault_names[index] : NULL;
}

/* Returns the index of the name that `variable` holds, or `unset`. Any other name ends the process
 * before it starts, so that a typing error cannot pass for a test. */
static int choose(const char *what, const char *variable, const char *(*name)(size_t), int unset)
{
    const char *wanted = getenv(variable);

    if (!wanted || !*wanted)
        return unset;
    for (int i = 0; name(i); i++) {
        if (strcmp(name(i), wanted) == 0)
            return i;
    }
    fprintf(stderr, "with-amdgpu: there is no %s '%s'; choose from", what, wanted);
    for (size_t i = 0; name(i); i++)
        fprintf(stderr, " %s", name(i));
    fputc('\n', stderr);
    _Exit(2);
}

__attribute__((constructor)) static void read_choices(void)
{
    chosen_profile = &profiles[choose("profile", "AMDGPU_NODE_PROFILE", profile_name, 0)];
    chosen_fault = choose("fault", "AMDGPU_NODE_FAULT", fault_name, -1);
}

const struct profile *profile_current(void)
{
    return chosen_profile;
}

static bool called_by_radv(void)
{
    void *frames[32];
    int count = backtrace(frames, LENGTH(frames));

    for (int i = 0; i < count; i++) {
        Dl_info module;

        if (dladdr(frames[i], &module) && strstr(module.dli_fname, "libvulkan_radeon"))
            return true;
    }
    return false;
}

bool fault_is_chosen(enum fault fault)
{
    return chosen_fault == (int)fault;
}

bool fault_strikes(enum fault fault)
{
    return fault_is_chosen(fault) && !called_by_radv();
}
