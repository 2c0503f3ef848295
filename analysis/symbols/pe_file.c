#include "analysis/symbols/pe_file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/symbols/named_file.h"
#include "analysis/symbols/names.h"
#include "analysis/symbols/pdb.h"
#include "analysis/symbols/symbolizer.h"
#include "base/containers/arithmetic.h"
#include "base/system/pe.h"

#define MAX_EXPORTS 65536
#define MAX_NAME 1024
#define MAX_DEBUG_ENTRIES 32
#define DEBUG_TYPE_CODEVIEW 2
#define SYMBOL_SIZE 18

struct pe_section {
    char name[8];
    uint32_t size, rva, size_in_file, offset_in_file, unused[4];
};

/* The last three are RVAs of arrays: of functions, of names, and of each name's function. */
struct pe_exports {
    uint32_t unused[5], function_count, name_count, functions, names, indices;
};

struct pe_debug_entry {
    uint32_t unused[3], type, size, rva, offset_in_file;
};

/* Names the PDB that was written with the file. */
struct pe_codeview {
    char signature[4];
    struct pdb_identity identity;
    char path[PATH_MAX];
};

struct pe_file {
    int descriptor;
    struct pe_headers headers;
    struct pe_section *sections;
    struct symbolizer *symbolizer; /* Or NULL. */
};

static bool read_file(const struct pe_file *file, uint64_t offset, void *into, size_t size)
{
    return pread(file->descriptor, into, size, (off_t)offset) == (ssize_t)size;
}

/* Reads what the file has of `size` bytes at an RVA, and zeros for the rest. */
static void *read_image(const struct pe_file *file, uint64_t rva, void *into, size_t size)
{
    memset(into, 0, size);
    for (size_t i = 0; i < file->headers.section_count; i++) {
        const struct pe_section *section = &file->sections[i];
        const uint64_t offset = rva - section->rva, left = section->size_in_file - offset;

        if (offset < section->size_in_file) {
            read_file(file, section->offset_in_file + offset, into, smaller(size, left));
            break;
        }
    }
    return into;
}

static bool read_headers(struct pe_file *file, const struct trace_code_module *module)
{
    struct pe_headers *headers = &file->headers;
    uint32_t at;

    if (!read_file(file, PE_HEADERS_OFFSET_AT, &at, sizeof at) ||
        !read_file(file, at, headers, sizeof *headers) || !pe_is_x86_64(headers))
        return false;

    const struct pe_identity identity = pe_identity_of(headers);
    file->sections = new_array(headers->section_count + 1, sizeof *file->sections);
    return module->segment.build_id_size == sizeof identity &&
           memcmp(module->build_id, &identity, sizeof identity) == 0 &&
           read_file(file, (uint64_t)at + PE_OPTIONAL_HEADER_AT + headers->optional_header_size,
                     file->sections, headers->section_count * sizeof *file->sections);
}

static bool read_codeview(const struct pe_file *file, struct pe_codeview *codeview)
{
    const struct pe_directory table = file->headers.debug;
    struct pe_debug_entry entry;

    for (size_t i = 0; i < table.size / sizeof entry && i < MAX_DEBUG_ENTRIES; i++) {
        read_image(file, table.rva + i * sizeof entry, &entry, sizeof entry);
        if (entry.type == DEBUG_TYPE_CODEVIEW) {
            read_image(file, entry.rva, codeview, sizeof *codeview);
            codeview->path[sizeof codeview->path - 1] = '\0';
            return true;
        }
    }
    return false;
}

/* The file's name in a path, which LLVM takes for a Windows one unless it starts with a slash. */
static const char *pdb_name(const char *path)
{
    const char *name = path;

    for (const char *at = path; *at; at++) {
        if (*at == '/' || (*path != '/' && (*at == '\\' || *at == ':')))
            name = at + 1;
    }
    return name;
}

/* llvm-symbolizer takes any PDB of the right name: beside the file, or else where the linker put
 * it. One of another build would give wrong names. Returns what is wrong, or NULL. */
static const char *pdb_problem(const struct pe_file *file, const char *path)
{
    struct pe_codeview codeview;

    if (!read_codeview(file, &codeview) || !*codeview.path)
        return NULL;

    char *beside = new_text("%.*s%s", (int)(basename(path) - path), path, pdb_name(codeview.path));
    const char *taken = access(beside, R_OK) == 0 ? beside : codeview.path, *problem = NULL;
    if (named_file_is_unsafe(beside) || named_file_is_unsafe(codeview.path))
        problem = "is empty or not a regular file";
    else if (access(taken, R_OK) == 0 && !pdb_has_identity(taken, &codeview.identity))
        problem = "is from another build";
    free(beside);
    return problem;
}

/* A long name is stored after the symbols, and the section has "/OFFSET" in its place. */
static bool is_debug_link(const struct pe_file *file, const struct pe_section *section)
{
    const struct pe_headers *headers = &file->headers;
    char offset[sizeof section->name] = "", name[sizeof ".gnu_debuglink"];

    memcpy(offset, section->name + 1, sizeof offset - 1);
    return *section->name == '/' &&
           read_file(file,
                     headers->symbols_at + (uint64_t)headers->symbol_count * SYMBOL_SIZE +
                         strtoul(offset, NULL, 10),
                     name, sizeof name) &&
           memcmp(name, ".gnu_debuglink", sizeof name) == 0;
}

