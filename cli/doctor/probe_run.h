/* One run of vkrmv-probe (cli/doctor/probe/probe.c). Asking the real loader, in a process of its
 * own, gives the answer a program would get and survives a driver that crashes. */
#pragma once

#include <stddef.h>

#include "cli/input/locate.h"

#define PROBE_SECONDS 30

/* How the layer is switched on. */
enum probe_way {
    PROBE_AS_RUN,      /* As by `vkrmv run`. It uses the GPUs, and leaves captures. */
    PROBE_BY_VARIABLE, /* VK_INSTANCE_LAYERS, with the user's search paths. */
    PROBE_IMPLICIT,    /* VKRMV=1, with no search paths, as a launcher may leave it. */
    PROBE_AS_IS,       /* Not at all, unless the user's environment or vkconfig does it. */
    PROBE_GPUS,        /* The same, but it uses the GPUs. */
};

struct probe_result {
    char *folder; /* Temporary; holds the captures. */
    char **lines;
    size_t line_count;
    int signal; /* That ended the probe, or 0. */
};

/* The user's settings do not apply to the probe, so it writes and deletes none of their files. If
 * it cannot be started, the only line is `not-started WHY`. */
void probe_run(struct probe_result *result, const char *probe,
               const struct layer_location *location, enum probe_way way);

/* The rest of the first line that starts with this word, or NULL. */
const char *probe_fact(const struct probe_result *result, const char *word);

/* The rest of `line` if it starts with this word, or NULL. */
const char *probe_match(const char *line, const char *word);

/* Also removes the folder. */
void probe_result_free(struct probe_result *result);
