/* The Windows side of a process under Wine.
 *
 * Wine runs Unix code, such as Vulkan, on a stack of its own. Its ntdll.so switches to that stack
 * and saves the Windows registers there. Where it saves them is no interface, so they are believed
 * only if the thread's block (TEB) points to them at an offset that a known Wine uses, they lie
 * just above the frame in ntdll.so, the stack pointer is within the TEB's bounds, and the return
 * address follows a call in a loaded module.
 *
 * Everything here is safe in a signal handler, and keeps errno. */
#pragma once

#include "layer/stacks/memory.h"
#include "trace/event/event.h"

#define WINE_UNIX_LIBRARY "ntdll.so"

/* The Windows code that called into Unix. */
struct wine_caller {
    uintptr_t pc, sp, fp;
    struct memory_range stack; /* Readable, from `sp` or below to the base of the Windows stack. */
};

/* `sp` is that of the innermost frame in WINE_UNIX_LIBRARY, and `known` is as in memory.h. Returns
 * TRACE_STACK_WHOLE if the caller was found, and otherwise why the stack ends here. */
enum trace_stack_extent wine_find_caller(uintptr_t sp, struct memory_range *known,
                                         struct wine_caller *caller);

#define WINE_MAX_NAME 64

/* What the Windows loader says of a program or DLL. */
struct wine_image {
    uintptr_t base, entry_point, name_at;
    uint32_t size, time_stamp;
    uint16_t name_size;           /* In bytes, of UTF-16. */
    uint16_t name[WINE_MAX_NAME]; /* Without a folder, and perhaps cut short. */
    bool is_program;
};

/* These find nothing until wine_find_caller() has been called on some thread. */

bool wine_has_image_at(uintptr_t address);
bool wine_find_image(uintptr_t address, struct wine_image *image);

/* Makes no system call while the loader's list stays as it is. */
bool wine_image_is_loaded(const struct wine_image *image);
