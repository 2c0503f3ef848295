#include "base/program/protected.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/program/path.h"
#include "base/system/file.h"
#include "base/text/slice.h"

#define HEAD_SIZE 64

/* Scripts that an interpreter is given by name, and that so need no "#!" line. */
#define SCRIPT_ENDINGS ".py .sh .bash .js .mjs .ts .lua .pl .rb .gd .bat .cmd .ps1 .jar .cmake"

static const struct signature {
    const char *magic;
    bool binary; /* The magic could begin a text report too, so a NUL must follow it. */
    enum protected_kind kind;
} signatures[] = {
    {"AMD_RDF ", false, PROTECTED_CAPTURE},   {"VKRMVJNL", false, PROTECTED_CAPTURE},
    {"MINI", true, PROTECTED_LEGACY_CAPTURE}, {"\177ELF", false, PROTECTED_PROGRAM},
    {"MZ", true, PROTECTED_PROGRAM},          {"Microsoft C/C++ MSF", true, PROTECTED_PROGRAM},
    {"#!", false, PROTECTED_PROGRAM},
};

enum protected_kind protected_kind_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
        return PROTECTED_NONE;

    char head[HEAD_SIZE + 1] = "";
    const size_t size = status.st_size < HEAD_SIZE ? status.st_size : HEAD_SIZE;
    struct file *file;
    if (!file_open(&file, path, O_RDONLY))
        file_read(file, head, size, 0);
    file_close(&file);
    const bool binary = strlen(head) < size;
    for (size_t i = 0; i < LENGTH(signatures); i++) {
        if (starts_with(head, signatures[i].magic) && (binary || !signatures[i].binary))
            return signatures[i].kind;
    }

    /* On FAT and NTFS every file is executable, so the mode counts only without an ending. */
    const bool executable = (status.st_mode & S_IXUSR) && !strchr(basename(path), '.');
    return executable || path_has_ending(path, SCRIPT_ENDINGS) ? PROTECTED_PROGRAM : PROTECTED_NONE;
}

const char *protected_kind_name(enum protected_kind kind)
{
    static const char *const names[] = {[PROTECTED_CAPTURE] = "a capture",
                                        [PROTECTED_LEGACY_CAPTURE] = "a capture",
                                        [PROTECTED_PROGRAM] = "a program"};
    return names[kind];
}
