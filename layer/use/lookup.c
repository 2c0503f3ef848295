/* Finding the hooks of this folder by name. */
#include <string.h>

#include "base/containers/array.h"
#include "layer/use/tracker.h"

PFN_vkVoidFunction use_hook(const char *name)
{
#define ROW(name, type) {"vk" #name, (PFN_vkVoidFunction)use_##name},
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {USE_HOOKS(ROW)};

    for (size_t i = 0; i < LENGTH(hooks); i++) {
        if (!strcmp(hooks[i].name, name))
            return hooks[i].function;
    }
    return NULL;
}

PFN_vkVoidFunction use_lookup(const struct device *device, const char *name)
{
    const PFN_vkVoidFunction next = device->GetDeviceProcAddr(device->handle, name);
    const PFN_vkVoidFunction hook = next && device->use ? use_hook(name) : NULL;
    return hook ? hook : next;
}

void use_note_lookup(const struct device *device, const char *name)
{
    if (use_hook(name) || command_is_known(name))
        return;
    WITH_TRACKER (tracker, device)
        tracker_give_up(tracker, TRACE_UNKNOWN_EXTENSION, name);
}
