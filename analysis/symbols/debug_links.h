/* The further files that libdw opens by itself, at paths that the debug information names. It would
 * wait for ever on a pipe, and it believes any dwz file of the right name. So they are checked here
 * first. `path` is that of the file that has the debug information. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Whether each dwz file that libdw might take is of the build that `dwarf` asks for. */
bool debug_links_alt_is_sound(Dwarf *dwarf, const char *path);

/* Whether libdw may look for the .dwo or .dwp file of this skeleton unit. */
bool debug_links_split_is_safe(Dwarf_Die *unit, const char *path);
