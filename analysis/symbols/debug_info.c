/* libdw's own searches by address find nothing in clang's output, which has no .debug_aranges, nor
 * inside namespaces or after GCC's LTO. So units and functions are indexed here. */
#include "analysis/symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/symbols/debug_links.h"
#include "analysis/symbols/names.h"
#include "analysis/symbols/ranges.h"
#include "base/containers/arithmetic.h"
#include "base/program/bytes.h"
#include "base/program/memory.h"

#define MAX_NESTING 256 /* Bounds every walk, as a damaged file may have cycles. */

struct unit {
    Dwarf_Die die;  /* Has the ranges and lines. */
    Dwarf_Die root; /* Has the functions: the same, unless the DWARF is split. */
    Dwarf_Die *functions;
    size_t function_count;
    struct code_ranges function_ranges;
    bool indexed;
};

struct debug_info {
    Dwarf *dwarf;
    char *path; /* Without links, as libdw sees it. */
    struct unit *units;
    size_t unit_count;
    struct code_ranges unit_ranges;
};

#define foreach_child(child, parent)                        \
    for (int more = dwarf_child(parent, &child) == 0; more; \
         more = dwarf_siblingof(&child, &child) == 0)

/* Returns whether the entry has any code. */
static bool add_ranges(struct code_ranges *ranges, Dwarf_Die *die, size_t value)
{
    size_t before = ranges->count;
    Dwarf_Addr base, start, end;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        code_ranges_add(ranges, start, end, value);
    return ranges->count > before;
}

struct debug_info *debug_info_open(Elf *elf, const char *path)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return NULL;

    struct debug_info *info = new_array(1, sizeof *info);
    Dwarf_Die die;

    info->dwarf = dwarf;
    info->path = realpath(path, NULL);
    if (!info->path || !debug_links_alt_is_sound(dwarf, info->path)) {
        debug_info_close(info);
        return NULL;
    }
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;) {
        if (die.addr && add_ranges(&info->unit_ranges, &die, info->unit_count))
            APPEND(info->units, info->unit_count)->die = die;
    }
    if (info->unit_count)
        return info;
    debug_info_close(info);
    return NULL;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->unit_count; i++) {
        free(info->units[i].functions);
        free(info->units[i].function_ranges.at);
    }
    free(info->units);
    free(info->unit_ranges.at);
    dwarf_end(info->dwarf);
    free(info->path);
    free(info);
}

/* A function may be anywhere in the tree: a lambda's lies in a class inside another function. */
static void index_functions(struct unit *unit, Dwarf_Die *parent, int nesting)
{
    Dwarf_Die child;

    foreach_child(child, parent)
    {
        if (dwarf_tag(&child) == DW_TAG_subprogram &&
            add_ranges(&unit->function_ranges, &child, unit->function_count))
            *APPEND(unit->functions, unit->function_count) = child;
        if (nesting < MAX_NESTING)
            index_functions(unit, &child, nesting + 1);
    }
}

/* Finds the split unit of a skeleton. One that asks for a dwz file is not used, as no tool writes
 * that and libdw would follow the link unchecked. */
static bool find_split_unit(const struct debug_info *info, struct unit *unit)
{
    uint8_t type;
    const char *alt_name;
    const void *alt_id;

    return dwarf_cu_info(unit->die.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) == 0 &&
           type == DW_UT_skeleton && debug_links_split_is_safe(&unit->die, info->path) &&
           dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &unit->root, NULL, NULL, NULL) == 0 &&
           unit->root.addr &&
           dwelf_dwarf_gnu_debugaltlink(dwarf_cu_getdwarf(unit->root.cu), &alt_name, &alt_id) <= 0;
}

static void index_unit(const struct debug_info *info, struct unit *unit)
{
    if (!find_split_unit(info, unit))
        unit->root = unit->die;
    index_functions(unit, &unit->root, 0);
    unit->indexed = true;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;

    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;

    for (int i = 0; i < MAX_NESTING; i++) {
        if (!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
            !dwarf_attr(&die, DW_AT_specification, &link))
            break;
        if (!dwarf_formref_die(&link, &die))
            break;
    }
    return die;
}

/* How a scope appears in a qualified name, or NULL if it does not. */
static const char *scope_name(Dwarf_Die *scope)
{
    const char *name = text_of(scope, DW_AT_name);

    switch (dwarf_tag(scope)) {
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return name ? name : "{unnamed}";
    case DW_TAG_subprogram:
        return name;
    default:
        return NULL;
    }
}

