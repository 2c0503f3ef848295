#include "cli/doctor/checks.h"

#include <string.h>

#include "base/text/units.h"
#include "cli/doctor/diagnosis.h"
#include "cli/input/input.h"
#include "trace/event/event.h"

static void describe_amdgpu(const struct trace_gpu *gpu)
{
    diagnose(DIAGNOSIS_DETAIL,
             "from amdgpu: chip 0x%04x, revision 0x%02x, family %u, engine %u MHz", gpu->device_id,
             gpu->revision, gpu->family, gpu->engine_max_mhz);
    diagnose(DIAGNOSIS_DETAIL, "memory %u MHz, %u-bit bus, %s/s", gpu->memory_max_mhz,
             gpu->bus_bits, show_bytes(gpu->bandwidth).text);
}

static void describe_gpu(const struct trace_gpu *gpu)
{
    diagnose(DIAGNOSIS_FINE, "captured %s%s%s", gpu->name, *gpu->driver ? ", driver " : "",
             gpu->driver);
    diagnose(DIAGNOSIS_DETAIL, "heaps: %s local, %s invisible, %s system",
             show_bytes(gpu->heap_size[TRACE_HEAP_LOCAL]).text,
             show_bytes(gpu->heap_size[TRACE_HEAP_INVISIBLE]).text,
             show_bytes(gpu->heap_size[TRACE_HEAP_SYSTEM]).text);
    if (gpu->source == TRACE_GPU_FROM_AMDGPU) {
        describe_amdgpu(gpu);
    } else if (*gpu->source_note) {
        diagnose(DIAGNOSIS_NOTE, "an AMD GPU, but described from Vulkan alone: %s",
                 gpu->source_note);
        diagnose(DIAGNOSIS_FIX, "for exact heaps and clocks, get access to /dev/dri/renderD* (the "
                                "group `render`; in a container, pass the device in)");
    } else {
        diagnose(DIAGNOSIS_DETAIL, "from Vulkan's properties, as this is not amdgpu");
    }
}

void check_gpus(const char *folder, size_t expected)
{
    struct inputs inputs = {0};

    if (!inputs_open(&inputs, folder)) {
        diagnose(DIAGNOSIS_PROBLEM, "the layer loads, but leaves no capture that can be read");
        diagnose(DIAGNOSIS_FIX, "run a program with VKRMV_LOG_LEVEL=debug to see why");
        return;
    }
    for (size_t i = 0; i < inputs.count; i++)
        describe_gpu(&inputs.at[i].capture->info.gpu);
    /* Two drivers for one GPU may share a capture, so this is no more than a note. */
    if (inputs.count < expected)
        diagnose(DIAGNOSIS_NOTE, "Vulkan lists %zu GPUs, which gave %zu captures", expected,
                 inputs.count);
    inputs_close(&inputs);
}
