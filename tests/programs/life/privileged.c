/* Allocates 4096 bytes as a set-gid program on a system that has the layer switched on for all.
 *
 * A test cannot change the system's configuration, so this program lets the loader, and only the
 * loader, see three variables that stand for it. */
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

enum {
    NOT_PRIVILEGED = 77
};

char *secure_getenv(const char *name)
{
    static const char *const trusted[] = {"VK_ADD_LAYER_PATH", "VK_INSTANCE_LAYERS",
                                          "VK_ICD_FILENAMES"};
    for (size_t i = 0; i < COUNT_OF(trusted); i++) {
        if (strcmp(name, trusted[i]) == 0)
            return getenv(name);
    }
    return getauxval(AT_SECURE) ? NULL : getenv(name);
}

int main(void)
{
    struct gpu gpu;
    if (!getauxval(AT_SECURE))
        return NOT_PRIVILEGED;
    CHECK(setregid(getegid(), getegid()) == 0); /* The loader compares the two. */
    gpu_open(&gpu, NULL);
    gpu_allocate(&gpu, 4096, 0);
    gpu_close(&gpu);
    return 0;
}
