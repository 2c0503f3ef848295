/* How code in a process can tell that its GPU is simulated: the node exports one function. */
#pragma once

#include <dlfcn.h>
#include <stddef.h>

/* "steam-deck" or "rx-7600 with 1024 MiB". */
const char *vkrmv_simulated_gpu(void);

/* The same, or NULL if the node is not in this process. */
static inline const char *simulator_gpu_in_process(void)
{
    const char *(*describe)(void) =
        (const char *(*)(void))dlsym(RTLD_DEFAULT, "vkrmv_simulated_gpu");
    return describe ? describe() : NULL;
}
