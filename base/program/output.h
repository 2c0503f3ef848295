/* Where a result goes. A file appears whole or not at all, and an older one stays until then. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct output {
    FILE *stream; /* Seekable when the path names a regular file. */
    char *path;
    struct file *temporary;
};

/* NULL and "-" mean stdout. */
bool output_means_stdout(const char *path);

/* A pipe, device or descriptor is written directly, through a link too. Missing folders are made.
 * Returns false after saying why. */
bool output_open(struct output *output, const char *path);

/* Whether an output to `path`, which may be NULL, would replace a file that is not empty. */
bool output_replaces_content(const char *path);

/* Checks that every write succeeded and puts the file in place, though never in that of a capture
 * or a program. Returns false after saying why. */
bool output_finish(struct output *output);

void output_abandon(struct output *output);
