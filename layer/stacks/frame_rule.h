/* How to get from one x86-64 frame to its caller's, reduced from the module's .eh_frame.
 *
 * The canonical frame address (CFA) is the caller's stack pointer, and the return address lies just
 * below it. Compilers give the CFA as an offset from rsp or rbp, so only those two are followed. */
#pragma once

#include "layer/stacks/modules.h"

enum frame_kind {
    FRAME_UNKNOWN, /* Code without unwind tables. */
    FRAME_LAST,    /* The outermost frame. */
    FRAME_FROM_SP, /* CFA = rsp + offset */
    FRAME_FROM_BP, /* CFA = rbp + offset */
    FRAME_COMPLEX, /* Needs a full unwinder: a signal frame, or some realigned stacks. */
};

/* One word, so that it can be read atomically. */
struct frame_rule {
    uint32_t offset;
    uint16_t module;
    uint8_t bp_slot; /* The caller's rbp is so many words below the CFA; 0 if it is still in rbp. */
    uint8_t kind;
};

/* The rule at an instruction of a loaded module, with `module` left as 0. Reads nothing outside
 * module->unwind_data. */
struct frame_rule frame_rule_at(const struct code_module *module, uintptr_t address);
