/* The formats are those of the Linux Standard Base ("Exception Frames") and DWARF 5, 6.4. */
#include "layer/stacks/frame_rule.h"

#include "layer/stacks/processor.h"

#define MAX_REMEMBERED 8

/* Encodings of pointers. */
enum {
    POINTER_NATIVE = 0x00,
    POINTER_U32 = 0x03,
    POINTER_U64 = 0x04,
    POINTER_S32 = 0x0b,
    POINTER_S64 = 0x0c,
    POINTER_SIZE_MASK = 0x0f,
    POINTER_FROM_ITSELF = 0x10,
    POINTER_FROM_INDEX = 0x30,
};

/* Instructions. The last three hold an operand in their low six bits. */
enum {
    NOP = 0x00,
    ADVANCE_LOC1 = 0x02,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_EXPRESSION = 0x16,
    AARCH64_NEGATE_RA_STATE = 0x2d,
    GNU_ARGS_SIZE,
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

/* Operations in expressions. */
enum {
    OP_DEREF = 0x06,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
};

/* Once `failed`, it reads zeros. */
struct scanner {
    uintptr_t at, end;
    struct memory_range *readable; /* A program may protect its tables, or truncate their file. */
    bool failed;
};

static bool skip(struct scanner *scanner, uint64_t size)
{
    scanner->failed |= size > scanner->end - scanner->at;
    if (!scanner->failed)
        scanner->at += size;
    return !scanner->failed;
}

static uint64_t read_bytes(struct scanner *scanner, size_t size)
{
    uint64_t value = 0;

    if (skip(scanner, size) && !memory_read(scanner->readable, scanner->at - size, &value, size))
        scanner->failed = true;
    return value;
}

static uint64_t read_leb128(struct scanner *scanner, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = read_bytes(scanner, 1);

        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && (byte & 0x40) && shift < 57 ? value | ~UINT64_C(0) << (shift + 7)
                                                            : value;
    }
    scanner->failed = true;
    return 0;
}

static uint64_t read_unsigned(struct scanner *scanner)
{
    return read_leb128(scanner, false);
}

static uint64_t read_signed(struct scanner *scanner)
{
    return read_leb128(scanner, true);
}

static uintptr_t read_pointer(struct scanner *scanner, unsigned encoding)
{
    uint64_t base = encoding & POINTER_FROM_ITSELF ? scanner->at : 0;

    switch (encoding & ~POINTER_FROM_ITSELF) {
    case POINTER_U32:
        return base + read_bytes(scanner, 4);
    case POINTER_S32:
        return base + (int32_t)read_bytes(scanner, 4);
    case POINTER_NATIVE:
        return base + read_bytes(scanner, WORD);
    case POINTER_U64:
    case POINTER_S64:
        return base + read_bytes(scanner, 8);
    default:
        scanner->failed = true;
        return 0;
    }
}

/* A module's tables, while they are being read. */
struct tables {
    struct memory_range bounds, readable;
};

static struct scanner scanner_at(struct tables *tables, uintptr_t at)
{
    return (struct scanner){at, tables->bounds.end, &tables->readable,
                            !range_contains(tables->bounds, at)};
}

/* Splits off a scanner for the next `size` bytes. */
static struct scanner take(struct scanner *scanner, uint64_t size)
{
    uintptr_t start = scanner->at;

    skip(scanner, size);
    return (struct scanner){start, scanner->at, scanner->readable, scanner->failed};
}

/* A scanner for the content of one CIE or FDE. */
static struct scanner open_record(struct tables *tables, uintptr_t at)
{
    struct scanner scanner = scanner_at(tables, at);

    return take(&scanner, read_bytes(&scanner, 4));
}

/* The last FDE that starts at or before the address. 0 if there is none, or if the index is not the
 * sorted table that linkers write. */
