#include "analysis/symbols/site.h"

#include <stdlib.h>
#include <string.h>

#include "base/program/bytes.h"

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
    /* ANGLE and Skia, where they are linked into a program */
    "rx::*", "gl::*", "egl::*", "angle::*", "GL_*", "EGL_*",
    "libskia*.so*", "libSkiaSharp.so*", "skgpu::*", "GrVk*::*", "GrGpu*::*", "GrResourceProvider::*",
    "GrSurfaceProxy*::*", "GrResourceAllocator::*",
    /* ggml, libplacebo and SDL */
    "libggml*.so*", "ggml_*", "libplacebo.so*", "libSDL?*.so*", "SDL_*",
    /* Mesa's Vulkan drivers */
    "libvulkan_*.so",
    /* Wine's graphics, and Direct3D on Vulkan: DXVK, vkd3d, vkd3d-proton and wined3d */
    "vulkan-1.dll", "opengl32.*", "win32u.dll",
    "d3d8.dll*", "d3d9.dll*", "d3d10*.dll*", "d3d11.dll*", "d3d12*.dll*", "dxgi.dll*", "ddraw.dll",
    "wined3d.dll", "libvkd3d*", "dxvk::*", "libdxvk_*",
    /* The standard libraries of C++ and Rust */
    "std::*", "__gnu_cxx::*", "libstdc++.so*", "libc++.so*", "/rustc/*",
};
// clang-format on

/* What starts a program or a thread says nothing of it, and differs between machines. */
static const char *const runtimes[] = {"libc.so*",  "ld-linux*",   "kernel32.dll",
                                       "ntdll.dll", "*CRTStartup", "__scrt_common_main*"};

/* Through these, an interpreter makes all its calls. */
static const char *const interfaces[] = {"libffi*.so*", "_ctypes*.so", "_cffi_backend*.so",
                                         "ffi_call*"};

/* A function name in the tree of paths, whose root is the innermost. */
struct caller {
    const struct caller *callee; /* NULL for a site, which stands for its first few names. */
    const char *label;
    const char *first_caller;
    bool forks; /* Paths go on from here in several ways, or end here and go on. */
    struct texts *texts;
};

static bool matches_any(const struct symbol_frame *frame, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (symbol_frame_matches(frame, patterns[i]))
            return true;
    }
    return false;
}

bool is_default_allocator(const char *text)
{
    return any_pattern_matches(default_allocators, LENGTH(default_allocators), text);
}

void classify_frame(struct symbol_frame *frame, const struct symbol_options *options)
{
    frame->is_allocator = matches_any(frame, options->allocators, options->allocator_count) ||
                          (!options->no_default_allocators &&
                           matches_any(frame, default_allocators, LENGTH(default_allocators)));
    frame->is_runtime = matches_any(frame, runtimes, LENGTH(runtimes));
}

/* Returns NULL if no frame is left. Unless allocators are skipped, the innermost one counts. */
static char *join_labels(struct symbol_stack *stack, bool skip_allocators, unsigned depth)
{
    char *site = NULL;

    for (size_t i = 0; i < stack->count && depth > 0; i++) {
        const struct symbol_frame *frame = &stack->frames[i];

        if (frame->is_runtime && (skip_allocators || site))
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

bool is_programs_frame(const struct symbol_frame *frame)
{
    return !frame->is_allocator && !frame->is_runtime;
}

static void note_caller(struct caller *callee, const char *label)
{
    callee->forks |= callee->first_caller && callee->first_caller != label;
    callee->first_caller = label;
}

static struct caller *add_caller(struct interner *callers, struct caller *callee, const char *label,
                                 struct texts *texts)
{
    const void *key[] = {callee, label};
    struct caller *caller = intern_entry(callers, key, sizeof key, sizeof *caller);
    if (!caller->label)
        *caller = (struct caller){callee, label, .texts = texts};
    if (callee)
        note_caller(callee, label);
    return caller;
}

void find_path(struct symbol_stack *stack, const struct symbol_options *options,
               struct interner *callers, struct texts *texts)
{
    if (!(stack->path = stack->site))
        return;
    stack->says_nothing =
        matches_any(&stack->frames[stack->site_frame], interfaces, LENGTH(interfaces));
    if (options->site_depth || stack->says_nothing)
        return;

    struct caller *last = add_caller(callers, NULL, stack->site, texts);
    struct bytes path = {0};
    const char *previous = NULL;
    unsigned depth = 0;
    put_bytes(&path, stack->site, strlen(stack->site));
    for (size_t i = stack->site_frame; i < stack->count && !stack->frames[i].is_runtime; i++) {
        const char *label = stack->frames[i].label;
        if (stack->frames[i].is_allocator)
            continue;
        if (++depth > DEFAULT_SITE_DEPTH && label != previous) { /* Recursion counts once. */
            last = add_caller(callers, last, label, texts);
            put_bytes(&path, " < ", 3);
            put_bytes(&path, label, strlen(label));
        }
        previous = label;
    }
    note_caller(last, "");
    put_text(&path, "");
    stack->outermost = last;
    stack->path = texts_take(texts, (char *)path.at);
}

/* For the caller to free. */
static char *label_of(const struct caller *caller)
{
    while (caller->callee && !caller->callee->forks)
        caller = caller->callee;
    if (!caller->callee)
        return new_text("%s", caller->label);

    const struct caller *callee = caller->callee;
    char *inner = label_of(callee);
    char *label = new_text("%s < %s%s", inner,
                           !callee->callee || callee->callee->forks ? "" : "... < ", caller->label);
    free(inner);
    return label;
}

const char *symbol_stack_label(const struct symbol_stack *stack)
{
    return stack->outermost ? texts_take(stack->outermost->texts, label_of(stack->outermost))
                            : stack->site;
}
