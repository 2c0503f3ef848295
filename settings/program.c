#include "settings/program.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text/slice.h"

/* Returns `path`, which is empty if the executable is unknown. */
static const char *find_executable(char path[static PATH_MAX])
{
    const ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return path;
}

/* The length of the first word if it looks like an ordinary path, else 0. */
static size_t plain_word_length(const char *title)
{
    size_t length = 0;
    for (; title[length] && title[length] != ' '; length++) {
        const char c = ascii_lower(title[length]);
        if ((unsigned char)c < 0x80 && (c < 'a' || c > 'z') && !ascii_is_digit(c) &&
            !strchr("/._+-", c))
            return 0;
    }
    return length;
}

static bool is_wine(const char *executable)
{
    static const char *const loaders[] = {"wine", "wine64", "wine-preloader", "wine64-preloader"};
    for (size_t i = 0; i < LENGTH(loaders); i++) {
        if (!strcmp(executable, loaders[i]))
            return true;
    }
    return false;
}

/* Wine sets argv[0] to the Windows program, whose path Linux cannot look up. */
static size_t windows_program_length(const char *title)
{
    for (struct slice rest = slice_of(title); rest.at < rest.end; rest.at++) {
        if (slice_take(&rest, ".exe "))
            return (size_t)(rest.at - title) - 1;
    }
    return strlen(title);
}

static bool names_program(const char *text)
{
    struct stat status;
    const char *started = (const char *)getauxval(AT_EXECFN);
    return (started && (!strcmp(text, started) || !strcmp(text, basename(started)))) ||
           (!stat(text, &status) && S_ISREG(status.st_mode));
}

size_t program_length(const char *title)
{
    char path[PATH_MAX];
    const size_t plain = plain_word_length(title);
    if (!title[plain])
        return plain;
    if (starts_with(title + 1, ":\\") || is_wine(basename(find_executable(path))))
        return windows_program_length(title);

    /* A path may hold spaces, so take the most words that name a file. */
    snprintf(path, sizeof path, "%s", title);
    for (char *end = path + strlen(path); end; end = strrchr(path, ' ')) {
        *end = '\0';
        if (names_program(path))
            return (size_t)(end - path);
    }
    return plain;
}

struct phrase program_name(void)
{
    char executable[PATH_MAX];
    const char *title = program_invocation_name ? program_invocation_name : "";
    struct slice name = {title, title + program_length(title)};
    if (!slice_length(name))
        name = slice_of(find_executable(executable));

    for (const char *at = name.at; at < name.end; at++) {
        if (*at == '/' || *at == '\\')
            name.at = at + 1;
    }
    return slice_length(name) ? phrase("%.*s", (int)slice_length(name), name.at)
                              : phrase("unknown");
}

void program_cut_thread_name(char *name)
{
    if (program_invocation_name && starts_with(program_invocation_name, name))
        name[strcspn(name, " :=")] = '\0';
}

bool program_arguments_are_in(const char *text)
{
    const char *title = program_invocation_name;
    const char *at = title && *text ? strstr(title, text) : NULL;
    return at && at + strlen(text) > title + program_length(title);
}
