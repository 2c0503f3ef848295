/* The chips' figures are those that real ones reported to Mesa, which keeps them for its own tests
 * in src/amd/common/amdgpu_devices.c. That record has no clocks for the Steam Deck, so those come
 * from its specification. */
#include "simulator/profiles.h"

#include <strings.h>

#include "base/containers/array.h"

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* The kernel's AMDGPU_FAMILY_* and AMDGPU_VRAM_TYPE_*, some of which older headers lack. */
enum {
    FAMILY_NV = 143,
    FAMILY_VGH = 144,
    FAMILY_GC_11_0_0 = 145,
    FAMILY_YC = 146,
    FAMILY_GC_12_0_0 = 152,
    VRAM_GDDR6 = 9,
    VRAM_DDR5 = 10,
};

// clang-format off
static const struct chip vangogh = {
    .family = FAMILY_VGH, .device_id = 0x163f, .pci_revision = 0xae, .chip_revision = 0,
    .external_revision = 0x01, .gfx_version = 0x0a0301, .copy_engine_version = 0x050201,
    .address_config = 0x142, .engines = 1, .arrays_per_engine = 1, .units_per_array = 8,
    .backends = 2, .cache_blocks = 4, .vector_registers = 1024,
    .min_engine_mhz = 200, .max_engine_mhz = 1600, .min_memory_mhz = 400, .max_memory_mhz = 687,
    .vram_type = VRAM_DDR5, .bus_bits = 256, .apu = true,
};

static const struct chip rembrandt = {
    .family = FAMILY_YC, .device_id = 0x1681, .pci_revision = 0xc8, .chip_revision = 2,
    .external_revision = 0x20, .gfx_version = 0x0a0303, .copy_engine_version = 0x050203,
    .address_config = 0x242, .engines = 1, .arrays_per_engine = 2, .units_per_array = 6,
    .backends = 4, .cache_blocks = 4, .vector_registers = 1024,
    .min_engine_mhz = 200, .max_engine_mhz = 2200, .min_memory_mhz = 1000, .max_memory_mhz = 2400,
    .vram_type = VRAM_DDR5, .bus_bits = 128, .apu = true,
};

static const struct chip navi21 = {
    .family = FAMILY_NV, .device_id = 0x73bf, .pci_revision = 0xc1, .chip_revision = 1,
    .external_revision = 0x29, .gfx_version = 0x0a0300, .copy_engine_version = 0x050200,
    .address_config = 0x444, .engines = 4, .arrays_per_engine = 2, .units_per_array = 10,
    .backends = 16, .cache_blocks = 16, .vector_registers = 1024,
    .min_engine_mhz = 500, .max_engine_mhz = 2250, .min_memory_mhz = 96, .max_memory_mhz = 1000,
    .vram_type = VRAM_GDDR6, .bus_bits = 256,
};

static const struct chip navi33 = {
    .family = FAMILY_GC_11_0_0, .device_id = 0x7480, .pci_revision = 0xcf, .chip_revision = 0,
    .external_revision = 0x10, .gfx_version = 0x0b0002, .copy_engine_version = 0x060002,
    .address_config = 0x343, .engines = 2, .arrays_per_engine = 2, .units_per_array = 8,
    .backends = 8, .cache_blocks = 8, .vector_registers = 1024, .l2_cache_kib = 2048,
    .min_engine_mhz = 255, .max_engine_mhz = 2356, .min_memory_mhz = 96, .max_memory_mhz = 1124,
    .vram_type = VRAM_GDDR6, .bus_bits = 128,
};

static const struct chip navi48 = {
    .family = FAMILY_GC_12_0_0, .device_id = 0x7550, .pci_revision = 0xc0, .chip_revision = 1,
    .external_revision = 0x51, .gfx_version = 0x0c0001, .copy_engine_version = 0x070001,
    .address_config = 0x8200545, .engines = 4, .arrays_per_engine = 2, .units_per_array = 8,
    .backends = 16, .cache_blocks = 32, .vector_registers = 1536, .l2_cache_kib = 8192,
    .min_engine_mhz = 500, .max_engine_mhz = 2460, .min_memory_mhz = 96, .max_memory_mhz = 1258,
    .vram_type = VRAM_GDDR6, .bus_bits = 256,
};

static const struct profile profiles[] = {
    /* Name, alias, description, chip, VRAM, visible VRAM, GTT, amdgpu 3.x */
    {"steam-deck", NULL, "Steam Deck (RDNA 2), with 6 GiB of shared memory as VRAM",
     &vangogh, 1 * GIB, 1 * GIB, 8128 * MIB, 61},
    {"radeon-680m", "apu", "Radeon 680M (RDNA 2), with 5.7 GiB of shared memory as VRAM",
     &rembrandt, 512 * MIB, 512 * MIB, 8 * GIB, 61},
    {"rx-6800-xt", "rebar", "Radeon RX 6800 XT (RDNA 2), 16 GiB",
     &navi21, 16 * GIB, 16 * GIB, 8 * GIB, 61},
    {"rx-6800-xt-small-bar", "discrete", "The same, with only 256 MiB visible to the CPU",
     &navi21, 16 * GIB, 256 * MIB, 8 * GIB, 54},
    {"rx-7600", NULL, "Radeon RX 7600 (RDNA 3), 8 GiB",
     &navi33, 8 * GIB, 8 * GIB, 8 * GIB, 61},
    {"rx-9070-xt", NULL, "Radeon RX 9070 XT (RDNA 4), 16 GiB",
     &navi48, 16 * GIB, 16 * GIB, 8 * GIB, 61},
};
// clang-format on

const struct profile *profile_at(size_t index)
{
    return index < LENGTH(profiles) ? &profiles[index] : NULL;
}

const struct profile *profile_find(const char *name)
{
    for (const struct profile *at = profiles; at < profiles + LENGTH(profiles); at++) {
        if (!strcasecmp(name, at->name) || (at->alias && !strcasecmp(name, at->alias)))
            return at;
    }
    return NULL;
}

struct profile profile_with_vram(const struct profile *profile, uint64_t bytes)
{
    struct profile changed = *profile;
    const bool all_visible = profile->visible_vram == profile->vram;

    /* On an APU, RADV offers two thirds of VRAM plus GTT as device-local. */
    if (profile->chip->apu) {
        changed.vram = bytes < profile->vram ? bytes : profile->vram;
        changed.gtt = bytes / 2 * 3 - changed.vram;
    } else {
        changed.vram = bytes;
    }
    if (all_visible || changed.vram < profile->visible_vram)
        changed.visible_vram = changed.vram;
    return changed;
}
