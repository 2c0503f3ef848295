/* Whether a pattern might match what is not known of a stack. */
#include <string.h>

#include "analysis/symbols/site.h"
#include "base/containers/array.h"

/* Libraries that every Vulkan program runs on, beside those of the built-in allocators. */
// clang-format off
static const char *const platform_modules[] = {
    "libc.so*", "ld-linux*", "libpthread.so*", "libdl.so*", "libgcc_s.so*", "libgomp.so*",
    "libomp.so*", "lib?san.so*", "libvulkan.so*", "libVkLayer*", "libnvidia-*", "amdvlk*",
    "ntdll.*", "kernel32.dll", "kernelbase.dll", "ucrtbase.dll", "msvcrt.dll", "user32.dll",
    "win32u.*", "winevulkan.*",
};

/* Prefixes of functions in those libraries that the allocators' patterns do not cover. */
static const char *const platform_functions[] = {
    "zink_*", "st_*", "_mesa_*", "radv_*", "anv_*", "nvk_*", "tu_*", "lvp_*", "wsi_*", "pl_*",
    "vkd3d_*", "d3d12_*", "wined3d_*", "*mesa/*", "*gallium/*",
};

/* What a program's own file holds of the code that starts it or a thread. */
static const char *const startup_functions[] = {
    "_start", "__libc_start*", "start_thread", "clone*", "__clone*", "*CRTStartup",
    "__scrt_common_main*",
};

static const char *const module_patterns[] = {
    "*.so", "*.so.*", "*.so\\*", "*.dll", "*.dll\\*", "*.exe", "*.exe\\*", "*+0x*",
};
// clang-format on

/* A frame's module and offset are always known, so such a pattern leaves no doubt. */
static bool names_module(const char *pattern)
{
    return !strstr(pattern, " < ") &&
           any_pattern_matches(module_patterns, LENGTH(module_patterns), pattern);
}

static bool names_platform_code(const char *pattern)
{
    return is_default_allocator(pattern) ||
           any_pattern_matches(platform_functions, LENGTH(platform_functions), pattern);
}

/* The allocators' patterns are for functions too, and must not catch a program named ggml_bench. */
static bool is_platform_frame(const struct symbol_frame *frame)
{
    return frame->module && (strstr(frame->module, ".so") || strstr(frame->module, ".dll")) &&
           (is_default_allocator(frame->module) ||
            any_pattern_matches(platform_modules, LENGTH(platform_modules), frame->module));
}

/* The outermost frame above the C library is _start, whether or not it has a symbol. */
static bool is_startup_frame(const struct symbol_stack *stack, size_t index)
{
    const char *function = stack->frames[index].function;

    if (function)
        return any_pattern_matches(startup_functions, LENGTH(startup_functions), function);
    return index && index + 1 == stack->count && stack->frames[index - 1].is_runtime;
}

/* What the frame lacks, if that could hide a match. */
static enum stack_doubt doubt_of(const struct symbol_stack *stack, size_t index,
                                 const char *pattern)
{
    const struct symbol_frame *frame = &stack->frames[index];

    if ((frame->function && frame->file) || is_startup_frame(stack, index))
        return DOUBT_NONE;
    if (is_platform_frame(frame) && (frame->is_runtime || !names_platform_code(pattern)))
        return DOUBT_NONE;
    return frame->function ? DOUBT_NO_DEBUG_INFO : DOUBT_UNNAMED;
}

struct stack_match symbol_stack_may_match(const struct symbol_stack *stack, const char *pattern)
{
    if (symbol_stack_matches(stack, pattern))
        return (struct stack_match){MATCH_YES};
    if (stack->cut)
        return (struct stack_match){MATCH_MAYBE, stack->count ? DOUBT_CUT : DOUBT_NO_STACK};

    struct stack_match match = {MATCH_NO};
    if (names_module(pattern))
        return match;
    for (size_t i = 0; i < stack->count; i++) {
        const enum stack_doubt doubt = doubt_of(stack, i, pattern);

        if (doubt > match.doubt)
            match = (struct stack_match){MATCH_MAYBE, doubt, &stack->frames[i]};
    }
    return match;
}
