#include "layer/tracy/client.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#define ALLOCATE "___tracy_emit_memory_alloc_named"
/* The C functions tell neither of these, so two C++ ones stand in: tracy::GetLuaZoneState(), which
 * only an on-demand client has, and tracy::ProfilerAvailable(). */
#define ONLY_ON_DEMAND "_ZN5tracy15GetLuaZoneStateEv"
#define AVAILABLE "_ZN5tracy17ProfilerAvailableEv"

#define LOOK_UP(function, library, name) (*(void **)&(function) = dlsym(library, name))

static bool look_up(struct tracy_client *client, void *library)
{
    *client = (struct tracy_client){0};
    LOOK_UP(client->configure_plot, library, "___tracy_emit_plot_config");
    LOOK_UP(client->started, library, "___tracy_profiler_started");
    LOOK_UP(client->available, library, AVAILABLE);
    if (dlsym(library, ONLY_ON_DEMAND))
        LOOK_UP(client->connected, library, "___tracy_connected");
    return LOOK_UP(client->allocate, library, ALLOCATE) &&
           LOOK_UP(client->free, library, "___tracy_emit_memory_free_named") &&
           LOOK_UP(client->plot, library, "___tracy_emit_plot");
}

/* The library that was searched may be a plugin that only depends on the client. That one stays
 * free to go. */
static void keep_loaded(const struct tracy_client *client)
{
    Dl_info symbol;
    if (dladdr(*(void *const *)&client->allocate, &symbol))
        dlopen(symbol.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

struct search {
    size_t to_skip;
    char path[PATH_MAX]; /* Empty for the program, which comes first. */
};

static int copy_path(struct dl_phdr_info *info, size_t size, void *data)
{
    struct search *search = data;
    if (search->to_skip--)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", info->dlpi_name);
    return 1;
}

/* One library at a time, since a client that came with a plugin is not among the global symbols,
 * and dlopen() must not be called while the list is being walked. */
bool tracy_client_find(struct tracy_client *client)
{
    struct search *search = malloc(sizeof *search);
    bool found = false;
    for (size_t i = 0; search && !found; i++) {
        search->to_skip = i;
        if (!dl_iterate_phdr(copy_path, search))
            break;
        void *library = dlopen(search->path, RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        found = dlsym(library, ALLOCATE) && look_up(client, library);
        if (found)
            keep_loaded(client);
        dlclose(library);
    }
    free(search);
    dlerror(); /* So that the program does not take ours for its own. */
    return found;
}

bool tracy_client_listens(const struct tracy_client *client)
{
    return (!client->started || client->started()) && (!client->available || client->available()) &&
           (!client->connected || client->connected());
}
