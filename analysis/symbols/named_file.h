/* Files whose paths come from a capture or from a binary. Such a path may name a pipe or a device,
 * which would hang a reader or never end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Opens a regular file that is not empty, or returns -1. Files in /proc count as empty. */
int named_file_open(const char *path);

/* Whether there is something at the path that named_file_open() would refuse. Ask before a library
 * or a tool is allowed to open it. */
bool named_file_is_unsafe(const char *path);

/* Whether the file, and the link if it is one, last changed no later than this real time. */
bool named_file_predates(const char *path, uint64_t time);
