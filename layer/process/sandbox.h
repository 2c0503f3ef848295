/* Living under a seccomp filter that the program installs.
 *
 * A filter may kill the process for opening a file, and there is no safe way to ask whether it
 * will. So a thread that has gained one opens nothing: throughout the layer, open(), fopen(),
 * opendir(), dlopen() and iconv_open() are linked to wrappers that then fail with EPERM. */
#pragma once

#include <stdbool.h>

/* Takes the filters that are in place as harmless, such as a container's. For when the loader has
 * just opened its own files on this thread. */
void sandbox_accept_filters(void);

/* Whether this thread has no filter but those. To be asked before calling a library that may open
 * files by itself. */
bool sandbox_allows_open(void);
