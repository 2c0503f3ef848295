/* How to get from one frame to its caller's, reduced from the module's .eh_frame.
 *
 * The canonical frame address (CFA) is usually the caller's stack pointer. Compilers describe a
 * frame from the stack pointer or the frame pointer, so no other register is followed. */
#pragma once

#include "layer/stacks/modules.h"

enum frame_kind {
    FRAME_UNKNOWN, /* No table describes it, or none that can be followed. */
    FRAME_LAST,    /* The outermost frame. */
    FRAME_CALLED,
    FRAME_SIGNAL, /* Its "caller" was interrupted, perhaps on another stack. */
};

enum value_base {
    BASE_LOST, /* The value cannot be found. */
    BASE_SP,
    BASE_FP,
    BASE_LINK,
    BASE_CFA,
    BASE_COUNT,
};

/* base + offset, or the word at that address. */
struct value_rule {
    int32_t offset;
    uint16_t base;
    uint16_t indirect;
};

/* It has no padding, so memcmp() compares two. */
struct frame_rule {
    uint32_t kind;
    struct value_rule cfa;
    struct value_rule sp, fp, pc, link; /* The caller's. */
};

/* The rule at an instruction of a module. Reads only what is readable of module->unwind_data. */
struct frame_rule frame_rule_at(const struct code_module *module, uintptr_t address);
