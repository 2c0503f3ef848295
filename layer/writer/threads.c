#include "layer/writer/threads.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "layer/process/process.h"
#include "layer/process/tsan.h"

#define STACK_SIZE (1 << 20)

PER_PROCESS static struct thread {
    pthread_t handle;
    void (*run)(void);
    atomic_bool exists;
    _Atomic clockid_t clock; /* Of its CPU time; 0 until known. */
} threads[THREAD_COUNT];
PER_PROCESS static bool exiting;
static bool forbidden;

static void *run_thread(void *data)
{
    const struct thread *thread = data;
    tsan_ignore_begin();
    thread->run();
    tsan_ignore_end();
    return NULL;
}

int threads_start(enum thread_role role, void (*run)(void))
{
    struct thread *thread = &threads[role];
    if (thread->exists)
        return 0;
    if (forbidden)
        return ENOTSUP;

    sigset_t all, before;
    pthread_attr_t attributes;
    thread->run = run;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int result = pthread_create(&thread->handle, &attributes, run_thread, thread);
    if (result == EINVAL) /* The program's thread-local storage has to fit the stack too. */
        result = pthread_create(&thread->handle, NULL, run_thread, thread);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    clockid_t clock;
    thread->exists = !result;
    if (!result && !pthread_getcpuclockid(thread->handle, &clock))
        thread->clock = clock;
    return result;
}

bool threads_exists(enum thread_role role)
{
    return threads[role].exists;
}

bool threads_is_current(enum thread_role role)
{
    return threads[role].exists && pthread_equal(threads[role].handle, pthread_self());
}

void threads_join(enum thread_role role)
{
    if (threads[role].exists)
        pthread_join(threads[role].handle, NULL);
    threads[role].clock = 0;
    threads[role].exists = false;
}

void threads_forbid(void)
{
    forbidden = true;
}

uint64_t threads_progress(void)
{
    uint64_t sum = 0;
    for (int role = THREAD_WORKER; role <= THREAD_CONVERTER; role++) {
        struct timespec used;
        const clockid_t clock = threads[role].clock;
        if (clock && !clock_gettime(clock, &used))
            sum += used.tv_sec * NS_PER_SECOND + used.tv_nsec;
    }
    return sum;
}

/* The threads that are not the layer's, or 0 if unknown. A first thread that has ended still
 * counts. Opens nothing: that would take the lowest free descriptor from under the program. */
static long count_others(void)
{
    long ours = 0;
    for (int role = 0; role < THREAD_COUNT; role++)
        ours += threads_exists(role);
    struct stat tasks; /* The folder has two links, and one more for each thread. */
    return stat("/proc/self/task", &tasks) ? 0 : (long)tasks.st_nlink - 2 - ours;
}

bool threads_program_has_several(void)
{
    const long others = count_others();
    return others < 1 || others > 2; /* One of them is ThreadSanitizer's. */
}

static bool first_thread_has_ended(void)
{
    char path[1];
    return readlink("/proc/self/exe", path, sizeof path) < 0 && errno == ENOENT;
}

static void *exit_as_last_thread(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    exit(0);
}

void threads_exit_if_alone(void)
{
    /* On a new thread, since the program's exit handlers may need the caller to go on draining. */
    pthread_t thread;
    if (exiting || count_others() != 1 || !first_thread_has_ended())
        return;
    exiting = true;
    if (pthread_create(&thread, NULL, exit_as_last_thread, NULL))
        exit_as_last_thread(NULL);
}
