#include "layer/stacks/modules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/arithmetic.h"
#include "base/containers/array.h"
#include "base/text/slice.h"
#include "layer/stacks/lock.h"

/* _dl_find_object() came with glibc 2.35. Tests build the other way too. */
#if defined(DLFO_STRUCT_HAS_EH_DBASE) && !defined(VKRMV_OLD_GLIBC)
#define HAVE_FIND_OBJECT 1
#else
#define HAVE_FIND_OBJECT 0
#endif

#define MAX_BUILD_ID 32

struct code_module *code_modules[MAX_MODULES];
static uint16_t module_count;

/* What the dynamic linker says of the file at `address`. */
struct loaded_file {
    uintptr_t address;
    struct dl_phdr_info info;
    const ElfW(Phdr) * code;
    const unsigned char *build_id;
    size_t build_id_size;
};

static const ElfW(Phdr) * segment_at(const struct dl_phdr_info *info, uintptr_t address, int flag)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &info->dlpi_phdr[i];

        if (header->p_type == PT_LOAD && (header->p_flags & flag) &&
            address - (info->dlpi_addr + header->p_vaddr) < header->p_memsz)
            return header;
    }
    return NULL;
}

static int match_file(struct dl_phdr_info *info, size_t size, void *data)
{
    struct loaded_file *file = data;

    file->code = segment_at(info, file->address, PF_X);
    if (file->code)
        memcpy(&file->info, info, size < sizeof *info ? size : sizeof *info);
    return file->code != NULL;
}

static void read_notes(struct loaded_file *file, const unsigned char *notes, uint64_t size,
                       uint64_t alignment)
{
    ElfW(Nhdr) note;

    for (uint64_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        uint64_t name = at + sizeof note;
        uint64_t value = (name + note.n_namesz + alignment - 1) & -alignment;

        if (value + note.n_descsz > size)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
            memcmp(notes + name, "GNU", 4) == 0) {
            file->build_id = notes + value;
            file->build_id_size = smaller(note.n_descsz, MAX_BUILD_ID);
        }
        at = (value + note.n_descsz + alignment - 1) & -alignment;
    }
}

static void find_build_id(struct loaded_file *file)
{
    for (int i = 0; i < file->info.dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &file->info.dlpi_phdr[i];
        uintptr_t start = file->info.dlpi_addr + header->p_vaddr;

        if (header->p_type == PT_NOTE && segment_at(&file->info, start, PF_R) &&
            segment_at(&file->info, start + header->p_memsz - 1, PF_R) &&
            memory_is_readable(&(struct memory_range){0}, start, header->p_memsz))
            read_notes(file, (void *)start, header->p_memsz, header->p_align == 8 ? 8 : 4);
    }
}

/* The path in a line of /proc/self/maps, if that line is about the address; or NULL. */
static const char *path_in_line(char *line, uintptr_t address)
{
    static const char deleted[] = " (deleted)";
    char *rest;
    uintmax_t start = strtoumax(line, &rest, 16), end = *rest ? strtoumax(rest + 1, &rest, 16) : 0;

    if (address < start || address >= end || !(rest = strchr(rest, '/')))
        return NULL;
    size_t length = strlen(rest), mark = sizeof deleted - 1;
    if (length > mark && strcmp(rest + length - mark, deleted) == 0)
        rest[length - mark] = '\0';
    return rest;
}

/* The kernel's name for the file mapped at an address, until the next call; or NULL. Without stdio,
 * which allocates. */
static const char *mapped_path_locked(uintptr_t address)
{
    static char block[4096], line[PATH_MAX + 128];
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    const char *path = NULL;
    size_t length = 0;

    if (maps < 0)
        return NULL;
    for (ssize_t size; !path && (size = read(maps, block, sizeof block)) > 0;) {
        for (ssize_t i = 0; !path && i < size; i++) {
            if (block[i] == '\n') {
                line[length] = '\0';
                length = 0;
                path = path_in_line(line, address);
            } else if (length < sizeof line - 1) {
                line[length++] = block[i];
            }
        }
    }
    close(maps);
    return path;
}

