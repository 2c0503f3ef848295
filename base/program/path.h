/* The names of files. */
#pragma once

#include <stdbool.h>

/* The absolute path without links, "." or "..", as it will be once its missing folders have been
 * made. For the caller to free. */
char *path_resolve(const char *path);

/* A link to a folder is one too. */
bool path_is_folder(const char *path);

/* Whether the path ends, in any letter case, with one of `endings`, which are like ".a .b". */
bool path_has_ending(const char *path, const char *endings);
