/* Leaks buffers from unusual stacks. Each argument is a step, and the nth buffer has n KiB.
 *
 *     PATH.so   through relay() in that library, which is then unloaded; prints its address
 *     jit       through generated code
 *     flood     through the last of 100,000 generated functions, which each make a buffer
 *     signal    in a signal handler
 *     small     on a thread with the smallest stack there is
 *     deep      from 200 frames down
 *     memory    leaks an allocation instead; deep_memory does so from 200 frames down
 *     guest     checks that errno, dlerror() and the list of descriptors are left alone
 *     threads   64 buffers on each of 4 threads, from the same 64 stacks, while another forks
 *     tree      destroys a buffer at each of 2^17 distinct stacks, and leaks one from the last */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

#define NOINLINE __attribute__((noinline))

typedef long action(void);
typedef long relay_function(action *callback);

static struct gpu gpu;
static atomic_uint made;
static volatile long zero; /* Added to a result, it keeps the call from becoming a jump. */

static NOINLINE long leak_buffer(void)
{
    gpu_buffer(&gpu, ++made * KIB, 0);
    return zero;
}

static NOINLINE long churn_buffer(void)
{
    vkDestroyBuffer(gpu.device, gpu_buffer(&gpu, 16, 0), NULL);
    return zero;
}

static NOINLINE void through_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);

    CHECK(library);
    relay_function *relay = (relay_function *)dlsym(library, "relay");
    printf("%p\n", (void *)relay);
    relay(leak_buffer);
    CHECK(dlclose(library) == 0);
}

/* Each of `count` new functions churns a buffer, but for the last, which leaks one. */
static void run_generated_code(size_t count)
{
    /* x86-64: push rbp; xor ebp, ebp; call rdi; pop rbp; ret */
    static const unsigned char code[8] = {0x55, 0x31, 0xed, 0xff, 0xd7, 0x5d, 0xc3};
    const size_t size = count * sizeof code;
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(start != MAP_FAILED);
    for (size_t i = 0; i < count; i++)
        memcpy(start + i * sizeof code, code, sizeof code);
    CHECK(mprotect(start, size, PROT_READ | PROT_EXEC) == 0);
    for (size_t i = 0; i < count; i++)
        ((relay_function *)(start + i * sizeof code))(i + 1 < count ? churn_buffer : leak_buffer);
}

static void through_generated_code(void)
{
    run_generated_code(1);
}

static void through_a_flood(void)
{
    run_generated_code(100000);
}

static void handle_signal(int number)
{
    zero = leak_buffer();
}

static NOINLINE void raise_signal(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle_signal}, NULL);
    CHECK(raise(SIGUSR1) == 0);
}

static void *small_thread(void *unused)
{
    return (void *)(leak_buffer() + zero);
}

static void on_small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &attributes, small_thread, NULL) == 0);
    pthread_join(thread, NULL);
}

static long left(unsigned depth, unsigned path, action *leaf);
static long right(unsigned depth, unsigned path, action *leaf);

/* Each bit of the path picks one of two frames. */
static inline __attribute__((always_inline)) long descend(unsigned depth, unsigned path,
                                                          action *leaf)
{
    static long (*volatile const sides[])(unsigned, unsigned, action *) = {left, right};

    return depth ? sides[path & 1](depth - 1, path >> 1, leaf) : leaf();
}

static long left(unsigned depth, unsigned path, action *leaf)
{
    return descend(depth, path, leaf) + zero;
}

static long right(unsigned depth, unsigned path, action *leaf)
{
    return descend(depth, path, leaf) ^ zero;
}

static void from_deep_down(void)
{
    descend(200, 0, leak_buffer);
}

static NOINLINE long leak_memory(void)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, ++made * KIB};
    VkDeviceMemory memory;

    CHECK(vkAllocateMemory(gpu.device, &info, NULL, &memory) == VK_SUCCESS);
    return zero;
}

static void memory(void)
{
    zero = leak_memory();
}

static void memory_from_deep_down(void)
{
    descend(200, 0, leak_memory);
}

static void from_a_tree(void)
{
    const unsigned count = 1 << 17;

    for (unsigned path = 0; path < count; path++)
        descend(17, path, path + 1 < count ? churn_buffer : leak_buffer);
}

static int first_free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);

    close(descriptor);
    return descriptor;
}

static void as_a_guest(void)
{
    int descriptor = first_free_descriptor();

    CHECK(!dlopen("/no/such/library", RTLD_NOW));
    errno = EDOM;
    leak_buffer();
    CHECK(errno == EDOM);
    CHECK(dlerror());
    CHECK(first_free_descriptor() == descriptor);
}

/* In a child that was forked after they ended, ThreadSanitizer would call the threads leaked. */
static void *leak_from_each_path(void *forks_done)
{
    for (unsigned path = 0; path < 64; path++)
        descend(6, path, leak_buffer);
    pthread_barrier_wait(forks_done);
    return NULL;
}

static void on_threads(void)
{
    pthread_t threads[4];
    pthread_barrier_t forks_done;

    pthread_barrier_init(&forks_done, NULL, COUNT_OF(threads) + 1);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, leak_from_each_path, &forks_done) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pid_t child = fork();

        if (child == 0)
            _exit(0);
        check_child(child);
    }
    pthread_barrier_wait(&forks_done);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } steps[] = {
        {"jit", through_generated_code},
        {"signal", raise_signal},
        {"small", on_small_stack},
        {"deep", from_deep_down},
        {"guest", as_a_guest},
        {"threads", on_threads},
        {"tree", from_a_tree},
        {"flood", through_a_flood},
        {"memory", memory},
        {"deep_memory", memory_from_deep_down},
    };

    gpu_open(&gpu, NULL);
    for (int i = 1; i < argc; i++) {
        size_t step = 0;

        while (step < COUNT_OF(steps) && strcmp(steps[step].name, argv[i]) != 0)
            step++;
        if (step < COUNT_OF(steps))
            steps[step].run();
        else
            through_library(argv[i]);
    }
    gpu_close(&gpu);
    return 0;
}