/* The linker has no name for the program, and a relative one for a library loaded by such. The
 * kernel's own library has no file. */
static const char *absolute_path_locked(const struct loaded_file *file)
{
    const char *name = file->info.dlpi_name ? file->info.dlpi_name : "";
    bool final = name[0] == '/' || segment_at(&file->info, getauxval(AT_SYSINFO_EHDR), PF_R);
    const char *path = final ? NULL : mapped_path_locked(file->address);

    return path ? path : name[0] ? name : (const char *)getauxval(AT_EXECFN);
}

static struct file_stamp stamp_of(const char *path)
{
    struct stat status = {0};

    stat(path, &status);
    return (struct file_stamp){status.st_ino, status.st_size, status.st_mtim.tv_sec,
                               status.st_mtim.tv_nsec};
}

/* Code that only passes a Vulkan call on. */
static bool is_loader_or_layer(const char *path)
{
    static const char *const prefixes[] = {"libvulkan.so",   "libVkLayer",     "winevulkan.",
                                           "win32u.so",      "winewayland.so", "winex11.so",
                                           WINE_UNIX_LIBRARY};

    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        if (starts_with(basename(path), prefixes[i]))
            return true;
    }
    return false;
}

/* The program, the C library and this code. */
static bool is_permanent(const struct dl_phdr_info *info)
{
    return (uintptr_t)info->dlpi_phdr == getauxval(AT_PHDR) ||
           segment_at(info, (uintptr_t)gnu_get_libc_version(), PF_R) ||
           segment_at(info, (uintptr_t)&module_count, PF_R);
}

static void find_unwind_data(struct code_module *module, const struct dl_phdr_info *info)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t index = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        const ElfW(Phdr) * home;

        if (info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME &&
            (home = segment_at(info, index, PF_R))) {
            module->unwind_index = index;
            module->unwind_data.start = info->dlpi_addr + home->p_vaddr;
            module->unwind_data.end = module->unwind_data.start + home->p_memsz;
        }
    }
}

static struct trace_module segment_of(const struct loaded_file *file)
{
    uintptr_t start = file->info.dlpi_addr + file->code->p_vaddr;

    return (struct trace_module){start, (uint64_t)start + file->code->p_memsz, file->info.dlpi_addr,
                                 file->code->p_offset, file->build_id_size};
}

/* Where the file's mapping starts, if module_is_loaded() can recognise it by that; else 0. */
static uintptr_t first_page_of(const struct loaded_file *file)
{
#if HAVE_FIND_OBJECT
    struct dl_find_object found;

    if (file->build_id_size && _dl_find_object((void *)file->address, &found) == 0 &&
        (uintptr_t)file->build_id - (uintptr_t)found.dlfo_map_start <= SMALLEST_PAGE - MAX_BUILD_ID)
        return (uintptr_t)found.dlfo_map_start;
#endif
    return 0;
}

/* The module with the number `module_count`, for the caller to finish; or NULL. */
static struct code_module *new_module(struct trace_module segment, const void *build_id,
                                      const char *path)
{
    size_t path_size = strnlen(path, TRACE_MAX_TAIL - MAX_BUILD_ID);
    struct code_module *module;

    if (module_count == MAX_MODULES - 1 ||
        !(module = stacks_allocate_locked(sizeof *module + segment.build_id_size + path_size)))
        return NULL;
    module->segment = segment;
    module->hidden = is_loader_or_layer(path);
    module->tail_size = segment.build_id_size + path_size;
    if (build_id)
        memcpy(module->tail, build_id, segment.build_id_size);
    memcpy(module->tail + segment.build_id_size, path, path_size);
    return code_modules[++module_count] = module;
}

