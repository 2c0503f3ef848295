/* Takes the steps that its arguments name, in order.
 *
 *     sandboxed instance device allocate forbid-all close
 *
 *   forbid, forbid-all  A seccomp filter kills the process if this thread, or any, opens a file.
 *   harmless            A filter for all threads allows everything, as a container's nearly does.
 *   allocate, churn     1 MiB that is never freed; 30,000 times 4096 bytes that are.
 *   thread              The remaining steps are taken on a new thread.
 *   aside               Only the next step is. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

#ifndef SYS_open
#define SYS_open SYS_openat
#endif

static struct gpu gpu;

static void add_filter(uint32_t on_open, unsigned flags)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_open, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, on_open),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
                  &(struct sock_fprog){COUNT_OF(code), code}) == 0);
}

static void *take_steps(void *steps)
{
    for (char **step = steps; *step; step++) {
        if (!strcmp(*step, "instance")) {
            gpu_create_instance(&gpu, NULL);
        } else if (!strcmp(*step, "device")) {
            gpu_create_device(&gpu, NULL);
        } else if (!strcmp(*step, "allocate")) {
            gpu_allocate(&gpu, MIB, 0);
        } else if (!strcmp(*step, "churn")) {
            for (int i = 0; i < 30000; i++)
                vkFreeMemory(gpu.device, gpu_allocate(&gpu, 4096, 0), NULL);
        } else if (!strcmp(*step, "trigger")) {
            gpu_label(&gpu, "vkrmv:capture");
        } else if (!strcmp(*step, "close")) {
            gpu_close(&gpu);
        } else if (!strcmp(*step, "harmless")) {
            add_filter(SECCOMP_RET_ALLOW, SECCOMP_FILTER_FLAG_TSYNC);
        } else if (!strcmp(*step, "forbid")) {
            add_filter(SECCOMP_RET_KILL_PROCESS, 0);
        } else if (!strcmp(*step, "forbid-all")) {
            add_filter(SECCOMP_RET_KILL_PROCESS, SECCOMP_FILTER_FLAG_TSYNC);
        } else {
            pthread_t thread;
            const bool aside = !strcmp(*step, "aside");
            char *next_only[] = {step[1], NULL};
            CHECK(step[1] && (aside || !strcmp(*step, "thread")));
            CHECK(!pthread_create(&thread, NULL, take_steps, aside ? next_only : step + 1));
            CHECK(!pthread_join(thread, NULL));
            if (!aside)
                break;
            step++;
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    take_steps(argv + 1);
    return 0;
}
