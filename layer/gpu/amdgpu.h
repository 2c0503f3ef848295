/* The amdgpu probe: what the kernel knows of a GPU and Vulkan does not tell.
 *
 * It opens the render node for itself and sends its queries through plain libdrm. libdrm_amdgpu
 * would hand it the one counted handle that the driver in this process is using too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <amdgpu_drm.h>

#include "trace/event/info.h"

#define AMD_VENDOR_ID 0x1002

struct amdgpu_answers {
    struct drm_amdgpu_memory_info memory;
    struct drm_amdgpu_info_device device;
    uint64_t min_engine_khz, min_memory_khz; /* 0 before amdgpu 3.50. */
};

/* Queries the render node at `path`. On failure it returns false and writes the reason to `why`. */
bool amdgpu_query(const char *path, struct amdgpu_answers *answers, char *why, size_t why_size);

/* Overwrites the parts of `info` that the answers cover. `ram` is in bytes; 0 if unknown. */
void amdgpu_describe(struct trace_gpu *info, const struct amdgpu_answers *answers, uint64_t ram);
