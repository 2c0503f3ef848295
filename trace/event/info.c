#include "trace/event/info.h"

#include <string.h>

#include "base/containers/array.h"
#include "base/text/utf8.h"

static void clean(char *text, size_t size)
{
    char copy[sizeof((struct trace_process *)0)->path];
    memcpy(copy, text, size);
    text_clean(text, size, copy, size);
}

#define CLEAN(member) clean(info->member, sizeof info->member)

void trace_info_clean(struct trace_info *info)
{
    CLEAN(process.name);
    CLEAN(process.path);
    CLEAN(process.host);
    CLEAN(process.os);
    CLEAN(process.cpu);
    CLEAN(gpu.name);
    CLEAN(gpu.driver);
    CLEAN(gpu.source_note);
}

const char *trace_gpu_source_name(uint32_t source)
{
    return source == TRACE_GPU_FROM_AMDGPU ? "amdgpu"
           : source == TRACE_GPU_FROM_FILE ? "file"
                                           : "vulkan";
}

bool trace_gpu_reports_are_tried(const struct trace_gpu *gpu)
{
    static const struct {
        uint32_t id;      /* VkDriverId */
        const char *name; /* For captures that lack the id. */
    } tried[] = {{3, "radv"}, {4, "NVIDIA"}};

    for (size_t i = 0; i < LENGTH(tried); i++) {
        if (gpu->driver_id ? gpu->driver_id == tried[i].id
                           : strncmp(gpu->driver, tried[i].name, strlen(tried[i].name)) == 0)
            return true;
    }
    return false;
}
