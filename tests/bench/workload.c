/* Makes Vulkan memory calls as fast as it can, and prints what they cost as JSON.
 *
 *     workload KIND ROUNDS [threads=N] [live=N] [depth=N] [timed=1] [apart=1] [trigger=FILE]
 *
 * Each thread keeps `live` objects. A round destroys the oldest and creates another of a random
 * size: a buffer or, one time in four, an image, bound at a random offset ("resources"), and also
 * named ("named"); or a memory allocation ("memory"). Calls are made `depth` frames deep. With
 * timed=1 each call is timed too, which slows the loop. With apart=1 the calls are made on the
 * first CPU, and the other threads keep off it. FILE is created halfway. */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/system/clock.h"
#include "tests/programs/support/gpu.h"

#define BLOCK_SIZE (64 * MIB)
#define MAX_THREADS 64
#define MAX_TIMED_NS 100000
#define NAME_COUNT 1024
/* _start, two in libc and main(), or two in libc for a thread; then run_thread() and
 * run_rounds(). */
#define BASE_DEPTH 4

static struct {
    const char *trigger;
    uint64_t rounds, threads, live, depth, timed, apart;
    bool memory, named;
} options = {.threads = 1, .live = 256};

// clang-format off
#define COMMANDS(X)                                                                 \
    X(vkCreateBuffer) X(vkBindBufferMemory) X(vkDestroyBuffer) X(vkCreateImage)     \
    X(vkBindImageMemory) X(vkDestroyImage) X(vkAllocateMemory) X(vkFreeMemory)      \
    X(vkSetDebugUtilsObjectNameEXT)
// clang-format on

static struct {
#define X(name) PFN_##name name;
    COMMANDS(X)
#undef X
} vk;

static struct gpu gpu;
static VkDeviceMemory block;
static char names[NAME_COUNT][40];
static pthread_barrier_t start_line;
static cpu_set_t own_cpu;

struct slot {
    uint64_t handle;
    VkObjectType type;
};

struct thread {
    _Alignas(128) pthread_t id;
    uint64_t random, calls, buffer_bytes, buffers, images, allocations, wall_ns, sleeps, slowest_ns;
    struct slot *slots;
    uint32_t *histogram; /* Calls by nanoseconds taken. */
};

static uint64_t next_random(struct thread *thread)
{
    thread->random = thread->random * 6364136223846793005u + 1442695040888963407u;
    return thread->random >> 33;
}

static void note_time(struct thread *thread, uint64_t start)
{
    const uint64_t taken = clock_ns(CLOCK_MONOTONIC) - start;
    thread->histogram[taken < MAX_TIMED_NS ? taken : MAX_TIMED_NS]++;
    if (taken > thread->slowest_ns)
        thread->slowest_ns = taken;
}

#define CALL(thread, call)                                                    \
    do {                                                                      \
        const uint64_t start = options.timed ? clock_ns(CLOCK_MONOTONIC) : 0; \
        vk.call;                                                              \
        (thread)->calls++;                                                    \
        if (options.timed)                                                    \
            note_time(thread, start);                                         \
    } while (0)

static void destroy(struct thread *thread, const struct slot *slot)
{
    if (slot->type == VK_OBJECT_TYPE_BUFFER)
        CALL(thread, vkDestroyBuffer(gpu.device, (VkBuffer)slot->handle, NULL));
    else if (slot->type == VK_OBJECT_TYPE_IMAGE)
        CALL(thread, vkDestroyImage(gpu.device, (VkImage)slot->handle, NULL));
    else if (slot->type == VK_OBJECT_TYPE_DEVICE_MEMORY)
        CALL(thread, vkFreeMemory(gpu.device, (VkDeviceMemory)slot->handle, NULL));
}

