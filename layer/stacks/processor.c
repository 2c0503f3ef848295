#include "layer/stacks/processor.h"

#include <signal.h>
#include <string.h>
#include <ucontext.h>

#ifdef __aarch64__

bool follows_call(uintptr_t address)
{
    uint32_t code;

    /* bl; or blr, with or without authentication. */
    return address % 4 == 0 && memory_read(&(struct memory_range){0}, address - 4, &code, 4) &&
           ((code & 0xfc000000) == 0x94000000 || (code & 0xfefff000) == 0xd63f0000);
}

#define IN_CONTEXT(field)                                                          \
    {                                                                              \
        sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.field), BASE_SP, true \
    }

const struct frame_rule *signal_return_rule(uintptr_t address)
{
    static const struct frame_rule rule = {FRAME_SIGNAL,   IN_CONTEXT(sp),
                                           IN_CONTEXT(sp), IN_CONTEXT(regs[29]),
                                           IN_CONTEXT(pc), IN_CONTEXT(regs[30])};
    uint32_t code[2];

    /* mov x8, #SYS_rt_sigreturn; svc #0 */
    return memory_read(&(struct memory_range){0}, address, code, sizeof code) &&
                   code[0] == 0xd2801168 && code[1] == 0xd4000001
               ? &rule
               : NULL;
}

#else

#define LONGEST_CALL 7 /* In bytes. */

/* The length of an x86 instruction that starts with 0xff, if it is a call; otherwise 0. */
static size_t indirect_call_length(unsigned modrm, unsigned sib)
{
    unsigned mode = modrm >> 6;
    bool has_sib = mode != 3 && (modrm & 7) == 4;
    bool absolute = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;

    if ((modrm >> 3 & 7) != 2)
        return 0;
    return 2 + has_sib + (mode == 2 || absolute ? 4 : mode == 1);
}

bool follows_call(uintptr_t address)
{
    unsigned char code[LONGEST_CALL + 1] = {0};

    if (!memory_read(&(struct memory_range){0}, address - LONGEST_CALL, code, LONGEST_CALL))
        return false;
    for (size_t at = 0; at + 2 <= LONGEST_CALL; at++) {
        if (code[at] == 0xff &&
            at + indirect_call_length(code[at + 1], code[at + 2]) == LONGEST_CALL)
            return true;
    }
    return code[LONGEST_CALL - 5] == 0xe8;
}

// clang-format off
#define SAVED(at, number) {(at) + (number) * WORD, BASE_SP, true}
#define REGISTERS_AT(at) \
    {FRAME_SIGNAL, SAVED(at, REG_ESP), SAVED(at, REG_ESP), SAVED(at, REG_EBP), SAVED(at, REG_EIP)}
// clang-format on

const struct frame_rule *signal_return_rule(uintptr_t address)
{
#ifdef __i386__
    /* The registers lie above the handler's one argument, or above its three and the siginfo. */
    static const struct frame_rule plain = REGISTERS_AT(WORD);
    static const struct frame_rule with_info =
        REGISTERS_AT(3 * WORD + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext));
    unsigned char code[8];

    if (!memory_read(&(struct memory_range){0}, address, code, sizeof code))
        return NULL;
    /* pop eax; mov eax, SYS_sigreturn; int 0x80 */
    if (memcmp(code, "\x58\xb8\x77\0\0\0\xcd\x80", 8) == 0)
        return &plain;
    /* mov eax, SYS_rt_sigreturn; int 0x80 */
    if (memcmp(code, "\xb8\xad\0\0\0\xcd\x80", 7) == 0)
        return &with_info;
#endif
    return NULL;
}

#endif
