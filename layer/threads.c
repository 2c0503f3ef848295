#include "layer/threads.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/clock.h"

#define MAX_THREADS 2
#define STACK_SIZE (1 << 20)
#define LOCK_PATIENCE_SECONDS 1

static struct {
    atomic_uint count;
    _Atomic clockid_t clocks[MAX_THREADS]; /* Of their CPU time; 0 until known. */
    bool exiting;
} threads;

int threads_start(pthread_t *thread, void *(*run)(void *))
{
    sigset_t all, before;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int result = pthread_create(thread, &attributes, run, NULL);
    if (result == EINVAL) /* The program's thread-local storage has to fit the stack too. */
        result = pthread_create(thread, NULL, run, NULL);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (result)
        return result;

    clockid_t clock;
    const unsigned index = atomic_fetch_add(&threads.count, 1);
    if (index < MAX_THREADS && !pthread_getcpuclockid(*thread, &clock))
        atomic_store(&threads.clocks[index], clock);
    return 0;
}

uint64_t threads_progress(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < MAX_THREADS; i++) {
        struct timespec used;
        const clockid_t clock = atomic_load(&threads.clocks[i]);
        if (clock && !clock_gettime(clock, &used))
            sum += used.tv_sec * TRACE_NS_PER_SECOND + used.tv_nsec;
    }
    return sum;
}

/* Opens nothing: that would take the lowest free descriptor from under the program. */
static bool are_alone(void)
{
    /* The folder has two links, and one more for each thread. A first thread that has ended still
     * counts, but has no executable any more. */
    struct stat tasks;
    char path[1];
    return !stat("/proc/self/task", &tasks) &&
           tasks.st_nlink == 2 + 1 + atomic_load(&threads.count) &&
           readlink("/proc/self/exe", path, sizeof path) < 0 && errno == ENOENT;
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
    if (threads.exiting || !are_alone())
        return;
    threads.exiting = true;
    if (pthread_create(&thread, NULL, exit_as_last_thread, NULL))
        exit_as_last_thread(NULL);
}

void threads_await_lock(pthread_mutex_t *lock)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOCK_PATIENCE_SECONDS;
    if (!pthread_mutex_timedlock(lock, &deadline))
        pthread_mutex_unlock(lock);
}

void threads_forget(void)
{
    atomic_store(&threads.count, 0);
    for (int i = 0; i < MAX_THREADS; i++)
        atomic_store(&threads.clocks[i], 0);
    threads.exiting = false;
}
