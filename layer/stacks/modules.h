/* The executable segments and Windows images that stacks of this process have passed through. Each
 * is described once and never forgotten, so a library that is loaded again at the same place is the
 * same module, and another library there is not. */
#pragma once

#include <stdatomic.h>

#include "base/system/pe.h"
#include "layer/stacks/memory.h"
#include "layer/stacks/wine.h"
#include "trace/event/event.h"

#define MAX_MODULES 4096
#define NO_MODULE 0

/* Stands in for a missing build-id, together with the path. */
struct file_stamp {
    uint64_t inode, size, seconds, nanoseconds;
};

/* Constant once published, but for `unloads`. */
struct code_module {
    struct trace_module segment;
    uintptr_t unwind_index;            /* .eh_frame_hdr, or 0. */
    struct memory_range unwind_data;   /* The readable segment that holds it. */
    struct pe_directory functions;     /* Of a Windows module, in place of the index. */
    const struct wine_image *image;    /* Of a Windows module; otherwise NULL. */
    bool enters_unix;                  /* Its frames were called by Windows code. */
    bool hidden;                       /* The Vulkan loader, a layer, or Wine's relay to them. */
    bool permanent;                    /* Cannot be unloaded before this code is. */
    uintptr_t first_page, build_id_at; /* Both 0 unless the build-id lies in the first page. */
    struct file_stamp stamp;
    _Alignas(8) _Atomic uint64_t unloads; /* The process's count when this was last seen loaded. */
    uint32_t tail_size;
    unsigned char tail[]; /* Of its event: the build-id, then the path. */
};

/* By number, from 1. A number must have come from module_at_locked(), on any thread. */
extern struct code_module *code_modules[MAX_MODULES];

/* These may be given any address. They take the dynamic linker's lock only before glibc 2.35, and
 * for a library without a build-id in its first page. None calls malloc(). */

/* NO_MODULE for generated code and data, and when modules or memory have run out. */
uint16_t module_at_locked(uintptr_t address);

/* True if the module is certainly still there. Otherwise ask module_at_locked(). */
bool module_is_loaded(const struct code_module *module, uintptr_t address);

/* False if there is certainly no module there. Otherwise ask module_at_locked(). */
bool module_may_be_at(uintptr_t address);
