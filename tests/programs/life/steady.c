/* Allocates and frees on several threads, and keeps count where the count outlives it.
 *
 *     steady TALLY THREADS CALLS [exit]
 *
 * Thread t makes 16 allocations of (t + 1) * 4096 bytes. When all have, "ready" is printed, and
 * each frees its oldest and allocates anew, by turns. After every call it stores the number that
 * have returned in its 64-byte slot of the file TALLY. It stops after CALLS calls; but with `exit`
 * it goes on, and once thread 0 has made that many it prints the numbers and calls exit(). */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

enum {
    LIVE = 16,
    MAX_THREADS = 64
};

struct slot {
    _Alignas(64) _Atomic uint64_t returned;
};

static struct gpu gpu;
static struct slot *tally;
static pthread_barrier_t ready;
static uint64_t limit;
static unsigned count;
static bool exits;

static void leave(void)
{
    for (unsigned i = 0; i < count; i++)
        printf("%llu\n", (unsigned long long)tally[i].returned);
    exit(0);
}

static void *work(void *argument)
{
    struct slot *slot = argument;
    const VkDeviceSize size = (slot - tally + 1) * 4096;
    VkDeviceMemory memory[LIVE];

    for (uint64_t call = 0; exits || call < limit; call++) {
        if (call == LIVE && pthread_barrier_wait(&ready) && !exits)
            puts("ready");
        if (call == limit && slot == tally)
            leave();

        if (call < LIVE)
            memory[call] = gpu_allocate(&gpu, size, 0);
        else if (call % 2)
            memory[call / 2 % LIVE] = gpu_allocate(&gpu, size, 0);
        else
            vkFreeMemory(gpu.device, memory[call / 2 % LIVE], NULL);
        atomic_store_explicit(&slot->returned, call + 1, memory_order_release);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 4);
    count = strtoul(argv[2], NULL, 10);
    const size_t size = count * sizeof *tally;
    limit = strtoull(argv[3], NULL, 10);
    exits = argc > 4;
    setvbuf(stdout, NULL, _IOLBF, 0);

    const int file = open(argv[1], O_RDWR | O_CREAT | O_TRUNC, 0644);
    CHECK(count <= MAX_THREADS && file >= 0 && ftruncate(file, size) == 0);
    tally = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(tally != MAP_FAILED && pthread_barrier_init(&ready, NULL, count) == 0);

    pthread_t threads[MAX_THREADS];
    gpu_open(&gpu, NULL);
    for (unsigned i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, work, &tally[i]) == 0);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    gpu_close(&gpu);
    return 0;
}
