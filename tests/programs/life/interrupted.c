/* Stops a thread at the worst moment inside the layer, and goes on calling it.
 *
 *     interrupted SCENE
 *
 * Needs the output c.rmv, and for the scenes that hold the layer's lock FAULT_SIGNAL=raise. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "tests/programs/support/gpu.h"

enum {
    PAIRS = 20000, /* Several times what the queue holds. */
    HUNG_SECONDS = 60,
};

static struct gpu gpu;
static char *ring;
static size_t ring_size;
static void (*interruption)(void);
static atomic_bool interrupted;
static VkDeferredOperationKHR operation;

static void churn(unsigned count)
{
    while (count--)
        vkFreeMemory(gpu.device, gpu_allocate(&gpu, 4096, 0), NULL);
}

/* NOLINTBEGIN(bugprone-signal-handler): being unsafe is the point. */
static void on_signal(int number)
{
    CHECK(!ring || mprotect(ring, ring_size, PROT_READ | PROT_WRITE) == 0);
    interrupted = true;
    interruption();
}

/* NOLINTEND(bugprone-signal-handler) */

/* The next record faults at its first store, when it has been reserved. */
static void interrupt_next_record(void (*how)(void))
{
    /* Once this file is there, the worker has nothing more to do in the ring. */
    gpu_label(&gpu, "vkrmv:capture");
    while (access("c.1.rmv", F_OK))
        usleep(1000);

    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps)) {
        char *rest;
        const uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        const size_t offset = strtoull(rest + strlen(" rw-s "), NULL, 16);
        const size_t header = (strstr(rest, ".journal") ? 3 * 4096 : 4096) - offset;
        if (strstr(rest, " rw-s ") && end - start > 65536) {
            ring = (char *)start + header;
            ring_size = end - start - header;
        }
    }
    fclose(maps);
    interruption = how;
    signal(SIGSEGV, on_signal);
    CHECK(ring && mprotect(ring, ring_size, PROT_READ) == 0);
}

static void *call_once(void *unused)
{
    churn(1);
    return NULL;
}

static void start_and_await(void *(*run)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
    while (!interrupted)
        usleep(1000);
}

static void sleep_for_ever(void)
{
    for (;;)
        pause();
}

static void be_cancelled(void)
{
    pthread_cancel(pthread_self());
    pthread_testcancel();
}

static void fill_queue(void)
{
    churn(PAIRS);
}

static void suspended(void)
{
    interrupt_next_record(sleep_for_ever);
    start_and_await(call_once);
    fill_queue();
}

static void cancelled(void)
{
    interrupt_next_record(be_cancelled);
    start_and_await(call_once);
    fill_queue();
}

static void handler(void)
{
    interrupt_next_record(fill_queue);
    churn(1);
}

static void ignore(int number)
{
}

/* A profiler's signals cut short every sleep. */
static void profiled(void)
{
    timer_t timer;
    const struct itimerspec often = {{0, 500000}, {0, 500000}};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    signal(SIGPROF, ignore);
    interrupt_next_record(fill_queue);
    CHECK(!timer_create(CLOCK_MONOTONIC, &event, &timer) && !timer_settime(timer, 0, &often, NULL));
    churn(1);
}

static void ask_for_result(void)
{
    DEVICE_PROC(&gpu, vkGetDeferredOperationResultKHR)(gpu.device, operation);
}

/* The pipelines of a deferred operation are recorded under a lock. */
static void deferred(void)
{
    const VkRayTracingPipelineCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR};
    const PFN_vkCreateRayTracingPipelinesKHR create =
        DEVICE_PROC(&gpu, vkCreateRayTracingPipelinesKHR);
    VkPipeline pipeline;
    DEVICE_PROC(&gpu, vkCreateDeferredOperationKHR)(gpu.device, NULL, &operation);
    CHECK(create(gpu.device, operation, VK_NULL_HANDLE, 1, &info, NULL, &pipeline) ==
          VK_OPERATION_DEFERRED_KHR);
    interrupt_next_record(ask_for_result);
    while (DEVICE_PROC(&gpu, vkDeferredOperationJoinKHR)(gpu.device, operation) != VK_SUCCESS)
        continue;
}

static void *open_second_gpu(void *unused)
{
    struct gpu second;
    fclose(fopen("raise", "w"));
    gpu_open(&second, &(struct gpu_options){.index = 1});
    return NULL;
}

static void fork_child(void)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    check_child(child);
}

static void fork_in_handler(void)
{
    interruption = fork_child;
    open_second_gpu(NULL);
}

static void fork_while_suspended(void)
{
    interruption = sleep_for_ever;
    start_and_await(open_second_gpu);
    fork_child();
}

static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    {"suspended", suspended},
    {"cancelled", cancelled},
    {"handler", handler},
    {"profiled", profiled},
    {"deferred", deferred},
    {"fork_in_handler", fork_in_handler},
    {"fork_while_suspended", fork_while_suspended},
};

int main(int argc, char **argv)
{
    alarm(HUNG_SECONDS);
    signal(SIGUSR2, on_signal);
    for (size_t i = 0; argc == 2 && i < COUNT_OF(scenes); i++) {
        if (strcmp(argv[1], scenes[i].name) != 0)
            continue;
        gpu_open(&gpu,
                 &(struct gpu_options){.device_extensions = NAMES("VK_KHR_deferred_host_operations",
                                                                  "VK_KHR_ray_tracing_pipeline")});
        gpu_allocate(&gpu, MIB, 0);
        scenes[i].play();
        CHECK(interrupted);
        return 0;
    }
    die("no such scene");
}
