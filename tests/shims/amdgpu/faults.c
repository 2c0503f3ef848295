#include "tests/shims/amdgpu/extras.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <stdlib.h>
#include <string.h>

static const char *const fault_names[] = {
    [FAULT_NO_NODE] = "no-node",           [FAULT_NO_PERMISSION] = "no-permission",
    [FAULT_OTHER_DRIVER] = "other-driver", [FAULT_DEVICE_QUERY] = "device-query",
    [FAULT_MEMORY_QUERY] = "memory-query", [FAULT_NO_FDINFO] = "no-fdinfo",
    [FAULT_CROWDED] = "crowded",           [FAULT_NO_EVENT] = "no-event",
    [FAULT_LOST_EVENTS] = "lost-events",   [FAULT_MOVED_FIELDS] = "moved-fields",
};

static int chosen_fault = -1;

/* An unknown name ends the process before it starts, so that a typing error cannot pass for a
 * test. */
__attribute__((constructor)) static void choose_fault(void)
{
    const char *wanted = getenv("AMDGPU_NODE_FAULT");

    if (!wanted || !*wanted)
        return;
    for (size_t i = 0; i < LENGTH(fault_names); i++) {
        if (strcmp(fault_names[i], wanted) == 0) {
            chosen_fault = (int)i;
            return;
        }
    }
    fprintf(stderr, "with-amdgpu: there is no fault '%s'; choose from", wanted);
    for (size_t i = 0; i < LENGTH(fault_names); i++)
        fprintf(stderr, " %s", fault_names[i]);
    fputc('\n', stderr);
    _Exit(2);
}

static bool called_by_radv(void)
{
    void *frames[32];
    int count = backtrace(frames, LENGTH(frames));

    for (int i = 0; i < count; i++) {
        Dl_info module;

        if (dladdr(frames[i], &module) && strstr(module.dli_fname, "libvulkan_radeon"))
            return true;
    }
    return false;
}

bool fault_is_chosen(enum fault fault)
{
    return chosen_fault == (int)fault;
}

bool fault_strikes(enum fault fault)
{
    return fault_is_chosen(fault) && !called_by_radv();
}

int hook_ioctl(struct client *client, unsigned long request, void *argument)
{
    if (request == DRM_IOCTL_VERSION) {
        struct drm_version *version = argument;

        if (version->name && fault_strikes(FAULT_OTHER_DRIVER))
            memcpy(version->name, "radeon", version->name_len); /* As long as "amdgpu". */
    } else if (request == DRM_IOCTL_AMDGPU_INFO) {
        const uint32_t query = ((const struct drm_amdgpu_info *)argument)->query;

        if ((query == AMDGPU_INFO_DEV_INFO && fault_strikes(FAULT_DEVICE_QUERY)) ||
            (query == AMDGPU_INFO_MEMORY && fault_strikes(FAULT_MEMORY_QUERY)))
            return -EIO;
    }
    return 0;
}

uint64_t hook_vram_to_use(uint64_t vram)
{
    return fault_is_chosen(FAULT_CROWDED) ? 512 << 20 : vram;
}
