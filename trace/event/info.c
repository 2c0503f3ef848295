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
    CLEAN(identity.label);

    struct trace_identity *identity = &info->identity;
    if (identity->command_size > sizeof identity->command)
        identity->command_size = 0;
    if (identity->command_size)
        identity->command[identity->command_size - 1] = 0;
}

const char *trace_info_name(const struct trace_info *info)
{
    return *info->identity.label ? info->identity.label : info->process.name;
}

const char *trace_next_argument(const struct trace_info *info, const char *previous)
{
    const char *next = previous ? previous + strlen(previous) + 1 : info->identity.command;
    return next < info->identity.command + info->identity.command_size ? next : NULL;
}

unsigned trace_info_omitted_arguments(const struct trace_info *info)
{
    return info->process.omitted_arguments;
}

static const char *first_argument(const struct trace_info *info)
{
    const char *program = trace_next_argument(info, NULL);
    return program ? trace_next_argument(info, program) : NULL;
}

/* Whether `part` is what would be stored of `whole` if more of its arguments were left out. */
static bool is_abridged(const struct trace_info *part, const struct trace_info *whole)
{
    uint64_t omitted = trace_info_omitted_arguments(whole);
    const char *wanted = first_argument(part);
    for (const char *at = first_argument(whole); at; at = trace_next_argument(whole, at)) {
        if (wanted && strcmp(wanted, at) == 0)
            wanted = trace_next_argument(part, wanted);
        else
            omitted++;
    }
    return !wanted && omitted == trace_info_omitted_arguments(part);
}

bool trace_arguments_may_match(const struct trace_info *a, const struct trace_info *b)
{
    return !a->identity.command_size == !b->identity.command_size &&
           (is_abridged(a, b) || is_abridged(b, a));
}

bool trace_same_arguments(const struct trace_info *a, const struct trace_info *b)
{
    return !trace_info_omitted_arguments(a) && !trace_info_omitted_arguments(b) &&
           trace_arguments_may_match(a, b);
}

const char *trace_residency_name(uint32_t residency)
{
    return residency == TRACE_RESIDENCY_ASSUMED    ? "assumed"
           : residency == TRACE_RESIDENCY_MEASURED ? "measured"
                                                   : "incomplete";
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
