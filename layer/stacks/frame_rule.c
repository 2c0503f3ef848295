/* The formats are those of the Linux Standard Base ("Exception Frames") and DWARF 5, 6.4. */
#include "layer/stacks/frame_rule.h"

#include <string.h>

enum {
    RBP = 6,
    RSP = 7,
    RETURN_ADDRESS = 16,
    UNKNOWN_REGISTER = 255,
    MAX_REMEMBERED = 8,
};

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
    GNU_ARGS_SIZE = 0x2e,
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

/* Once `failed`, it reads zeros. */
struct reader {
    uintptr_t at, end;
    bool failed;
};

static bool skip(struct reader *reader, uint64_t size)
{
    reader->failed |= size > reader->end - reader->at;
    if (!reader->failed)
        reader->at += size;
    return !reader->failed;
}

static uint64_t read_bytes(struct reader *reader, size_t size)
{
    uint64_t value = 0;

    if (skip(reader, size))
        memcpy(&value, (void *)(reader->at - size), size);
    return value;
}

static uint64_t read_leb128(struct reader *reader, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = read_bytes(reader, 1);

        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && (byte & 0x40) && shift < 57 ? value | ~UINT64_C(0) << (shift + 7)
                                                            : value;
    }
    reader->failed = true;
    return 0;
}

static uint64_t read_unsigned(struct reader *reader)
{
    return read_leb128(reader, false);
}

static uint64_t read_signed(struct reader *reader)
{
    return read_leb128(reader, true);
}

static uint64_t read_pointer(struct reader *reader, unsigned encoding)
{
    uint64_t base = encoding & POINTER_FROM_ITSELF ? reader->at : 0;

    switch (encoding & ~POINTER_FROM_ITSELF) {
    case POINTER_U32:
        return base + read_bytes(reader, 4);
    case POINTER_S32:
        return base + (int32_t)read_bytes(reader, 4);
    case POINTER_NATIVE:
    case POINTER_U64:
    case POINTER_S64:
        return base + read_bytes(reader, 8);
    default:
        reader->failed = true;
        return 0;
    }
}

static struct reader reader_at(const struct code_module *module, uintptr_t at)
{
    const struct memory_range *data = &module->unwind_data;

    return (struct reader){at, data->end, at < data->start || at > data->end};
}

/* A reader for the content of one CIE or FDE. */
static struct reader open_record(const struct code_module *module, uintptr_t at)
{
    struct reader reader = reader_at(module, at);
    uint64_t length = read_bytes(&reader, 4);
    uintptr_t start = reader.at;

    skip(&reader, length);
    return (struct reader){start, reader.at, reader.failed};
}

/* Finds the last FDE that starts at or before the address; 0 if there is none. Returns false if the
 * index is not the sorted table that linkers write. */
