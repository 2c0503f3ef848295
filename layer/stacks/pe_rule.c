/* The format is that of Microsoft's "x64 exception handling". */
#include "layer/stacks/pe_rule.h"

#include "base/system/pe.h"

#define RBP 5
#define RSP 4
#define FLAG_CHAINED 4
#define MAX_CHAIN 32

enum {
    PUSH_REGISTER,
    ALLOCATE_LARGE,
    ALLOCATE_SMALL,
    SET_FRAME_REGISTER,
    SAVE_REGISTER,
    SAVE_REGISTER_FAR,
    EPILOG,
    SAVE_XMM = 8,
    SAVE_XMM_FAR,
};

/* Its codes follow, the last instruction of the prolog first. */
struct unwind_info {
    uint8_t version : 3, flags : 5;
    uint8_t prolog_size, slot_count;
    uint8_t frame_register : 4, frame_offset : 4; /* In units of 16 bytes. */
};

/* It takes one slot, and its operand up to two more. */
struct unwind_code {
    uint8_t prolog_offset; /* Of the instruction's end. */
    uint8_t operation : 4, detail : 4;
};

#define SLOT sizeof(struct unwind_code)

struct image {
    struct memory_range bounds, readable;
};

/* The prolog, being undone. Offsets count from the register `base`. */
struct frame {
    enum value_base base;
    int64_t sp, saved_fp;
    bool has_saved_fp;
};

static bool read_at(struct image *image, uint64_t rva, void *into, size_t size)
{
    return rva + size <= image->bounds.end - image->bounds.start &&
           memory_read(&image->readable, image->bounds.start + rva, into, size);
}

static bool find_function(struct image *image, struct pe_directory table, uint32_t rva,
                          struct pe_function *function)
{
    for (uint64_t low = 0, high = table.size / sizeof *function; low < high;) {
        const uint64_t middle = (low + high) / 2;

        if (!read_at(image, table.rva + middle * sizeof *function, function, sizeof *function))
            return false;
        if (rva < function->start)
            high = middle;
        else if (rva >= function->end)
            low = middle + 1;
        else
            return true;
    }
    return false;
}

static unsigned operand_slots(struct unwind_code code)
{
    switch (code.operation) {
    case ALLOCATE_LARGE:
        return code.detail ? 2 : 1;
    case SAVE_REGISTER:
    case SAVE_XMM:
        return 1;
    case SAVE_REGISTER_FAR:
    case SAVE_XMM_FAR:
        return 2;
    default:
        return 0;
    }
}

/* Returns false for what cannot be followed, such as the frame of an exception. */
static bool undo(struct frame *frame, struct unwind_info info, struct unwind_code code,
                 int64_t operand)
{
    const int64_t frame_start = info.frame_register ? -16 * info.frame_offset : 0;

    switch (code.operation) {
    case PUSH_REGISTER:
        if (code.detail == RBP) {
            frame->saved_fp = frame->sp;
            frame->has_saved_fp = true;
        }
        frame->sp += 8;
        return code.detail != RSP;
    case ALLOCATE_LARGE:
        frame->sp += code.detail ? operand : 8 * operand;
        return true;
    case ALLOCATE_SMALL:
        frame->sp += 8 * code.detail + 8;
        return true;
    case SET_FRAME_REGISTER:
        frame->base = BASE_FP;
        frame->sp = frame_start;
        return info.frame_register == RBP;
    case SAVE_REGISTER:
    case SAVE_REGISTER_FAR:
        if (code.detail == RBP) {
            frame->saved_fp = frame_start + (code.operation == SAVE_REGISTER ? 8 : 1) * operand;
            frame->has_saved_fp = true;
        }
        return code.detail != RSP;
    case EPILOG:
        return info.version == 2;
    default:
        return code.operation == SAVE_XMM || code.operation == SAVE_XMM_FAR;
    }
}

/* Undoes the instructions that end within the first `done` bytes of the prolog. */
static bool undo_prolog(struct frame *frame, struct image *image, struct unwind_info info,
                        uint64_t codes, uint32_t done)
{
    for (unsigned slot = 0; slot < info.slot_count;) {
        struct unwind_code code;
        uint32_t operand = 0;

        if (!read_at(image, codes + SLOT * slot++, &code, SLOT) ||
            !read_at(image, codes + SLOT * slot, &operand, SLOT * operand_slots(code)) ||
            (slot += operand_slots(code)) > info.slot_count ||
            (code.prolog_offset <= done && !undo(frame, info, code, operand)))
            return false;
    }
    return true;
}

static struct frame_rule rule_of(const struct frame *frame)
{
    const int64_t cfa = frame->sp + 8, fp = frame->saved_fp - cfa;

    if (cfa != (int32_t)cfa || fp != (int32_t)fp)
        return (struct frame_rule){FRAME_UNKNOWN};
    return (struct frame_rule){
        FRAME_CALLED, .cfa = {(int32_t)cfa, frame->base}, .sp = {.base = BASE_CFA},
        .fp = frame->has_saved_fp ? (struct value_rule){(int32_t)fp, BASE_CFA, true}
                                  : (struct value_rule){.base = BASE_FP},
        .pc = {-8, BASE_CFA, true}};
}

struct frame_rule pe_rule_at(const struct code_module *module, uintptr_t address)
{
    const struct frame_rule unknown = {FRAME_UNKNOWN};
    const uint32_t rva = address - module->unwind_data.start;
    struct image image = {module->unwind_data};
    struct frame frame = {BASE_SP};
    struct pe_function function;
    struct unwind_info info;

    /* A function without an entry is a leaf, and so cannot be in a call. */
    if (!find_function(&image, module->functions, rva, &function))
        return unknown;

    /* A part of a function chains to the part that was entered before it. */
    uint32_t done = rva + 1 - function.start;
    for (unsigned parts = 0; parts < MAX_CHAIN; parts++, done = UINT32_MAX) {
        const uint64_t codes = function.unwind_info + (uint64_t)sizeof info;

        if (function.unwind_info % 4 ||
            !read_at(&image, function.unwind_info, &info, sizeof info) ||
            (info.version != 1 && info.version != 2) ||
            !undo_prolog(&frame, &image, info, codes, done < info.prolog_size ? done : UINT32_MAX))
            break;
        if (!(info.flags & FLAG_CHAINED))
            return !info.frame_register || frame.base == BASE_FP ? rule_of(&frame) : unknown;
        if (!read_at(&image, codes + SLOT * ((info.slot_count + 1) & ~1), &function,
                     sizeof function))
            break;
    }
    return unknown;
}
