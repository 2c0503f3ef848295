/* Creates buffers while a lock that stacks might need is held. For the mock driver.
 *
 *     handler   from new stacks, and in a signal handler that interrupts that
 *     linker    leaks one while another thread stays inside the dynamic linker */
#include <link.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

#define NOINLINE __attribute__((noinline))
#define LEVELS 15

static struct gpu gpu, other;
static sem_t stopped, resumed;
static volatile unsigned sink;

static void left(const struct gpu *on, unsigned path);
static void right(const struct gpu *on, unsigned path);

/* Each bit of the path picks one of two frames. */
static NOINLINE void descend(const struct gpu *on, unsigned path)
{
    if (path > 1)
        (path & 1 ? left : right)(on, path >> 1);
    else
        vkDestroyBuffer(on->device, gpu_buffer(on, KIB, 0), NULL);
    __asm__ volatile("");
}

static NOINLINE void left(const struct gpu *on, unsigned path)
{
    descend(on, path);
    __asm__ volatile("nop");
}

static NOINLINE void right(const struct gpu *on, unsigned path)
{
    descend(on, path);
    __asm__ volatile("nop; nop");
}

static void create_in_handler(int number)
{
    descend(&other, ++sink);
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore))
        continue;
}

static int stop_in_linker(struct dl_phdr_info *info, size_t size, void *unused)
{
    sem_post(&stopped);
    wait_for(&resumed);
    return 1;
}

static void *enter_linker(void *unused)
{
    dl_iterate_phdr(stop_in_linker, NULL);
    return NULL;
}

static void with_handler(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = create_in_handler}, NULL);
    ualarm(500, 500);
    for (unsigned path = 1; path < 1u << LEVELS; path++)
        descend(&gpu, path);
    ualarm(0, 0);
    CHECK(sink > 0);
}

int main(int argc, char **argv)
{
    pthread_t thread;

    CHECK(argc == 2 && !sem_init(&stopped, 0, 0) && !sem_init(&resumed, 0, 0));
    gpu_open(&gpu, NULL);
    if (strcmp(argv[1], "handler") == 0) {
        other = gpu;
        gpu_create_device(&other, NULL);
        descend(&other, 1);
        with_handler();
        gpu_destroy_device(&other);
    } else {
        CHECK(pthread_create(&thread, NULL, enter_linker, NULL) == 0);
        wait_for(&stopped);
        gpu_buffer(&gpu, KIB, 0);
        sem_post(&resumed);
        pthread_join(thread, NULL);
    }
    gpu_close(&gpu);
    return 0;
}