static uint16_t add_module(const struct loaded_file *file, const char *path,
                           struct file_stamp stamp)
{
    struct code_module *module = new_module(segment_of(file), file->build_id, path);

    if (!module)
        return NO_MODULE;
    find_unwind_data(module, &file->info);
    module->enters_unix = strcmp(basename(path), WINE_UNIX_LIBRARY) == 0;
    module->permanent = is_permanent(&file->info) || module->enters_unix;
    if ((module->first_page = first_page_of(file)))
        module->build_id_at = (uintptr_t)file->build_id;
    module->stamp = stamp;
    return module_count;
}

/* Wine maps an image's first page from its file, where the file system allows. Otherwise only the
 * loader's name for it is known. */
static const char *windows_path_locked(const struct wine_image *image)
{
    static char name[WINE_MAX_NAME + 1];
    const char *path = mapped_path_locked(image->base);

    for (size_t i = 0; i < WINE_MAX_NAME; i++)
        name[i] = (char)(image->name[i] < 0x80 ? image->name[i] : '?');
    return path ? path : name;
}

/* Every Windows process has these from its start to its end. */
static bool is_pinned(const char *path)
{
    return strcmp(basename(path), "ntdll.dll") == 0 || strcmp(basename(path), "kernel32.dll") == 0;
}

/* An image whose headers the program has wiped gets a name, but no identity and no rules. */
static uint16_t add_windows_module(const struct wine_image *image)
{
    struct memory_range readable = {0};
    struct pe_headers headers = {0};
    uint32_t offset;
    const bool valid =
        memory_read(&readable, image->base + PE_HEADERS_OFFSET_AT, &offset, sizeof offset) &&
        offset < image->size &&
        memory_read(&readable, image->base + offset, &headers, sizeof headers) &&
        pe_is_x86_64(&headers);
    const struct pe_identity identity = pe_identity_of(&headers);
    const struct trace_module segment = {image->base, image->base + image->size, image->base,
                                         .build_id_size = valid ? sizeof identity : 0,
                                         .windows = true};
    const char *path = windows_path_locked(image);
    struct wine_image *kept;
    struct code_module *module;

    if (module_count == MAX_MODULES - 1 || !(kept = stacks_allocate_locked(sizeof *kept)) ||
        !(module = new_module(segment, &identity, path)))
        return NO_MODULE;
    *kept = *image;
    module->image = kept;
    module->unwind_data = (struct memory_range){segment.start, segment.end};
    module->permanent = image->is_program || is_pinned(path);
    if (valid)
        module->functions = headers.functions;
    return module_count;
}

static uint16_t windows_module_at_locked(uintptr_t address)
{
    struct wine_image image;

    if (!wine_find_image(address, &image))
        return NO_MODULE;
    for (uint16_t number = module_count; number != NO_MODULE; number--) {
        const struct wine_image *known = code_modules[number]->image;

        if (known && known->base == image.base && wine_image_is_loaded(known))
            return number;
    }
    return add_windows_module(&image);
}

static bool has_file(const struct code_module *module, const char *path,
                     const struct file_stamp *stamp)
{
    return module->tail_size == strlen(path) &&
           memcmp(module->tail, path, module->tail_size) == 0 &&
           memcmp(&module->stamp, stamp, sizeof *stamp) == 0;
}

/* Without a build-id, a module is the same if nothing was unloaded since, or else by its file, if
 * `path` is given. */
static uint16_t find_known(const struct loaded_file *file, const char *path,
                           const struct file_stamp *stamp)
{
    struct trace_module segment = segment_of(file);

    for (uint16_t number = module_count; number != NO_MODULE; number--) {
        const struct code_module *module = code_modules[number];

        if (memcmp(&module->segment, &segment, sizeof segment) != 0)
            continue;
        if (file->build_id_size ? memcmp(module->tail, file->build_id, file->build_id_size) == 0
                                : module->permanent || module->unloads == file->info.dlpi_subs ||
                                      (path && has_file(module, path, stamp)))
            return number;
    }
    return NO_MODULE;
}