static uintptr_t search_index(struct tables *tables, uintptr_t index, uintptr_t address)
{
    struct scanner scanner = scanner_at(tables, index);
    unsigned version = read_bytes(&scanner, 1), frames_encoding = read_bytes(&scanner, 1);
    unsigned count_encoding = read_bytes(&scanner, 1), table_encoding = read_bytes(&scanner, 1);

    read_pointer(&scanner, frames_encoding);
    uint64_t low = 0, high = (uint32_t)read_pointer(&scanner, count_encoding);
    uintptr_t fde = 0;

    if (version != 1 || table_encoding != (POINTER_FROM_INDEX | POINTER_S32))
        return 0;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        struct scanner entry = scanner;

        skip(&entry, middle * 8);
        uintptr_t function = index + read_pointer(&entry, POINTER_S32);
        uintptr_t its_fde = index + read_pointer(&entry, POINTER_S32);
        if (entry.failed)
            return 0;
        if (function <= address) {
            fde = its_fde;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return fde;
}

struct cie {
    uint64_t code_unit, data_unit;
    unsigned pointer_encoding;
    bool signal_frame;
    struct scanner program;
};

static bool read_cie(struct tables *tables, uintptr_t at, struct cie *cie)
{
    struct scanner scanner = open_record(tables, at);
    uint64_t id = read_bytes(&scanner, 4), version = read_bytes(&scanner, 1);
    struct scanner letters = scanner;

    while (read_bytes(&scanner, 1))
        continue;
    *cie = (struct cie){.code_unit = read_unsigned(&scanner), .pointer_encoding = POINTER_NATIVE};
    cie->data_unit = read_signed(&scanner);
    if (read_unsigned(&scanner) != DWARF_RETURN || id != 0 || (version != 1 && version != 3) ||
        read_bytes(&letters, 1) != 'z')
        return false;

    struct scanner data = take(&scanner, read_unsigned(&scanner));
    cie->program = scanner;
    for (unsigned letter; (letter = read_bytes(&letters, 1));) {
        if (letter == 'R')
            cie->pointer_encoding = read_bytes(&data, 1);
        else if (letter == 'P')
            read_pointer(&data, read_bytes(&data, 1) & POINTER_SIZE_MASK);
        else if (letter == 'L')
            skip(&data, 1);
        else if (letter == 'S')
            cie->signal_frame = true;
        else if (letter != 'B') /* AArch64's second key for return addresses. */
            return false;
    }
    return !data.failed;
}

struct unwind_row {
    struct value_rule cfa, sp, fp, pc;
    bool outermost;
};

struct machine {
    const struct cie *cie;
    uint64_t location;
    struct unwind_row row, initial, remembered[MAX_REMEMBERED];
    unsigned remembered_count;
};

static enum value_base base_of(uint64_t number)
{
    if (number == DWARF_RETURN && !CALLS_PUSH)
        return BASE_LINK;
    return number == DWARF_SP ? BASE_SP : number == DWARF_FP ? BASE_FP : BASE_LOST;
}

static struct value_rule value_at(enum value_base base, uint64_t offset, bool indirect)
{
    return (struct value_rule){(int32_t)offset,
                               (int64_t)offset == (int32_t)offset ? base : BASE_LOST, indirect};
}

/* Only a register plus an offset, or the word there: that describes signal frames, and frames that
 * both realign and grow. */
static struct value_rule read_expression(struct scanner *program)
{
    struct scanner code = take(program, read_unsigned(program));
    unsigned operation = read_bytes(&code, 1);
    uint64_t offset = read_signed(&code);
    bool indirect = code.at < code.end;

    if (operation < OP_BREG0 || operation > OP_BREG31 ||
        (indirect && read_bytes(&code, 1) != OP_DEREF) || code.failed || code.at < code.end)
        return (struct value_rule){0};
    return value_at(base_of(operation - OP_BREG0), offset, indirect);
}

/* Runs an instruction whose first operand is a register other than the CFA's. */
static void describe_register(struct machine *machine, struct scanner *program, unsigned code,
                              uint64_t number)
{
    struct unwind_row *row = &machine->row;
    struct value_rule value = {0};
    bool restoring = code == RESTORE || code == RESTORE_EXTENDED;

    if (code == OFFSET || code == OFFSET_EXTENDED || code == OFFSET_EXTENDED_SF) {
        uint64_t units = read_leb128(program, code == OFFSET_EXTENDED_SF);

        value = value_at(BASE_CFA, units * machine->cie->data_unit, true);
    } else if (restoring) {
        value = number == DWARF_FP ? machine->initial.fp : machine->initial.pc;
    } else if (code == SAME_VALUE || code == REGISTER) {
        value.base = base_of(code == REGISTER ? read_unsigned(program) : number);
    } else if (code == VAL_EXPRESSION) {
        value = read_expression(program);
    } else if (code == EXPRESSION) {
        value = read_expression(program);
        value = (struct value_rule){value.offset, value.indirect ? BASE_LOST : value.base, true};
    } else if (code != UNDEFINED) {
        program->failed = true;
    }

    if (number == DWARF_FP) {
        row->fp = value;
    } else if (number == DWARF_RETURN) {
        row->pc = value;
        row->outermost = code == UNDEFINED;
    } else if (number == DWARF_SP) {
        row->sp = restoring ? machine->initial.sp : value;
    }
}

static void describe_cfa(struct machine *machine, struct scanner *program, unsigned code)
{
    struct value_rule *cfa = &machine->row.cfa;
    enum value_base base = cfa->indirect ? BASE_LOST : cfa->base;
    uint64_t offset = cfa->offset;

    if (code == DEF_CFA || code == DEF_CFA_SF || code == DEF_CFA_REGISTER)
        base = base_of(read_unsigned(program));
    if (code == DEF_CFA || code == DEF_CFA_OFFSET)
        offset = read_unsigned(program);
    if (code == DEF_CFA_SF || code == DEF_CFA_OFFSET_SF)
        offset = read_signed(program) * machine->cie->data_unit;
    *cfa = code == DEF_CFA_EXPRESSION ? read_expression(program) : value_at(base, offset, false);
}

static void step(struct machine *machine, struct scanner *program)
{
    unsigned code = read_bytes(program, 1), operand = code & 0x3f;

    switch (code & 0xc0 ? code & 0xc0 : code) {
    case NOP:
    case AARCH64_NEGATE_RA_STATE: /* Every return address is stripped. */
        break;
    case ADVANCE_LOC:
        machine->location += operand * machine->cie->code_unit;
        break;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        machine->location +=
            read_bytes(program, 1u << (code - ADVANCE_LOC1)) * machine->cie->code_unit;
        break;
    case REMEMBER_STATE:
        if (!(program->failed |= machine->remembered_count == MAX_REMEMBERED))
            machine->remembered[machine->remembered_count++] = machine->row;
        break;
    case RESTORE_STATE:
        if (!(program->failed |= machine->remembered_count == 0))
            machine->row = machine->remembered[--machine->remembered_count];
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
    case DEF_CFA_EXPRESSION:
        describe_cfa(machine, program, code);
        break;
    case GNU_ARGS_SIZE:
        read_unsigned(program);
        break;
    case OFFSET:
    case RESTORE:
        describe_register(machine, program, code & 0xc0, operand);
        break;
    default:
        describe_register(machine, program, code, read_unsigned(program));
    }
}

static bool run_to(struct machine *machine, struct scanner program, uintptr_t address)
{
    while (!program.failed && program.at < program.end && machine->location <= address)
        step(machine, &program);
    return !program.failed;
}

static struct frame_rule rule_of(const struct unwind_row *row, bool signal_frame)
{
    if (row->outermost)
        return (struct frame_rule){FRAME_LAST};
    if (row->cfa.base == BASE_LOST || row->sp.base == BASE_LOST || row->pc.base == BASE_LOST)
        return (struct frame_rule){FRAME_UNKNOWN};
    return (struct frame_rule){signal_frame ? FRAME_SIGNAL : FRAME_CALLED, row->cfa, row->sp,
                               row->fp, row->pc};
}

struct frame_rule frame_rule_at(const struct code_module *module, uintptr_t address)
{
    const struct frame_rule unknown = {FRAME_UNKNOWN};
    struct tables tables = {module->unwind_data};
    struct scanner fde = open_record(&tables, search_index(&tables, module->unwind_index, address));
    uintptr_t link_at = fde.at;
    struct cie cie;

    if (fde.failed || !read_cie(&tables, link_at - read_bytes(&fde, 4), &cie))
        return unknown;

    struct machine machine = {
        &cie, .row = {.sp.base = BASE_CFA, .fp.base = BASE_FP, .pc.base = base_of(DWARF_RETURN)}};
    machine.location = read_pointer(&fde, cie.pointer_encoding);
    uint64_t size = read_pointer(&fde, cie.pointer_encoding & POINTER_SIZE_MASK);
    if (!skip(&fde, read_unsigned(&fde)) || address - machine.location >= size ||
        !run_to(&machine, cie.program, address))
        return unknown;
    machine.initial = machine.row;
    return run_to(&machine, fde, address) ? rule_of(&machine.row, cie.signal_frame) : unknown;
}