/* The tools follow .gnu_debuglink to these places, and compare its checksum themselves. */
static bool has_unsafe_debug_link(const struct pe_file *file, const char *path)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug/", ""}};
    bool unsafe = false;

    for (size_t i = 0; i < file->headers.section_count; i++) {
        char name[PATH_MAX + 1] = "";

        if (is_debug_link(file, &file->sections[i]))
            read_image(file, file->sections[i].rva, name, PATH_MAX);
        for (size_t j = 0; *name && j < LENGTH(places); j++) {
            char *linked = new_text("%s%.*s%s%s", places[j][0], (int)(basename(path) - path), path,
                                    places[j][1], name);

            unsafe |= named_file_is_unsafe(linked);
            free(linked);
        }
    }
    return unsafe;
}

static void start_symbolizer(struct pe_file *file, const char *path,
                             const struct symbol_options *options)
{
    static bool told_of_tools;
    const char *problem = pdb_problem(file, path);

    if (problem) {
        if (options->warn)
            options->warn("the PDB of %s %s, and is not used", path, problem);
    } else if (has_unsafe_debug_link(file, path)) {
        if (options->warn)
            options->warn("the debug file of %s is empty or not a regular file", path);
    } else if (!(file->symbolizer = symbolizer_open(path)) && options->warn && !told_of_tools) {
        options->warn("only exported functions of Windows code are named; install llvm-symbolizer "
                      "or binutils for the rest");
        told_of_tools = true;
    }
}

/* Some linkers leave both the time stamp and the checksum out. Then, as for an ELF file without a
 * build-id, only the recorded file is believed, and only if it has not changed. */
static bool may_be_rebuilt(const struct pe_file *file, const char *path,
                           const struct trace_code_module *module, uint64_t capture_start)
{
    return !file->headers.time_stamp && !file->headers.checksum &&
           (strcmp(path, module->path) != 0 || !named_file_predates(path, capture_start));
}

static struct pe_file *open_path(const char *path, const struct trace_code_module *module,
                                 uint64_t capture_start, const struct symbol_options *options,
                                 const char **why_not)
{
    const int descriptor = named_file_open(path);

    if (descriptor < 0)
        return NULL;

    struct pe_file *file = new_array(1, sizeof *file);
    file->descriptor = descriptor;
    if (!read_headers(file, module) || may_be_rebuilt(file, path, module, capture_start)) {
        *why_not = "has changed since the capture";
        pe_file_close(file);
        return NULL;
    }
    start_symbolizer(file, path, options);
    return file;
}

struct pe_file *pe_file_open(const struct trace_code_module *module, uint64_t capture_start,
                             const struct symbol_options *options, const char **why_not)
{
    struct pe_file *file = NULL;

    *why_not = "cannot be read";
    for (size_t i = 0; i < options->folder_count && !file; i++) {
        char *path = new_text("%s/%s", options->folders[i], basename(module->path));

        file = open_path(path, module, capture_start, options, why_not);
        free(path);
    }
    return file ? file : open_path(module->path, module, capture_start, options, why_not);
}

void pe_file_close(struct pe_file *file)
{
    if (!file)
        return;
    symbolizer_close(file->symbolizer);
    close(file->descriptor);
    free(file->sections);
    free(file);
}

/* The start of the function that covers an address, or 0. */
static uint32_t function_start(const struct pe_file *file, uint64_t rva)
{
    const struct pe_directory table = file->headers.functions;
    struct pe_function function;

    for (uint64_t low = 0, high = table.size / sizeof function; low < high;) {
        const uint64_t middle = (low + high) / 2;

        read_image(file, table.rva + middle * sizeof function, &function, sizeof function);
        if (rva < function.start)
            high = middle;
        else if (rva >= function.end)
            low = middle + 1;
        else
            return function.start;
    }
    return 0;
}

/* The name under which the function at `start` is exported, for the caller to free; or NULL. */
static char *exported_name(const struct pe_file *file, uint32_t start)
{
    struct pe_exports exports;
    char name[MAX_NAME + 1] = "";

    read_image(file, file->headers.exports.rva, &exports, sizeof exports);
    if (!start || exports.function_count > MAX_EXPORTS || exports.name_count > MAX_EXPORTS)
        return NULL;

    uint32_t *functions = new_array(exports.function_count + 1, sizeof *functions), name_rva;
    uint16_t *indices = new_array(exports.name_count + 1, sizeof *indices);
    read_image(file, exports.functions, functions, exports.function_count * sizeof *functions);
    read_image(file, exports.indices, indices, exports.name_count * sizeof *indices);
    for (size_t i = 0; i < exports.name_count && !*name; i++) {
        if (indices[i] < exports.function_count && functions[indices[i]] == start) {
            read_image(file, exports.names + i * sizeof name_rva, &name_rva, sizeof name_rva);
            read_image(file, name_rva, name, MAX_NAME);
        }
    }
    free(functions);
    free(indices);
    return *name ? function_name(name) : NULL;
}

void pe_file_look_up(struct pe_file *file, uint64_t rva, struct texts *texts,
                     struct inline_chain *chain)
{
    if (file->symbolizer)
        symbolizer_look_up(file->symbolizer, file->headers.image_base + rva, texts, chain);

    /* With neither lines nor a symbol table, the tool names the nearest export, which is mostly
     * another function. */
    struct source_place *outermost = &chain->at[chain->count - 1];
    if (outermost->function && (outermost->line || file->headers.symbol_count))
        return;

    char *name = exported_name(file, function_start(file, rva));
    if (name && *name == '?' && outermost->function) /* Only the tool demangles Microsoft's. */
        free(name);
    else
        outermost->function = name ? texts_take(texts, name) : NULL;
}
