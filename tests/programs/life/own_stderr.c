/* Gives descriptor 2 to a file of its own, `own`, which must end up holding only "mine".
 *
 *     own_stderr before|after|closed open|cloexec|fopen
 *
 * That happens before the layer is loaded, or after; or after, having been closed before. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

static void take_over(const char *how)
{
    if (!strcmp(how, "fopen")) {
        fclose(stderr);
        CHECK(fileno(fopen("own", "w")) == STDERR_FILENO);
    } else {
        close(STDERR_FILENO);
        const int flags = strcmp(how, "cloexec") ? 0 : O_CLOEXEC;
        CHECK(open("own", O_WRONLY | O_CREAT | flags, 0644) == STDERR_FILENO);
    }
    CHECK(write(STDERR_FILENO, "mine", 4) == 4);
}

int main(int argc, char **argv)
{
    struct gpu gpu;
    CHECK(argc == 3);
    const bool before = !strcmp(argv[1], "before");
    if (before)
        take_over(argv[2]);
    if (!strcmp(argv[1], "closed"))
        close(STDERR_FILENO);
    gpu_open(&gpu, NULL);
    gpu_allocate(&gpu, MIB, 0);
    if (!before)
        take_over(argv[2]);
    gpu_close(&gpu);
    return 0;
}
