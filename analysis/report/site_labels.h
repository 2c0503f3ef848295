/* Short labels for paths of function names, such as "allocate < create < load_level < main". */
#pragma once

#include <stddef.h>

/* Each name at which the path parts from one of the others: "allocate < ... < load_level". Without
 * others it is the first few names. For the caller to free. */
char *site_label_among(const char *path, const char *const *others, size_t count);
