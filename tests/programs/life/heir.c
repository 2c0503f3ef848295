/* Allocates 1 MiB and forks. At the end of its input, the child leaks 2 MiB on the same device and
 * prints "done".
 *
 *     heir waits|exits|vanishes [nobody]
 *
 * The parent waits for the child; or the child waits until the parent has gone, by exit() or by
 * _exit() as in daemon(). With `nobody`, the child first gives up being root. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

int main(int argc, char **argv)
{
    struct gpu gpu;
    CHECK(argc > 1);
    gpu_open(&gpu, NULL);
    gpu_allocate(&gpu, MIB, 0);

    const bool waits = !strcmp(argv[1], "waits");
    const pid_t parent = getpid(), child = fork();
    if (child == 0) {
        while (!waits && getppid() == parent)
            usleep(1000);
        CHECK(getchar() == EOF);
        CHECK(argc == 2 || setuid(65534) == 0);
        gpu_allocate(&gpu, 2 * MIB, 0);
        puts("done");
        return 0;
    }
    if (!strcmp(argv[1], "vanishes"))
        _exit(0);
    CHECK(!waits || waitpid(child, NULL, 0) == child);
    gpu_close(&gpu);
    return 0;
}