/* Describes the file without the dynamic linker's lock, which a suspended thread or the code under
 * a signal handler may hold. Returns false if that is not enough. */
static bool describe_from_headers(struct loaded_file *file)
{
#if HAVE_FIND_OBJECT
    struct dl_phdr_info *info = &file->info;
    struct memory_range readable = {0};
    struct dl_find_object found;
    ElfW(Ehdr) header;

    if (_dl_find_object((void *)file->address, &found) != 0)
        return true;
    uintptr_t start = (uintptr_t)found.dlfo_map_start;
    *info = (struct dl_phdr_info){found.dlfo_link_map->l_addr, found.dlfo_link_map->l_name};
    if (!info->dlpi_name[0]) {
        info->dlpi_phdr = (void *)getauxval(AT_PHDR);
        info->dlpi_phnum = getauxval(AT_PHNUM);
    } else if (memory_read(&readable, start, &header, sizeof header) &&
               memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
               header.e_phoff + header.e_phnum * sizeof *info->dlpi_phdr <= SMALLEST_PAGE) {
        info->dlpi_phdr = (void *)(start + header.e_phoff);
        info->dlpi_phnum = header.e_phnum;
    }
    if (!memory_is_readable(&readable, (uintptr_t)info->dlpi_phdr,
                            info->dlpi_phnum * sizeof *info->dlpi_phdr) ||
        !segment_at(info, file->address, PF_R | PF_X))
        return false;
    file->code = segment_at(info, file->address, PF_X);
    find_build_id(file);
    return !file->code || is_permanent(info) || first_page_of(file);
#else
    return false;
#endif
}

uint16_t module_at_locked(uintptr_t address)
{
    struct loaded_file file = {.address = address};

    if (!describe_from_headers(&file)) {
        file = (struct loaded_file){.address = address};
        if (dl_iterate_phdr(match_file, &file))
            find_build_id(&file);
    }
    if (!file.code)
        return windows_module_at_locked(address);

    uint16_t number = find_known(&file, NULL, NULL);
    if (number == NO_MODULE) {
        const char *path = absolute_path_locked(&file);
        struct file_stamp stamp = file.build_id_size ? (struct file_stamp){0} : stamp_of(path);

        if ((number = find_known(&file, path, &stamp)) == NO_MODULE)
            number = add_module(&file, path, stamp);
    }
    if (number != NO_MODULE)
        code_modules[number]->unloads = file.info.dlpi_subs;
    return number;
}

static int read_unloads(struct dl_phdr_info *info, size_t size, void *unloads)
{
    *(uint64_t *)unloads = info->dlpi_subs;
    return 1;
}

bool module_is_loaded(const struct code_module *module, uintptr_t address)
{
#if HAVE_FIND_OBJECT
    struct dl_find_object found;

    /* Whatever file starts at that page now, the page can be read. */
    if (module->first_page)
        return _dl_find_object((void *)address, &found) == 0 &&
               (uintptr_t)found.dlfo_map_start == module->first_page &&
               memcmp((void *)module->build_id_at, module->tail, module->segment.build_id_size) ==
                   0;
#endif
    if (module->image)
        return wine_image_is_loaded(module->image);

    uint64_t unloads = 0;

    /* Under our lock, which others give up on if this thread is stopped inside the linker's. */
    if (!stacks_lock())
        return false;
    dl_iterate_phdr(read_unloads, &unloads);
    stacks_unlock();
    return module->unloads == unloads;
}

bool module_may_be_at(uintptr_t address)
{
#if HAVE_FIND_OBJECT
    struct dl_find_object found;

    return _dl_find_object((void *)address, &found) == 0 || wine_has_image_at(address);
#else
    return true;
#endif
}
