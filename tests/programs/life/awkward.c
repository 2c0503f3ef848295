/* Does things to its own process that a layer must put up with.
 *
 *     awkward SCENE
 *
 * Each scene first allocates 1 MiB, and never frees it. All other allocations have 4096 bytes. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "tests/programs/life/farewell.h"
#include "tests/programs/support/gpu.h"

enum {
    FORKS = 10,
    DESCRIPTORS = 100,
    /* Enough pairs of calls to go twice round the largest queue. */
    MANY = 200000,
};

static struct gpu gpu;
static atomic_bool stop;
static atomic_ulong pairs;

static void churn(unsigned count)
{
    for (; count; count--, pairs++)
        vkFreeMemory(gpu.device, gpu_allocate(&gpu, 4096, 0), NULL);
}

static void *churn_until_stopped(void *unused)
{
    while (!stop)
        churn(1);
    return NULL;
}

/* Forks while another thread is inside the layer, and prints how many pairs that one made. */
static void fork_busily(void (*in_child)(void))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, churn_until_stopped, NULL) == 0);
    for (int i = 0; i < FORKS; i++) {
        for (const unsigned long seen = pairs; pairs == seen;)
            sched_yield();
        const pid_t child = fork();
        if (child == 0) {
            in_child();
            exit(0);
        }
        check_child(child);
    }
    stop = true;
    pthread_join(thread, NULL);
    printf("%lu\n", (unsigned long)pairs);
}

static void do_nothing(void)
{
}

static void run_true(void)
{
    execlp("true", "true", NULL);
    die("cannot run true");
}

static void use_own_instance(void)
{
    gpu_open(&gpu, NULL);
    churn(3);
    gpu_close(&gpu);
}

static void use_parents_device(void)
{
    churn(3);
    gpu_close(&gpu);
}

static void fork_and_exit(void)
{
    fork_busily(do_nothing);
}

static void fork_and_exec(void)
{
    fork_busily(run_true);
}

static void fork_own_instance(void)
{
    fork_busily(use_own_instance);
}

static void fork_parents_device(void)
{
    fork_busily(use_parents_device);
}

/* _Fork() and clone() run no fork handlers. */
static void fork_without_handlers(void)
{
    const pid_t child = _Fork();
    if (child == 0)
        exit(0);
    check_child(child);
    churn(5);
}

static void clean_up(void)
{
    churn(7);
    gpu_close(&gpu);
}

static bool cleans_up_in_handler, cleans_up_in_destructor;

static void handle_exit(void)
{
    if (cleans_up_in_handler)
        clean_up();
}

__attribute__((destructor)) static void destruct(void)
{
    if (cleans_up_in_destructor)
        clean_up();
}

static void exit_handler(void)
{
    cleans_up_in_handler = true;
}

static void own_destructor(void)
{
    cleans_up_in_destructor = true;
}

static void library_destructor(void)
{
    farewell_set(clean_up);
}

static void exit_while_allocating(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, churn_until_stopped, NULL) == 0);
    while (!pairs)
        sched_yield();
}

/* Takes every low descriptor for a file of its own, which nobody else may then touch. */
static void close_descriptors(void)
{
    int own[DESCRIPTORS];
    churn(5);
    closefrom(3);
    for (int i = 0; i < DESCRIPTORS; i++)
        CHECK((own[i] = open("own", O_RDWR | O_CREAT, 0644)) >= 0);
    churn(MANY);
    gpu_close(&gpu);
    for (int i = 0; i < DESCRIPTORS; i++)
        CHECK(lseek(own[i], 0, SEEK_END) == 0);
}

static void *finish_alone(void *unused)
{
    churn(7);
    return NULL;
}

/* The process ends when its last thread does. */
static void end_main_thread(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, finish_alone, NULL) == 0);
    pthread_exit(NULL);
}

static void *call_while_cancelled(void *finished)
{
    pthread_cancel(pthread_self());
    churn(MANY);
    gpu_label(&gpu, "vkrmv:capture cancelled");
    gpu_destroy_device(&gpu);
    *(bool *)finished = true;
    pthread_testcancel();
    return NULL;
}

/* No call into the mock driver is a cancellation point, so none through the layer may be. */
static void cancel_thread(void)
{
    pthread_t thread;
    bool finished = false;
    CHECK(pthread_create(&thread, NULL, call_while_cancelled, &finished) == 0);
    CHECK(pthread_join(thread, NULL) == 0 && finished);
}

static void exit_now(int number)
{
    /* NOLINTBEGIN(bugprone-signal-handler): being unsafe is the point. */
    printf("%lu\n", (unsigned long)pairs);
    exit(0);
    /* NOLINTEND(bugprone-signal-handler) */
}

/* Unsafe and common. The interrupted call, perhaps in mid-append, never goes on. */
static void exit_in_signal_handler(void)
{
    churn(1);
    signal(SIGALRM, exit_now);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL) == 0);
    churn_until_stopped(NULL);
}

/* A signal that the program blocks must stay pending, and not go to a thread of the layer's. */
static void wait_for_signal(void)
{
    sigset_t set;
    int number;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    CHECK(pthread_sigmask(SIG_BLOCK, &set, NULL) == 0 && kill(getpid(), SIGTERM) == 0);
    CHECK(sigwait(&set, &number) == 0);
}

static void note_signal(int number)
{
    stop = true;
}

/* Runs with SIGUSR1 as the trigger signal. */
static void handle_signal_late(void)
{
    signal(SIGUSR1, note_signal);
    CHECK(raise(SIGUSR1) == 0 && stop);
}

static void handle_signal_early(void)
{
    CHECK(raise(SIGUSR1) == 0 && stop);
}

static void keep_errno(void)
{
    errno = EDOM;
    churn(MANY);
    gpu_label(&gpu, "vkrmv:snapshot errno");
    CHECK(errno == EDOM);
}

static const struct scene {
    const char *name;
    void (*play)(void);
} scenes[] = {
#define SCENE(function)     \
    {                       \
#function, function \
    }
    SCENE(fork_and_exit),         SCENE(fork_and_exec),
    SCENE(fork_own_instance),     SCENE(fork_parents_device),
    SCENE(fork_without_handlers), SCENE(exit_handler),
    SCENE(own_destructor),        SCENE(library_destructor),
    SCENE(close_descriptors),     SCENE(end_main_thread),
    SCENE(cancel_thread),         SCENE(exit_in_signal_handler),
    SCENE(wait_for_signal),       SCENE(keep_errno),
    SCENE(handle_signal_late),    SCENE(handle_signal_early),
    SCENE(exit_while_allocating),
};

int main(int argc, char **argv)
{
    atexit(handle_exit); /* Before the layer can register any, so it runs after them. */
    for (size_t i = 0; argc == 2 && i < COUNT_OF(scenes); i++) {
        if (strcmp(argv[1], scenes[i].name) != 0)
            continue;
        if (scenes[i].play == handle_signal_early)
            signal(SIGUSR1, note_signal);
        gpu_open(&gpu, NULL);
        gpu_allocate(&gpu, MIB, 0);
        scenes[i].play();
        return 0;
    }
    die("no such scene");
}
