/* For building with ThreadSanitizer, which its test does with each compiler.
 *
 *     sanitized threads|forks|race
 *
 * Only `race` has a race. Every allocation has 4096 bytes. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

enum {
    THREADS = 3,
    PAIRS = 10000,
    FORKS = 3,
};

static struct gpu gpu;
static atomic_bool first_is_done, second_is_done;
static volatile int contested;

static void churn(int count)
{
    for (int i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "a name that takes a good deal of room, %d", i);
        const VkDeviceMemory memory = gpu_allocate(&gpu, 4096, 0);
        gpu_name(&gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, HANDLE(memory), name);
        vkFreeMemory(gpu.device, memory, NULL);
    }
}

static void *churn_and_trigger(void *unused)
{
    churn(PAIRS / 2);
    gpu_label(&gpu, "vkrmv:capture half way");
    churn(PAIRS / 2);
    return NULL;
}

static void on_threads(int count, void *(*run)(void *))
{
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, run, (void *)i) == 0);
    for (int i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* The second thread comes after the first in time, and goes through the layer after it, but nothing
 * of the program's orders them. */
static void *race(void *second)
{
    while (second && !atomic_load_explicit(&first_is_done, memory_order_relaxed))
        usleep(1000);
    if (!second)
        contested = 1;
    for (int i = 0; i < (second ? PAIRS : 1); i++) /* Without names: those lock the loader. */
        vkFreeMemory(gpu.device, gpu_allocate(&gpu, 4096, 0), NULL);
    if (second)
        contested = 2;
    atomic_store_explicit(second ? &second_is_done : &first_is_done, true, memory_order_relaxed);
    /* The sanitizer may forget what a thread did once that has ended. */
    while (!atomic_load_explicit(&second_is_done, memory_order_relaxed))
        usleep(1000);
    return NULL;
}

static void *use_own_device(void *unused)
{
    gpu_open(&gpu, NULL);
    churn(3);
    gpu_close(&gpu);
    return NULL;
}

static void *stay(void *unused)
{
    while (!first_is_done)
        usleep(1000);
    return NULL;
}

static void fork_child(bool starts_thread)
{
    churn(PAIRS);
    const pid_t child = fork();
    if (child == 0) {
        if (starts_thread)
            on_threads(1, use_own_device);
        else
            use_own_device(NULL);
        exit(0);
    }
    check_child(child);
}

/* The sanitizer lets a child start threads only if its parent had none. */
static void forks(void)
{
    pthread_t thread;
    for (int i = 1; i < FORKS; i++)
        fork_child(true);
    CHECK(pthread_create(&thread, NULL, stay, NULL) == 0);
    fork_child(false);
    first_is_done = true;
    CHECK(pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    gpu_open(&gpu, NULL);
    if (!strcmp(argv[1], "threads"))
        on_threads(THREADS, churn_and_trigger);
    else if (!strcmp(argv[1], "forks"))
        forks();
    else
        on_threads(2, race);
    gpu_close(&gpu);
    return 0;
}
