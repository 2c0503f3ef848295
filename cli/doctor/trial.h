/* One run of vkrmv-probe (cli/doctor/probe/probe.c). Asking the real loader, in a process of its
 * own, gives the answer a program would get and survives a driver that crashes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "cli/input/locate.h"

#define TRIAL_SECONDS 30

/* How the layer is switched on. */
enum trial_way {
    TRIAL_RUN,      /* As by `vkrmv run`. The only way that uses the GPUs and leaves captures. */
    TRIAL_VARIABLE, /* VK_INSTANCE_LAYERS, with the user's search paths. */
    TRIAL_IMPLICIT, /* VKRMV=1, with no search paths, as in Steam's container. */
    TRIAL_AS_IS,    /* Not at all, unless the user's environment or vkconfig does it. */
};

struct trial {
    char *folder; /* Temporary; holds the captures. */
    char **lines;
    size_t line_count;
    int signal; /* That ended the probe, or 0. */
};

/* The user's settings do not apply to the probe, so it writes and deletes none of their files. If
 * it cannot be started, the only line is `not-started WHY`. */
void trial_run(struct trial *trial, const char *probe, const struct layer_location *location,
               enum trial_way way);

/* The rest of the first line that starts with this word, or NULL. */
const char *trial_fact(const struct trial *trial, const char *word);

/* The rest of `line` if it starts with this word, or NULL. */
const char *trial_match(const char *line, const char *word);

/* Also removes the folder. */
void trial_finish(struct trial *trial);
