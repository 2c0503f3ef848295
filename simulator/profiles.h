/* The GPUs that can be simulated, and the variables that choose one for a process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIMULATOR_GPU_VARIABLE "SIMULATED_AMDGPU"       /* A profile's name. */
#define SIMULATOR_VRAM_VARIABLE "SIMULATED_AMDGPU_VRAM" /* In MiB, if not the profile's own. */

/* What the kernel says of one chip. Versions have a byte each for major, minor and revision. */
struct chip {
    uint32_t family, device_id, pci_revision, chip_revision, external_revision;
    uint32_t gfx_version, copy_engine_version;
    uint32_t address_config; /* The register GB_ADDR_CONFIG, which decides how images are tiled. */
    uint32_t engines, arrays_per_engine, units_per_array, backends, cache_blocks, vector_registers;
    uint32_t l2_cache_kib; /* Reported from RDNA 3 on. */
    uint32_t min_engine_mhz, max_engine_mhz, min_memory_mhz, max_memory_mhz;
    uint32_t vram_type, bus_bits;
    bool apu;
};

struct profile {
    const char *name, *alias; /* The second may be NULL. */
    const char *description;
    const struct chip *chip;
    uint64_t vram, visible_vram, gtt; /* Bytes. */
    int drm_minor;                    /* The version of amdgpu, which stands for the kernel's. */
};

/* NULL past the last. */
const struct profile *profile_at(size_t index);

/* By its name or alias, in any case. NULL if there is none. */
const struct profile *profile_find(const char *name);

/* RADV rounds a card's VRAM up to a multiple of this. */
#define PROFILE_VRAM_STEP_MIB 256

/* The same GPU, on which RADV offers so many bytes of device-local memory. */
struct profile profile_with_vram(const struct profile *profile, uint64_t bytes);
