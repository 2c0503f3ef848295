/* From the `output` and `trigger_file` settings to absolute paths, and the names that a capture
 * gets besides. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <time.h>

#include "settings/settings.h"

#define OUTPUT_DEFAULT_NAME "%e_%t_%p.rmv"
#define OUTPUT_FALLBACK "~/vkrmv/" /* Where vkconfig's presets write, too. */

/* What a path depends on, besides the environment and the host's name. */
struct output_context {
    const char *folder;  /* absolute: where relative paths start. NULL for the working folder */
    const char *program; /* %e. NULL for program_name() */
    pid_t pid;           /* %p */
    time_t time;         /* %t, written as local time: 20260131-235959 */
    const char *label;   /* %l. NULL or empty for the same as %e */
};

/* Makes `pattern` absolute, expanding a leading `~` and %e, %l, %p, %t, %h (host), %r (MPI rank, 0
 * without one) and %%. Any other % stands for itself. What a placeholder adds is always a harmless
 * part of one file name, whatever the program is called.
 *
 * Returns 0, -ENAMETOOLONG, or -ENOENT if the home or working folder is needed and unknown. */
int output_expand(char *path, size_t size, const char *pattern,
                  const struct output_context *context);

/* As output_expand(), for the capture: a folder (one that exists, or a pattern that is empty or
 * ends in `/`) gets OUTPUT_DEFAULT_NAME inside it. A file keeps its name, with or without `.rmv`.
 * Creates nothing. */
int output_path(char *path, size_t size, const char *pattern, const struct output_context *context);

/* Whether `pattern` has the placeholder with this letter. */
bool output_has_placeholder(const char *pattern, char letter);

/* The deepest folder that holds every file that `pattern` can stand for, with its last slash.
 * Returns as output_expand() does. */
int output_folder(char folder[static PATH_MAX], const char *pattern);

/* Whether OUTPUT_FALLBACK stands in for the `output` setting: nobody has set that, and its folder
 * cannot be written, as when a launcher starts a program in /usr/bin. `folder` is as in struct
 * output_context. */
bool output_falls_back(const struct settings *settings, const char *folder);

/* What sets a file apart from NAME.rmv. Zeros add nothing. */
struct output_variant {
    unsigned attempt; /* After so many names were taken: NAME-PID.rmv, NAME-PID-2.rmv, ... */
    unsigned pid;
    unsigned gpu;       /* NAME-gpu1.rmv */
    unsigned trigger;   /* NAME.1.rmv */
    const char *suffix; /* After all the rest. */
    uint32_t tag;       /* Before all the rest: NAME-0123abcd.rmv */
};

/* The length of `output` without its `.rmv`, which may be in either case, or missing. */
size_t output_stem_length(const char *output);

/* Whether a file is named as a trigger's would be. */
bool output_is_numbered(const char *path);

/* Whether `name` is what the process `pid` calls its capture on finding `wanted` taken. */
bool output_is_name_with_pid(const char *name, const char *wanted, unsigned pid);

/* Returns false if the path would be too long. */
bool output_variant_path(char path[static PATH_MAX], const char *output,
                         const struct output_variant *variant);

/* A process's place in an MPI or Slurm job; -1 for what the environment does not say. */
struct job_ranks {
    int rank, local_rank, node_rank;
};

struct job_ranks job_ranks_from_environment(void);
