#include "analysis/symbols/debug_links.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/symbols/named_file.h"
#include "base/program/memory.h"

/* `name` as seen from the folder of the file `path`. For the caller to free. */
static char *beside(const char *path, const char *name)
{
    return new_text("%.*s%s", *name == '/' ? 0 : (int)(basename(path) - path), path, name);
}

/* Frees `path`. */
static bool is_missing_or_of_build(char *path, const void *id, ssize_t size)
{
    const bool missing = access(path, R_OK) != 0;
    const int descriptor = named_file_open(path);
    free(path);
    if (descriptor < 0)
        return missing;

    const void *found;
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const bool same =
        elf && dwelf_elf_gnu_build_id(elf, &found) == size && memcmp(found, id, size) == 0;
    elf_end(elf);
    close(descriptor);
    return same;
}

/* Where libdw looks first. For the caller to free. */
static char *system_path(const uint8_t *id, size_t size)
{
    char *hex = new_array(2 * size + 1, 1);
    for (size_t i = 0; i < size; i++)
        snprintf(hex + 2 * i, 3, "%02x", id[i]);
    char *path = new_text("/usr/lib/debug/.build-id/%.2s/%s.debug", hex, hex + 2);
    free(hex);
    return path;
}

bool debug_links_alt_is_sound(Dwarf *dwarf, const char *path)
{
    const char *name;
    const void *id;
    const ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);

    return size <= 0 || (is_missing_or_of_build(system_path(id, size), id, size) &&
                         is_missing_or_of_build(beside(path, name), id, size));
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* Frees `path`. */
static bool is_safe(char *path)
{
    const bool safe = !named_file_is_unsafe(path);

    free(path);
    return safe;
}

/* libdw compares a split unit's id itself. */
bool debug_links_split_is_safe(Dwarf_Die *unit, const char *path)
{
    const char *name = text_of(unit, DW_AT_dwo_name), *folder = text_of(unit, DW_AT_comp_dir);

    if (!name)
        name = text_of(unit, DW_AT_GNU_dwo_name);
    bool safe = is_safe(new_text("%s.dwp", path)) && (!name || is_safe(beside(path, name)));
    if (safe && name && *name != '/' && folder) {
        char *in_folder = new_text("%s%s%s", folder, *folder ? "/" : "", name);

        safe = is_safe(beside(path, in_folder));
        free(in_folder);
    }
    return safe;
}
