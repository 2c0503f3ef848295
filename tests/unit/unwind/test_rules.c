/* The reader of unwind tables against libdw's, across the C library and libdw itself. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/containers/hash.h"
#include "layer/stacks/frame_rule.h"

enum {
    RBP = 6,
    RSP = 7,
    RETURN_ADDRESS = 16
};

/* The offset from the CFA at which a register is saved, or 0. */
static int64_t saved_at(Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3], *operations;
    size_t count;

    assert_int_equal(dwarf_frame_register(frame, number, room, &operations, &count), 0);
    return count == 2 && operations[1].atom == DW_OP_plus_uconst ? (int64_t)operations[1].number
                                                                 : 0;
}

static void check_rule(struct frame_rule rule, Dwarf_Frame *frame)
{
    Dwarf_Op *cfa;
    size_t count;

    if (rule.kind == FRAME_LAST)
        assert_int_equal(saved_at(frame, RETURN_ADDRESS), 0);
    if (rule.kind != FRAME_CALLED || rule.cfa.indirect)
        return;
    assert_non_null(frame);
    assert_int_equal(dwarf_frame_cfa(frame, &cfa, &count), 0);
    assert_int_equal(count, 1);
    assert_int_equal(cfa->number, rule.cfa.base == BASE_SP ? RSP : RBP);
    assert_int_equal(cfa->number2, rule.cfa.offset);
    assert_int_equal(saved_at(frame, RETURN_ADDRESS), rule.pc.offset);
    assert_int_equal(saved_at(frame, RBP), rule.fp.base == BASE_CFA ? rule.fp.offset : 0);
}

static void check_library(uintptr_t function, unsigned *kinds)
{
    const struct code_module *module = code_modules[module_at_locked(function)];
    const struct trace_module *segment = &module->segment;
    char *path = strndup((char *)module->tail + segment->build_id_size,
                         module->tail_size - segment->build_id_size);
    int file = open(path, O_RDONLY);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    Dwarf_CFI *tables = dwarf_getcfi_elf(elf);

    assert_non_null(tables);
    for (uint64_t address = segment->start; address < segment->end; address += 37) {
        struct frame_rule rule = frame_rule_at(module, address);
        Dwarf_Frame *frame = NULL;

        dwarf_cfi_addrframe(tables, address - segment->bias, &frame);
        check_rule(rule, frame);
        kinds[rule.kind] += frame != NULL;
        free(frame);
    }
    dwarf_cfi_end(tables);
    elf_end(elf);
    close(file);
    free(path);
}

static void agrees_with_libdw(void **state)
{
    unsigned kinds[FRAME_SIGNAL + 1] = {0};

    elf_version(EV_CURRENT);
    check_library((uintptr_t)gnu_get_libc_version, kinds);
    check_library((uintptr_t)dwarf_getcfi_elf, kinds);
    assert_true(kinds[FRAME_CALLED] > 100 * kinds[FRAME_UNKNOWN]);
}

/* On a copy, of which the second half and then all become unreadable. */
static void stays_inside_damaged_tables(void **state)
{
    const struct code_module *real = code_modules[module_at_locked((uintptr_t)dwarf_getcfi_elf)];
    size_t size = real->unwind_data.end - real->unwind_data.start;
    unsigned char *copy =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(memory_read(&(struct memory_range){0}, real->unwind_data.start, copy, size));
    uintptr_t shift = (uintptr_t)copy - real->unwind_data.start;
    struct code_module moved = {.unwind_index = real->unwind_index + shift,
                                .unwind_data = {(uintptr_t)copy, (uintptr_t)copy + size}};
    unsigned changed = 0;

    for (uint64_t i = 1; i < 50000; i++) {
        uint64_t random = hash_word(i);
        uintptr_t address =
            real->segment.start + random % (real->segment.end - real->segment.start);

        if (i % 8 == 0)
            copy[(random >> 32) % size] = random >> 24;
        changed += frame_rule_at(&moved, address + shift).kind != frame_rule_at(real, address).kind;
    }
    assert_in_range(changed, 100, 49000);
    for (int halves = 1; halves >= 0; halves--) {
        size_t kept = size / 2 * halves & -SMALLEST_PAGE;

        assert_int_equal(mprotect(copy + kept, size - kept, PROT_NONE), 0);
        assert_int_equal(frame_rule_at(&moved, (uintptr_t)dwarf_getcfi_elf + shift).kind,
                         FRAME_UNKNOWN);
    }
    munmap(copy, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_libdw),
        cmocka_unit_test(stays_inside_damaged_tables),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
