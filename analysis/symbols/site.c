#include "analysis/symbols/site.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_SITE_DEPTH 3

/* Code that allocates on behalf of its caller. A prefix that programs also use for themselves, such
 * as `core::`, is matched by file instead. */
// clang-format off
static const char *const default_allocators[] = {
    /* Vulkan Memory Allocator */
    "vk_mem_alloc.h*", "vmaCreate*", "vmaAllocate*", "Vma*::*", "vma::*",
    /* Vulkan-Hpp */
    "vulkan/vulkan*.hpp", "vk::Device::*", "vk::raii::*", "vk::Dispatch*", "vk::detail::*",
    /* wgpu and Dawn */
    "wgpu::*", "wgpu_core::*", "wgpu_hal::*", "wgpu_native::*", "<wgpu*", "wgpuDevice*",
    "libwgpu_native.so*", "dawn::*", "libwebgpu_dawn.so*",
    /* Other Rust crates */
    "ash::*", "vulkano::*", "<vulkano::*", "gpu_alloc*::*", "<gpu_alloc*",
    /* Zink, ANGLE and the OpenGL libraries above them */
    "*_dri.so", "libgallium*.so", "libGL*.so*", "libEGL*.so*", "libOpenGL.so*", "libglapi.so*",
    /* Mesa's Vulkan drivers */
    "libvulkan_*.so",
    /* The standard libraries of C++ and Rust */
    "std::*", "__gnu_cxx::*", "libstdc++.so*", "libc++.so*", "/rustc/*",
};
// clang-format on

static bool matches_any(const struct symbol_frame *frame, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (symbol_frame_matches(frame, patterns[i]))
            return true;
    }
    return false;
}

bool is_allocator_frame(const struct symbol_frame *frame, const struct symbol_options *options)
{
    return matches_any(frame, options->allocators, options->allocator_count) ||
           (!options->no_default_allocators &&
            matches_any(frame, default_allocators, LENGTH(default_allocators)));
}

/* What starts a program or a thread says nothing of it, and differs between machines. */
static bool is_runtime(const struct symbol_frame *frame)
{
    return frame->module && (pattern_matches("libc.so*", frame->module) ||
                             pattern_matches("ld-linux*", frame->module));
}

/* Returns NULL if no frame is left. Unless allocators are skipped, the innermost one counts. */
static char *join_labels(struct symbol_stack *stack, bool skip_allocators, unsigned depth)
{
    char *site = NULL;

    for (size_t i = 0; i < stack->count && depth > 0; i++) {
        const struct symbol_frame *frame = &stack->frames[i];

        if (is_runtime(frame) && (skip_allocators || site))
            break;
        if (skip_allocators && frame->is_allocator)
            continue;
        if (!site)
            stack->site_frame = i;

        char *longer = site ? new_text("%s < %s", site, frame->label) : must(strdup(frame->label));
        free(site);
        site = longer;
        depth--;
    }
    return site;
}

void find_site(struct symbol_stack *stack, const struct symbol_options *options,
               struct texts *texts)
{
    unsigned depth = options->site_depth ? options->site_depth : DEFAULT_SITE_DEPTH;
    char *site = join_labels(stack, true, depth);

    /* On an allocator's own thread there is nothing else to name. */
    if (!site)
        site = join_labels(stack, false, depth);
    stack->site = site ? texts_take(texts, site) : NULL;
}