static bool search_index(const struct code_module *module, uintptr_t address, uintptr_t *fde)
{
    struct reader reader = reader_at(module, module->unwind_index);
    unsigned version = read_bytes(&reader, 1), frames_encoding = read_bytes(&reader, 1);
    unsigned count_encoding = read_bytes(&reader, 1), table_encoding = read_bytes(&reader, 1);

    read_pointer(&reader, frames_encoding);
    uint64_t low = 0, high = (uint32_t)read_pointer(&reader, count_encoding);
    const unsigned char *table = (void *)reader.at;
    int32_t entry[2]; /* The function and its FDE. */

    if (version != 1 || table_encoding != (POINTER_FROM_INDEX | POINTER_S32) ||
        !skip(&reader, high * sizeof entry))
        return false;
    for (*fde = 0; low < high;) {
        uint64_t middle = (low + high) / 2;

        memcpy(entry, table + middle * sizeof entry, sizeof entry);
        if (module->unwind_index + entry[0] <= address) {
            *fde = module->unwind_index + entry[1];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return true;
}

struct cie {
    uint64_t code_unit, data_unit;
    unsigned pointer_encoding;
    struct reader program;
};

/* Returns false for a signal frame's, and whatever else is unusual. */
static bool read_cie(const struct code_module *module, uintptr_t at, struct cie *cie)
{
    struct reader reader = open_record(module, at);
    uint64_t id = read_bytes(&reader, 4), version = read_bytes(&reader, 1);
    const char *letters = (const char *)reader.at;

    while (read_bytes(&reader, 1))
        continue;
    cie->code_unit = read_unsigned(&reader);
    cie->data_unit = read_signed(&reader);
    if (read_unsigned(&reader) != RETURN_ADDRESS || id != 0 || (version != 1 && version != 3) ||
        *letters++ != 'z')
        return false;

    uint64_t size = read_unsigned(&reader);
    cie->program = reader;
    skip(&cie->program, size);
    for (cie->pointer_encoding = POINTER_NATIVE; *letters; letters++) {
        unsigned encoding = read_bytes(&reader, 1);

        if (*letters == 'R')
            cie->pointer_encoding = encoding;
        else if (*letters == 'P')
            read_pointer(&reader, encoding & POINTER_SIZE_MASK);
        else if (*letters != 'L')
            return false;
    }
    return !reader.failed;
}

/* Where the caller's value of a register is. */
struct saved {
    enum {
        UNCHANGED,
        ON_STACK,
        NOWHERE,
        ELSEWHERE,
    } how;
    int64_t offset; /* From the CFA, if ON_STACK. */
};

struct row {
    uint64_t cfa_register, cfa_offset;
    struct saved bp, return_address;
};

struct machine {
    const struct cie *cie;
    uint64_t location;
    struct row row, initial, remembered[MAX_REMEMBERED];
    unsigned remembered_count;
};

static void set_saved(struct row *row, uint64_t number, struct saved saved)
{
    if (number == RBP)
        row->bp = saved;
    else if (number == RETURN_ADDRESS)
        row->return_address = saved;
    else if (number == RSP)
        row->cfa_register = UNKNOWN_REGISTER;
}

/* Runs an instruction whose first operand is a register other than the CFA's. */
static void describe_register(struct machine *machine, struct reader *program, unsigned code,
                              uint64_t number)
{
    struct saved saved = {ELSEWHERE};

    if (code == OFFSET || code == OFFSET_EXTENDED || code == OFFSET_EXTENDED_SF) {
        uint64_t units = read_leb128(program, code == OFFSET_EXTENDED_SF);

        saved = (struct saved){ON_STACK, (int64_t)(units * machine->cie->data_unit)};
    } else if (code == RESTORE || code == RESTORE_EXTENDED) {
        saved = number == RBP ? machine->initial.bp : machine->initial.return_address;
    } else if (code == UNDEFINED) {
        saved.how = NOWHERE;
    } else if (code == SAME_VALUE) {
        saved.how = UNCHANGED;
    } else if (code == REGISTER) {
        read_unsigned(program);
    } else if (code == EXPRESSION || code == VAL_EXPRESSION) {
        skip(program, read_unsigned(program));
    } else {
        program->failed = true;
    }
    set_saved(&machine->row, number, saved);
}

static void describe_cfa(struct machine *machine, struct reader *program, unsigned code)
{
    struct row *row = &machine->row;

    if (code == DEF_CFA || code == DEF_CFA_SF || code == DEF_CFA_REGISTER)
        row->cfa_register = read_unsigned(program);
    if (code == DEF_CFA || code == DEF_CFA_OFFSET)
        row->cfa_offset = read_unsigned(program);
    if (code == DEF_CFA_SF || code == DEF_CFA_OFFSET_SF)
        row->cfa_offset = read_signed(program) * machine->cie->data_unit;
    if (code == DEF_CFA_EXPRESSION) {
        row->cfa_register = UNKNOWN_REGISTER;
        skip(program, read_unsigned(program));
    }
}

static void step(struct machine *machine, struct reader *program)
{
    unsigned code = read_bytes(program, 1), operand = code & 0x3f;

    switch (code & 0xc0 ? code & 0xc0 : code) {
    case NOP:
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

static bool run_to(struct machine *machine, struct reader program, uintptr_t address)
{
    while (!program.failed && program.at < program.end && machine->location <= address)
        step(machine, &program);
    return !program.failed;
}

static struct frame_rule rule_of(const struct row *row)
{
    const struct saved *bp = &row->bp, *return_address = &row->return_address;
    bool bp_fits = bp->offset < 0 && bp->offset >= -8 * UINT8_MAX && bp->offset % 8 == 0;

    if (return_address->how == NOWHERE)
        return (struct frame_rule){.kind = FRAME_LAST};
    if (return_address->how != ON_STACK || return_address->offset != -8 ||
        (row->cfa_register != RSP && row->cfa_register != RBP) || row->cfa_offset > INT32_MAX ||
        !(bp->how == UNCHANGED || (bp->how == ON_STACK && bp_fits)))
        return (struct frame_rule){.kind = FRAME_COMPLEX};
    return (struct frame_rule){.kind = row->cfa_register == RSP ? FRAME_FROM_SP : FRAME_FROM_BP,
                               .offset = row->cfa_offset,
                               .bp_slot = -bp->offset / 8};
}

struct frame_rule frame_rule_at(const struct code_module *module, uintptr_t address)
{
    const struct frame_rule last = {.kind = FRAME_UNKNOWN}, unusual = {.kind = FRAME_COMPLEX};
    uintptr_t fde_at = 0;
    struct cie cie;

    if (module->unwind_index && !search_index(module, address, &fde_at))
        return unusual;
    if (!fde_at)
        return last;

    struct reader fde = open_record(module, fde_at);
    uintptr_t link_at = fde.at;
    if (!read_cie(module, link_at - read_bytes(&fde, 4), &cie))
        return unusual;

    struct machine machine = {&cie, .row.cfa_register = UNKNOWN_REGISTER};
    machine.location = read_pointer(&fde, cie.pointer_encoding);
    uint64_t size = read_pointer(&fde, cie.pointer_encoding & POINTER_SIZE_MASK);
    if (!skip(&fde, read_unsigned(&fde)))
        return unusual;
    if (address - machine.location >= size)
        return last;
    if (!run_to(&machine, cie.program, address))
        return unusual;
    machine.initial = machine.row;
    return run_to(&machine, fde, address) ? rule_of(&machine.row) : unusual;
}