/* For functions without a mangled name, which GCC gives none that is local to its file. Entries
 * have no link to their parents, so this descends from the unit towards the declaration. */
static char *qualified_name(Dwarf_Die *function, const char *name)
{
    Dwarf_Die target = declaration_of(*function), scope, child;
    struct bytes path = {0};
    bool descending = dwarf_diecu(&target, &scope, NULL, NULL);

    for (int i = 0; descending && i < MAX_NESTING; i++) {
        Dwarf_Die inner = target;

        foreach_child(child, &scope)
        {
            if (dwarf_dieoffset(&child) > dwarf_dieoffset(&target))
                break;
            inner = child;
        }
        scope = inner;
        descending = scope.addr != target.addr;

        const char *part = descending ? scope_name(&scope) : NULL;
        if (part) {
            put_bytes(&path, part, strlen(part));
            put_bytes(&path, "::", 2);
        }
    }
    put_text(&path, name);
    return (char *)path.at;
}

static const char *name_of(Dwarf_Die *function, struct texts *texts)
{
    const char *symbol = text_of(function, DW_AT_linkage_name);
    const char *plain = text_of(function, DW_AT_name);

    if (!symbol)
        symbol = text_of(function, DW_AT_MIPS_linkage_name);
    if (symbol && strncmp(symbol, "_Z", 2) == 0)
        return texts_take(texts, function_name(symbol));
    if (plain)
        return texts_take(texts, qualified_name(function, plain));
    return symbol ? texts_take(texts, function_name(symbol)) : NULL;
}

static const char *path_of(struct unit *unit, const char *file, struct texts *texts)
{
    const char *folder = text_of(&unit->die, DW_AT_comp_dir);

    if (!file)
        return NULL;
    if (file[0] == '/' || !folder || folder[0] != '/')
        return texts_keep(texts, file);
    return texts_take(texts, new_text("%s/%s", folder, file));
}

static struct source_place place_of_address(struct unit *unit, uint64_t address,
                                            struct texts *texts)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line;

    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct source_place){0};
    return (struct source_place){.file = path_of(unit, dwarf_linesrc(row, NULL, NULL), texts),
                                 .line = line};
}

/* Where an inlined function was called, which is a place in its caller. */
static struct source_place place_of_call(struct unit *unit, Dwarf_Die *inlined, struct texts *texts)
{
    Dwarf_Word file, line = 0;
    Dwarf_Files *files;

    if (!number_of(inlined, DW_AT_call_file, &file) ||
        dwarf_getsrcfiles(&unit->die, &files, NULL) != 0)
        return (struct source_place){0};
    number_of(inlined, DW_AT_call_line, &line);
    return (struct source_place){
        .file = path_of(unit, dwarf_filesrc(files, file, NULL, NULL), texts), .line = line};
}

/* Finds the function inlined straight into `scope` at the address, looking through blocks. */
static bool find_inlined(Dwarf_Die *scope, uint64_t address, Dwarf_Die *found, int nesting)
{
    Dwarf_Die child;

    foreach_child(child, scope)
    {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0) {
            *found = child;
            return true;
        }
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
            nesting < MAX_NESTING && find_inlined(&child, address, found, nesting + 1))
            return true;
    }
    return false;
}

void debug_info_look_up(struct debug_info *info, uint64_t address, struct texts *texts,
                        struct inline_chain *chain)
{
    const struct code_range *range = code_ranges_find(&info->unit_ranges, address);

    if (!range)
        return;

    struct unit *unit = &info->units[range->value];
    if (!unit->indexed)
        index_unit(info, unit);
    chain->at[0] = place_of_address(unit, address, texts);
    if (!(range = code_ranges_find(&unit->function_ranges, address)))
        return;

    Dwarf_Die scopes[MAX_NESTING] = {unit->functions[range->value]}; /* Outermost first. */
    size_t depth = 1;
    while (depth < MAX_NESTING && find_inlined(&scopes[depth - 1], address, &scopes[depth], 0))
        depth++;

    chain->count = smaller(depth, MAX_INLINE_DEPTH);
    for (size_t i = 0; i < chain->count; i++) {
        if (i > 0)
            chain->at[i] = place_of_call(unit, &scopes[depth - i], texts);
        chain->at[i].function = name_of(&scopes[depth - 1 - i], texts);
    }
}
