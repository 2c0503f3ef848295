/* All that the walk knows of each processor. On any other, stacks are left out. */
#pragma once

#include "layer/stacks/frame_rule.h"

#define WORD sizeof(uintptr_t)

/* DWARF_*            the numbers of the stack pointer, the frame pointer and the return address
 * RECORD_ALIGNMENT   of a frame record: the caller's frame pointer, then the return address
 * CALLS_PUSH         whether a call puts the return address at the top of the new frame */
#if defined(__x86_64__) && defined(__LP64__)
#define DWARF_SP 7
#define DWARF_FP 6
#define DWARF_RETURN 16
#define RECORD_ALIGNMENT 16
#define CALLS_PUSH true
#elif defined(__i386__)
#define DWARF_SP 4
#define DWARF_FP 5
#define DWARF_RETURN 8
#define RECORD_ALIGNMENT 4
#define CALLS_PUSH true
#elif defined(__AARCH64EL__) && defined(__LP64__)
#define DWARF_SP 31
#define DWARF_FP 29
#define DWARF_RETURN 30
#define RECORD_ALIGNMENT 8
#define CALLS_PUSH false
#else
#define DWARF_SP 0
#define DWARF_FP 1
#define DWARF_RETURN 2
#define RECORD_ALIGNMENT 1
#define CALLS_PUSH false
#endif

struct registers {
    uintptr_t pc, sp, fp;
    uintptr_t link; /* The link register of a frame that a signal interrupted; otherwise 0. */
};

/* Those of the calling function or of its caller. `pc` is 0 on an unknown processor. */
static inline __attribute__((always_inline)) struct registers current_registers(void)
{
    struct registers now = {0};

    if (CALLS_PUSH) {
        /* Asking for the frame's address makes the compiler keep a frame record. */
        const uintptr_t *record = __builtin_frame_address(0);

        now = (struct registers){record[1], (uintptr_t)(record + 2), record[0]};
    }
#if defined(__AARCH64EL__) && defined(__LP64__)
    /* With x30 overwritten, the function has saved its return address by here. */
    __asm__ volatile("bl 1f; 1: mov %0, x30; mov %1, sp; mov %2, x29"
                     : "=r"(now.pc), "=r"(now.sp), "=r"(now.fp)
                     :
                     : "x30");
#endif
    return now;
}

/* A saved return address without its pointer authentication code. */
static inline uintptr_t plain_address(uintptr_t address)
{
#ifdef __aarch64__
    __asm__("mov x30, %0; hint 7 /* xpaclri */; mov %0, x30" : "+r"(address) : : "x30");
#endif
    return address;
}

/* Whether the instruction that ends at the address is a call. */
bool follows_call(uintptr_t address);

/* The rule for code that returns from a signal handler, where that may have no unwind tables; or
 * NULL if the address is not such code. */
const struct frame_rule *signal_return_rule(uintptr_t address);
