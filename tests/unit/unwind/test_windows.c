/* What mingw's programs and the installed Wine do not show: Microsoft's prologs, and other
 * Wines. */
#include <asm/prctl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

#include "layer/stacks/pe_rule.h"

/* An image with one function, from 0x100 to 0x200, whose unwind information is at 16. */
static struct frame_rule rule_in(const uint8_t *info, size_t size, uint32_t offset)
{
    static union {
        struct pe_function function;
        uint8_t bytes[0x200];
    } image = {{0x100, 0x200, 16}};
    const uintptr_t base = (uintptr_t)&image;
    const struct code_module module = {.unwind_data = {base, base + sizeof image},
                                       .functions = {0, sizeof image.function}};

    memcpy(image.bytes + 16, info, size);
    return pe_rule_at(&module, base + 0x100 + offset);
}

#define RULE(offset, ...) \
    rule_in((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}), offset)

/* `fp` is where the caller's frame pointer is, from the CFA; or 1 if it is unchanged. */
static void assert_rule(struct frame_rule rule, enum value_base base, int32_t cfa, int32_t fp)
{
    assert_int_equal(rule.kind, FRAME_CALLED);
    assert_int_equal(rule.cfa.base, base);
    assert_int_equal(rule.cfa.offset, cfa);
    assert_int_equal(rule.fp.indirect ? rule.fp.offset : 1, fp);
}

static void follows_each_kind_of_prolog(void **state)
{
    /* mov [rsp+16], rbp; push rdi; sub rsp, 32 */
    assert_rule(RULE(64, 1, 10, 4, 0, 10, 0x54, 7, 0, 10, 0x32, 6, 0x70), BASE_SP, 48, 8);
    /* push rbp; sub rsp, 0x12340; lea rbp, [rsp+32]; movaps [rbp], xmm6 */
    assert_rule(
        RULE(64, 1, 20, 7, 0x25, 20, 0x68, 2, 0, 16, 0x03, 11, 0x11, 0x40, 0x23, 1, 0, 1, 0x50),
        BASE_FP, 0x12340 - 32 + 16, -16);
    /* Version 2, which lists epilogs first: sub rsp, 0x800 */
    assert_rule(RULE(64, 2, 7, 4, 0, 1, 0x16, 0, 0x06, 7, 0x01, 0, 1), BASE_SP, 0x808, 1);
    /* push rbx; a call; sub rsp, 32 */
    assert_rule(RULE(5, 1, 10, 2, 0, 10, 0x32, 1, 0x30), BASE_SP, 16, 1);
    /* push rbp, in a part that chains to: sub rsp, 40 */
    assert_rule(RULE(64, 0x21, 1, 1, 0, 1, 0x50, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 36, 0, 0, 0, 1, 4, 1,
                     0, 4, 0x42),
                BASE_SP, 56, -56);
}

static void follows_nothing_else(void **state)
{
    const struct frame_rule rules[] = {
        RULE(0x100, 1, 0, 0, 0),                                      /* Outside any function. */
        RULE(64, 3, 0, 0, 0),                                         /* A later version. */
        RULE(64, 1, 4, 1, 0x0d, 4, 0x03),                             /* Found by r13. */
        RULE(64, 1, 0, 1, 0, 0, 0x0a),                                /* An exception's frame. */
        RULE(64, 1, 7, 1, 0, 7, 0x01),                                /* Without its operand. */
        RULE(64, 0x21, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 16, 0, 0, 0), /* Chained to itself. */
    };

    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        assert_int_equal(rules[i].kind, FRAME_UNKNOWN);
}

static void believes_only_a_layout_that_fits(void **state)
{
    static uintptr_t teb[0x400], peb[4], loader[4], saved[20], stack[8];
    struct memory_range known = {0};
    struct wine_caller caller;

#define WORD_AT(block, offset) block[(offset) / 8]
#define FIND() wine_find_caller((uintptr_t)saved, &known, &caller)
    assert_int_equal(FIND(), TRACE_STACK_WINE_UNKNOWN);
    assert_int_equal(syscall(SYS_arch_prctl, ARCH_SET_GS, teb), 0);
    WORD_AT(teb, 0x08) = (uintptr_t)(stack + 8);
    WORD_AT(teb, 0x10) = (uintptr_t)stack;
    WORD_AT(teb, 0x30) = (uintptr_t)teb;
    WORD_AT(teb, 0x60) = (uintptr_t)peb;
    WORD_AT(peb, 0x18) = (uintptr_t)loader;
    WORD_AT(saved, 0x70) = 0x1234;
    WORD_AT(saved, 0x88) = (uintptr_t)(stack + 2);
    assert_int_equal(FIND(), TRACE_STACK_WINE_UNKNOWN);

    WORD_AT(teb, 0x378) = (uintptr_t)saved;
    assert_int_equal(FIND(), TRACE_STACK_WHOLE);
    assert_true(caller.pc == 0x1234 && caller.stack.end == (uintptr_t)(stack + 8));
    assert_false(wine_has_image_at(caller.pc));

    WORD_AT(saved, 0x88) = (uintptr_t)(stack + 8);
    assert_int_equal(FIND(), TRACE_STACK_WINE_UNKNOWN);
    WORD_AT(teb, 0x1808) = (uintptr_t)0x2000 << 32;
    assert_int_equal(FIND(), TRACE_STACK_WINE_32_BIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_each_kind_of_prolog),
        cmocka_unit_test(follows_nothing_else),
        cmocka_unit_test(believes_only_a_layout_that_fits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
