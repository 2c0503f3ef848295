/* Files are found here rather than by libdwfl, which would ask debuginfod servers unbidden. */
#include "analysis/symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "analysis/symbols/debug_info.h"
#include "analysis/symbols/debuginfod.h"
#include "analysis/symbols/named_file.h"
#include "analysis/symbols/names.h"
#include "analysis/symbols/pe_file.h"
#include "analysis/symbols/ranges.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"
#define MOST_IDLE 8 /* Binaries that stay open for the next capture. */

struct binary {
    struct binary *next; /* In open_binaries. */
    char *key;           /* The module's build-id and path. */
    size_t users;
    struct pe_file *windows; /* In place of all that follows. */
    Elf **files;
    size_t file_count;
    struct debug_info *debug_info; /* Of the first file that has any. */
    const char **symbol_names;
    size_t symbol_count;
    struct code_ranges symbol_ranges;
    bool symbols_read;
};

/* Captures share these, as libc's debug information alone takes 17 MB and 60 ms to read. The one
 * that was opened last is first. */
static struct binary *open_binaries;

struct file_search {
    struct binary *binary;
    const struct trace_code_module *module;
    uint64_t capture_start; /* In real time. */
    bool saw_other_build;
};

struct build_id_text build_id_text(const struct trace_code_module *module)
{
    struct build_id_text id = {0};

    for (size_t i = 0; i < module->segment.build_id_size && i < sizeof module->build_id; i++)
        snprintf(id.text + 2 * i, 3, "%02x", module->build_id[i]);
    return id;
}

static bool has_segment(Elf *elf, const struct trace_module *segment)
{
    GElf_Phdr header;

    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_LOAD && header.p_vaddr == segment->start - segment->bias &&
            header.p_memsz == segment->end - segment->start)
            return true;
    }
    return false;
}

/* Whether it is the debug file whose checksum is in the binary's .gnu_debuglink. */
static bool is_linked_from(Elf *binary, Elf *elf)
{
    GElf_Word checksum;
    size_t size;
    const char *content =
        dwelf_elf_gnu_debuglink(binary, &checksum) ? elf_rawfile(elf, &size) : NULL;

    return content && crc32_z(0, (const Bytef *)content, size) == checksum;
}

static bool is_same_build(const struct file_search *search, Elf *elf, const char *path)
{
    const struct trace_code_module *module = search->module;
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

    if (size > (ssize_t)sizeof module->build_id)
        size = sizeof module->build_id;
    if (size > 0)
        return (uint64_t)size == module->segment.build_id_size &&
               memcmp(id, module->build_id, size) == 0;

    if (module->segment.build_id_size)
        return false;

    /* Without a build-id, an older build elsewhere could not be told from the recorded one. */
    if (search->binary->file_count)
        return is_linked_from(search->binary->files[0], elf);
    return strcmp(path, module->path) == 0 && named_file_predates(path, search->capture_start) &&
           has_segment(elf, &module->segment);
}

/* Adds the file if it is of the module's build and debug information is still wanted. Frees
 * `path`. */
static void consider(struct file_search *search, char *path)
{
    struct binary *binary = search->binary;
    const int descriptor = binary->debug_info ? -1 : named_file_open(path);

    if (descriptor < 0) {
        free(path);
        return;
    }

    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && is_same_build(search, elf, path)) {
        *APPEND(binary->files, binary->file_count) = elf;
        binary->debug_info = debug_info_open(elf, path); /* libdw needs the descriptor here. */
        elf_cntl(elf, ELF_C_FDREAD); /* Lets the descriptor go: there may be too few for all. */
    } else {
        search->saw_other_build = true;
        elf_end(elf);
    }
    close(descriptor);
    free(path);
}

/* The name of the debug file that the binary asks for, or NULL. */
static const char *debug_link(const struct binary *binary)
{
    GElf_Word checksum;

    return binary->file_count ? dwelf_elf_gnu_debuglink(binary->files[0], &checksum) : NULL;
}

/* For the files that are named after the binary, or by it. */
static void search_debug_files(struct file_search *search, const char *folder)
{
    const char *name = basename(search->module->path), *link;

    consider(search, new_text("%s/%s.debug", folder, name));
    if ((link = debug_link(search->binary))) {
        consider(search, new_text("%s/%s", folder, link));
        consider(search, new_text("%s/.debug/%s", folder, link));
    }
}

static void search_folder(struct file_search *search, const char *folder)
{
    consider(search, new_text("%s/%s", folder, basename(search->module->path)));
    search_debug_files(search, folder);
}

