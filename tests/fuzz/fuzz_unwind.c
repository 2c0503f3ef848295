/* The input is a module's unwind tables, its code, a stack and registers. Each area lies between
 * pages that cannot be read, and the tables claim to go on into those. The module may be a Windows
 * one, and the walk may start in Wine, whose structures are input too. */
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/process/sandbox.h"
#include "layer/stacks/unwind.h"
#include "tests/fuzz/support.h"

#ifdef __x86_64__
#include <asm/prctl.h>
#endif

#define PAGE SMALLEST_PAGE
#define CODE_SIZE 256
#define STACK_WORDS 64
#define MAX_PROGRAM 255

enum {
    CODE = 1 * PAGE,
    TABLES = 3 * PAGE,
    STACK = 5 * PAGE,
    OTHER_STACK = 7 * PAGE,
    TEB = 9 * PAGE, /* Two pages, which also hold the PEB and the head of the loader's list. */
    ALL = 12 * PAGE,
};

enum {
    WRAPPED = 1, /* `tables` is only what describes one function. */
    WINDOWS = 2,
    FROM_WINE = 4,
};

struct input {
    uint8_t flags;
    uint8_t signal_frame;
    uint16_t pc, sp, fp;
    uint16_t stack[STACK_WORDS];
    uint8_t code[32]; /* Repeated. */
    uint8_t tables[PAGE];
};

static unsigned char *area;
static struct code_module module, wine = {.enters_unix = true};

/* In place of modules.c: two modules, which are new to every look-up. */
struct code_module *code_modules[MAX_MODULES] = {NULL, &module, &wine};

uint16_t module_at_locked(uintptr_t address)
{
    return address == (uintptr_t)area ? 2 : module_may_be_at(address) ? 1 : NO_MODULE;
}

bool module_may_be_at(uintptr_t address)
{
    return address - (uintptr_t)(area + CODE) < CODE_SIZE || address == (uintptr_t)area;
}

bool module_is_loaded(const struct code_module *known, uintptr_t address)
{
    return false;
}

bool sandbox_allows_open(void)
{
    return true;
}

/* Mostly an address that means something, which random bytes would never be. */
static uintptr_t word_of(uint16_t choice)
{
    uintptr_t base = (uintptr_t)area, rest = choice >> 2;
    const uintptr_t words[] = {base + CODE + rest % CODE_SIZE,
                               base + STACK + PAGE - WORD * (rest % (STACK_WORDS + 1)),
                               base + rest * 4 % ALL, rest & 1 ? -(rest >> 1) : rest >> 1};

    return words[choice & 3];
}

/* An index, a CIE and an FDE that covers all the code. */
static void wrap(const struct input *input)
{
    const struct {
        uint8_t header[4];
        int32_t frames, count, function, fde;
        uint32_t cie_size, cie_id;
        uint8_t cie[16];
        uint32_t fde_size, link;
        int32_t start, size;
        uint8_t data_size;
    } __attribute__((packed))
    head = {.header = {1, 0x1b, 0x03, 0x3b},
            .count = 1,
            .function = CODE - TABLES,
            .fde = 44,
            .cie_size = 20,
            /* The CFA is two words up, and the return address is one below that. */
            .cie = {1, 'z', 'R', input->signal_frame & 1 ? 'S' : 'B', 0, 1, 0x80 - WORD,
                    DWARF_RETURN, 1, 0x1b, 0x0c, DWARF_SP, 2 * WORD, 0x80 + DWARF_RETURN, 1},
            .fde_size = 13 + MAX_PROGRAM,
            .link = 28,
            .start = CODE - TABLES - 52,
            .size = CODE_SIZE};

    memcpy(area + TABLES, &head, sizeof head);
    memcpy(area + TABLES + sizeof head, input->tables, MAX_PROGRAM);
}

/* A directory of one function that covers all the code. */
static void wrap_for_windows(const struct input *input)
{
    const struct pe_function function = {CODE, CODE + CODE_SIZE, TABLES + sizeof function};

    memcpy(area + TABLES, &function, sizeof function);
    memcpy(area + TABLES + sizeof function, input->tables, PAGE - sizeof function);
}

/* The saved registers and the loader's entries lie on the stacks, whose words are input. */
static void fill_teb(const struct input *input, uintptr_t sp)
{
    uintptr_t *teb = (uintptr_t *)(area + TEB);
    const uintptr_t peb = (uintptr_t)teb + PAGE, loader = peb + 0x100;

    teb[0x08 / WORD] = word_of(input->stack[0]);
    teb[0x10 / WORD] = word_of(input->stack[1]);
    teb[0x30 / WORD] = (uintptr_t)teb;
    teb[0x60 / WORD] = peb;
    teb[0x328 / WORD] = word_of(input->stack[2]);
    teb[0x378 / WORD] = sp;
    *(uintptr_t *)(peb + 0x18) = loader;
    *(uintptr_t *)(loader + 0x10) = word_of(input->stack[3]);
#ifdef __x86_64__
    syscall(SYS_arch_prctl, ARCH_SET_GS, teb);
#endif
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {0};
    struct unwound_stack stack;

    if (!area) {
        area = mmap(NULL, ALL, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t page = CODE; page < ALL; page += 2 * PAGE)
            REQUIRE(mprotect(area + page, PAGE, PROT_READ | PROT_WRITE) == 0);
        REQUIRE(mprotect(area + TEB, 2 * PAGE, PROT_READ | PROT_WRITE) == 0);
        REQUIRE(mprotect(area + ALL - PAGE, PAGE, PROT_NONE) == 0);
        module.unwind_index = (uintptr_t)area + TABLES;
        module.unwind_data = (struct memory_range){(uintptr_t)area, (uintptr_t)area + ALL};
    }
    memcpy(&input, data, size < sizeof input ? size : sizeof input);
    for (size_t i = 0; i < CODE_SIZE; i++)
        area[CODE + i] = input.code[i % sizeof input.code];
    memcpy(area + TABLES, input.tables, PAGE);
    module.segment.windows = input.flags & WINDOWS;
    module.functions = (struct pe_directory){
        TABLES, input.flags & WRAPPED ? sizeof(struct pe_function) : 64u * input.signal_frame};
    if (input.flags & WRAPPED)
        (input.flags & WINDOWS ? wrap_for_windows : wrap)(&input);

    uintptr_t *top = (uintptr_t *)(area + STACK + PAGE), *other = (uintptr_t *)(area + OTHER_STACK);
    for (int i = 0; i < STACK_WORDS; i++)
        top[i - STACK_WORDS] = other[i] = word_of(input.stack[i]);

    const struct registers start = {
        input.flags & FROM_WINE ? (uintptr_t)area + 1 : word_of(input.pc),
        (uintptr_t)(top - STACK_WORDS + input.sp % (STACK_WORDS + 1)), word_of(input.fp)};
    fill_teb(&input, start.sp);
    unwind_from(&stack, &start, (uintptr_t)top);
    REQUIRE(stack.depth <= MAX_STACK_DEPTH);
    for (uint32_t i = 0; i < stack.depth; i++)
        REQUIRE(stack.modules[i] == module_at_locked(stack.addresses[i] - 1));

    struct wine_image image;
    if (wine_find_image(word_of(input.pc), &image)) {
        REQUIRE(word_of(input.pc) - image.base < image.size);
        wine_image_is_loaded(&image);
    }
    return 0;
}