static inline __attribute__((always_inline)) struct slot create(struct thread *thread)
{
    const uint64_t random = next_random(thread), size = 256 * (1 + (random >> 2) % 256);
    const uint64_t offset = (random >> 10) % 512 * 64 * KIB;
    if (options.memory) {
        VkDeviceMemory memory;
        const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, size};
        CALL(thread, vkAllocateMemory(gpu.device, &info, NULL, &memory));
        thread->allocations++;
        return (struct slot){HANDLE(memory), VK_OBJECT_TYPE_DEVICE_MEMORY};
    }
    if (random % 4) {
        VkBuffer buffer;
        const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                                         .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
        CALL(thread, vkCreateBuffer(gpu.device, &info, NULL, &buffer));
        CALL(thread, vkBindBufferMemory(gpu.device, buffer, block, offset));
        thread->buffers++;
        thread->buffer_bytes += size;
        return (struct slot){HANDLE(buffer), VK_OBJECT_TYPE_BUFFER};
    }
    VkImage image;
    const VkImageCreateInfo info = gpu_image_info(16 << (random >> 2) % 6, 16 << (random >> 6) % 6);
    CALL(thread, vkCreateImage(gpu.device, &info, NULL, &image));
    CALL(thread, vkBindImageMemory(gpu.device, image, block, offset));
    thread->images++;
    return (struct slot){HANDLE(image), VK_OBJECT_TYPE_IMAGE};
}

static __attribute__((noinline)) void run_rounds(struct thread *thread)
{
    for (uint64_t round = 0, index = 0; round < options.rounds; round++) {
        struct slot *slot = &thread->slots[index];
        index = index + 1 < options.live ? index + 1 : 0;
        destroy(thread, slot);
        *slot = create(thread);
        if (options.named) {
            const VkDebugUtilsObjectNameInfoEXT info = {
                VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL, slot->type, slot->handle,
                names[next_random(thread) % NAME_COUNT]};
            CALL(thread, vkSetDebugUtilsObjectNameEXT(gpu.device, &info));
        }
        if (options.trigger && round == options.rounds / 2) {
            FILE *file = fopen(options.trigger, "w");
            CHECK(file && !fclose(file));
        }
    }
    for (uint64_t i = 0; i < options.live; i++)
        destroy(thread, &thread->slots[i]);
}

static __attribute__((noinline)) void descend(struct thread *thread, uint64_t depth)
{
    if (depth + 1 < options.depth)
        descend(thread, depth + 1);
    else
        run_rounds(thread);
    __asm__ volatile(""); /* Not a tail call. */
}

static uint64_t sleeps_so_far(void)
{
    struct rusage usage;
    CHECK(!getrusage(RUSAGE_THREAD, &usage));
    return usage.ru_nvcsw;
}

static void *run_thread(void *data)
{
    struct thread *thread = data;
    thread->slots = calloc(options.live, sizeof *thread->slots);
    thread->histogram = calloc(MAX_TIMED_NS + 1, sizeof *thread->histogram);
    CHECK(thread->slots && thread->histogram);
    CHECK(!options.apart || !sched_setaffinity(0, sizeof own_cpu, &own_cpu));
    pthread_barrier_wait(&start_line);

    const uint64_t sleeps = sleeps_so_far(), start = clock_ns(CLOCK_MONOTONIC);
    descend(thread, BASE_DEPTH);
    thread->wall_ns = clock_ns(CLOCK_MONOTONIC) - start;
    thread->sleeps = sleeps_so_far() - sleeps;
    free(thread->slots);
    return NULL;
}

static uint64_t quantile(const struct thread *threads, uint64_t calls, double fraction)
{
    uint64_t below = 0, ns = 0;
    for (; ns < MAX_TIMED_NS; ns++) {
        for (uint64_t i = 0; i < options.threads; i++)
            below += threads[i].histogram[ns];
        if ((double)below >= fraction * (double)calls)
            break;
    }
    return ns;
}

