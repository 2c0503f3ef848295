/* Which GPU the node of this process simulates. */
#include "simulator/node/node.h"

#include <stdlib.h>

#include "simulator/presence.h"

static struct profile chosen;
static char description[64];

/* An unknown name ends the process, as any other GPU would give wrong figures. */
static void choose(void)
{
    const char *name = getenv(SIMULATOR_GPU_VARIABLE), *vram = getenv(SIMULATOR_VRAM_VARIABLE);
    const struct profile *profile = name ? profile_find(name) : NULL;
    const unsigned long long mib = vram ? strtoull(vram, NULL, 10) : 0;

    if (!profile) {
        fprintf(stderr, "vkrmv: " SIMULATOR_GPU_VARIABLE " is '%s'; choose from", name ? name : "");
        for (size_t i = 0; profile_at(i); i++)
            fprintf(stderr, " %s", profile_at(i)->name);
        fputc('\n', stderr);
        _Exit(2);
    }
    chosen = mib ? profile_with_vram(profile, mib << 20) : *profile;
    if (mib)
        snprintf(description, sizeof(description), "%s with %llu MiB", chosen.name, mib);
    else
        snprintf(description, sizeof(description), "%s", chosen.name);
}

const struct profile *profile_current(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose);
    return &chosen;
}

/* The choice is read before the program can change its environment. */
__attribute__((constructor)) static void choose_early(void)
{
    if (getenv(SIMULATOR_GPU_VARIABLE))
        profile_current();
}

__attribute__((visibility("default"))) const char *vkrmv_simulated_gpu(void)
{
    profile_current();
    return description;
}