static void search_by_build_id(struct file_search *search, const char *folder)
{
    struct build_id_text id = build_id_text(search->module);

    if (id.text[0])
        consider(search, new_text("%s/.build-id/%.2s/%s.debug", folder, id.text, id.text + 2));
}

struct binary *binary_open(const struct trace_code_module *module,
                           const struct trace_process *process,
                           const struct symbol_options *options, const char **why_not)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    *why_not = "is not looked for"; /* A fuzzer would spend its time reading libc's debug file. */
    return NULL;
#endif
    char *key = new_text("%s %s", build_id_text(module).text, module->path);
    for (struct binary **link = &open_binaries, *known; (known = *link); link = &known->next) {
        if (module->segment.build_id_size && !strcmp(known->key, key)) {
            *link = known->next;
            known->next = open_binaries;
            open_binaries = known;
            known->users++;
            free(key);
            return known;
        }
    }

    struct binary *binary = new_array(1, sizeof *binary);
    *binary = (struct binary){open_binaries, key, .users = 1};
    open_binaries = binary;
    if (module->segment.windows) {
        if ((binary->windows = pe_file_open(module, process->start_realtime, options, why_not)))
            return binary;
        binary_close(binary);
        return NULL;
    }

    struct file_search search = {binary, module, process->start_realtime};
    int home_length = basename(module->path) - module->path;
    char *home = new_text("%.*s.", home_length, module->path);
    char *mirror = new_text(SYSTEM_DEBUG_FOLDER "/%s", home);

    elf_version(EV_CURRENT);
    consider(&search, new_text("%s", module->path));
    search_debug_files(&search, home);
    search_by_build_id(&search, SYSTEM_DEBUG_FOLDER);
    search_folder(&search, mirror);
    for (size_t i = 0; i < options->folder_count; i++) {
        search_folder(&search, options->folders[i]);
        search_by_build_id(&search, options->folders[i]);
    }
    if (module->segment.build_id_size) {
        consider(&search, debuginfod_cached_path(build_id_text(module).text));
        if (options->debuginfod && !binary->debug_info) {
            debuginfod_fetch(build_id_text(module).text, options);
            consider(&search, debuginfod_cached_path(build_id_text(module).text));
        }
    }
    free(home);
    free(mirror);
    if (binary->file_count)
        return binary;
    *why_not = search.saw_other_build ? "has changed since the capture" : "cannot be read";
    binary_close(binary);
    return NULL;
}

static void free_binary(struct binary *binary)
{
    free(binary->key);
    pe_file_close(binary->windows);
    debug_info_close(binary->debug_info);
    for (size_t i = 0; i < binary->file_count; i++)
        elf_end(binary->files[i]);
    free(binary->files);
    free(binary->symbol_names);
    free(binary->symbol_ranges.at);
    free(binary);
}

/* Only debug information is slow enough to be worth keeping. */
static void keep_idle(size_t most)
{
    size_t kept = 0;
    for (struct binary **link = &open_binaries, *binary; (binary = *link);) {
        if (binary->users || (binary->debug_info && kept++ < most)) {
            link = &binary->next;
        } else {
            *link = binary->next;
            free_binary(binary);
        }
    }
}

void binary_close(struct binary *binary)
{
    if (binary && !--binary->users)
        keep_idle(MOST_IDLE);
}

void symbols_forget_files(void)
{
    keep_idle(0);
}

static void read_symbols(struct binary *binary, Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;

        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

            if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !name || !name[0])
                continue;
            code_ranges_add(&binary->symbol_ranges, symbol.st_value,
                            symbol.st_value + symbol.st_size, binary->symbol_count);
            *APPEND(binary->symbol_names, binary->symbol_count) = name;
        }
    }
}

/* Only a symbol that covers the address counts: in stripped code, the nearest is unrelated. */
static const char *symbol_at(struct binary *binary, uint64_t address, struct texts *texts)
{
    for (size_t i = 0; !binary->symbols_read && i < binary->file_count; i++)
        read_symbols(binary, binary->files[i]);
    binary->symbols_read = true;

    const struct code_range *range = code_ranges_find(&binary->symbol_ranges, address);
    return range ? texts_take(texts, function_name(binary->symbol_names[range->value])) : NULL;
}

void binary_look_up(struct binary *binary, uint64_t address, struct texts *texts,
                    struct inline_chain *chain)
{
    chain->count = 1;
    chain->at[0] = (struct source_place){0};
    if (binary->windows)
        pe_file_look_up(binary->windows, address, texts, chain);
    if (binary->debug_info)
        debug_info_look_up(binary->debug_info, address, texts, chain);

    struct source_place *outermost = &chain->at[chain->count - 1];
    if (!outermost->function)
        outermost->function = symbol_at(binary, address, texts);
}
