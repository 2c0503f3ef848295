#include "base/program/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/program/memory.h"
#include "base/text/slice.h"

char *path_resolve(const char *path)
{
    char *resolved = realpath(*path == '/' ? "/" : ".", NULL);
    if (!resolved)
        return new_text("%s", path);
    for (struct slice rest = slice_of(path); slice_length(rest);) {
        const struct slice name = slice_split(&rest, "/");
        char *slash = strrchr(resolved, '/');
        if (slice_is(name, "..")) {
            slash[slash == resolved] = '\0';
        } else if (slice_length(name) && !slice_is(name, ".")) {
            char *joined = new_text("%s%s%.*s", resolved, resolved[1] ? "/" : "",
                                    (int)slice_length(name), name.at);
            free(resolved);
            resolved = realpath(joined, NULL);
            if (resolved)
                free(joined);
            else
                resolved = joined;
        }
    }
    return resolved;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool path_has_ending(const char *path, const char *endings)
{
    const char *ending = strrchr(basename(path), '.');
    for (struct slice rest = slice_of(endings); ending && slice_length(rest);) {
        if (slice_is(slice_split(&rest, " "), ending))
            return true;
    }
    return false;
}