static void print_results(const struct thread *threads)
{
    struct thread sum = {.allocations = !options.memory};
    for (const struct thread *thread = threads; thread < threads + options.threads; thread++) {
        sum.calls += thread->calls;
        sum.buffers += thread->buffers;
        sum.buffer_bytes += thread->buffer_bytes;
        sum.images += thread->images;
        sum.allocations += thread->allocations;
        sum.wall_ns += thread->wall_ns;
        sum.sleeps += thread->sleeps;
        if (thread->slowest_ns > sum.slowest_ns)
            sum.slowest_ns = thread->slowest_ns;
    }
    printf("{\"calls\": %" PRIu64 ", \"buffers\": %" PRIu64 ", \"buffer_bytes\": %" PRIu64
           ", \"images\": %" PRIu64 ", \"allocations\": %" PRIu64 ", \"sleeps\": %" PRIu64
           ", \"mean_ns\": %.2f, \"returned_s\": %.6f",
           sum.calls, sum.buffers, sum.buffer_bytes, sum.images, sum.allocations, sum.sleeps,
           (double)sum.wall_ns / (double)sum.calls, (double)clock_ns(CLOCK_MONOTONIC) / 1e9);
    if (options.timed)
        printf(", \"median_ns\": %" PRIu64 ", \"p999_ns\": %" PRIu64 ", \"slowest_ns\": %" PRIu64,
               quantile(threads, sum.calls, 0.5), quantile(threads, sum.calls, 0.999),
               sum.slowest_ns);
    puts("}");
}

static void read_options(int argc, char **argv)
{
    const struct {
        const char *prefix;
        uint64_t *value;
    } numbers[] = {{"threads=", &options.threads},
                   {"live=", &options.live},
                   {"depth=", &options.depth},
                   {"timed=", &options.timed},
                   {"apart=", &options.apart}};

    CHECK(argc >= 3);
    options.memory = !strcmp(argv[1], "memory");
    options.named = !strcmp(argv[1], "named");
    CHECK(options.memory || options.named || !strcmp(argv[1], "resources"));
    options.rounds = strtoull(argv[2], NULL, 10);
    for (int i = 3; i < argc; i++) {
        size_t n = 0;
        while (n < COUNT_OF(numbers) &&
               strncmp(argv[i], numbers[n].prefix, strlen(numbers[n].prefix)) != 0)
            n++;
        const char *value = strchr(argv[i], '=');
        CHECK(value && (n < COUNT_OF(numbers) || !strncmp(argv[i], "trigger=", 8)));
        if (n < COUNT_OF(numbers))
            *numbers[n].value = strtoull(value + 1, NULL, 10);
        else
            options.trigger = value + 1;
    }
    CHECK(options.threads && options.threads <= MAX_THREADS && options.live);
}

/* Threads that start later, as the layer's do, inherit the rest. */
static void reserve_cpu(void)
{
    cpu_set_t others;
    CHECK(!sched_getaffinity(0, sizeof others, &others));
    int first = 0;
    while (!CPU_ISSET(first, &others))
        first++;
    CPU_SET(first, &own_cpu);
    CPU_CLR(first, &others);
    CHECK(!sched_setaffinity(0, sizeof others, &others));
}

int main(int argc, char **argv)
{
    static struct thread threads[MAX_THREADS];
    read_options(argc, argv);
    if (options.apart)
        reserve_cpu();
    for (int i = 0; i < NAME_COUNT; i++)
        snprintf(names[i], sizeof names[i], "level%d/props/mesh_%04d", i % 7, i);

    gpu_open(&gpu, NULL);
#define X(name) vk.name = DEVICE_PROC(&gpu, name);
    COMMANDS(X)
#undef X
    if (!options.memory)
        block = gpu_allocate(&gpu, BLOCK_SIZE, 0);

    CHECK(!pthread_barrier_init(&start_line, NULL, options.threads));
    for (uint64_t i = 0; i < options.threads; i++) {
        threads[i].random = i + 1;
        CHECK(!pthread_create(&threads[i].id, NULL, run_thread, &threads[i]));
    }
    for (uint64_t i = 0; i < options.threads; i++)
        CHECK(!pthread_join(threads[i].id, NULL));

    vkFreeMemory(gpu.device, block, NULL);
    gpu_close(&gpu);
    print_results(threads);
    return 0;
}
