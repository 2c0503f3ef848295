/* Preloaded, makes CLOCK_MONOTONIC jump ahead by CLOCK_SHIM_SECONDS when SIGUSR2 is raised.
 * Deadlines on that clock are shifted back, so that timed waits still end. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long jump;
static atomic_long shift;

static void on_signal(int number)
{
    shift += jump;
}

__attribute__((constructor)) static void start(void)
{
    const char *seconds = getenv("CLOCK_SHIM_SECONDS");

    jump = seconds ? strtol(seconds, NULL, 10) : 0;
    signal(SIGUSR2, on_signal);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = syscall(SYS_clock_gettime, clock, now);

    if (result == 0 && clock == CLOCK_MONOTONIC)
        now->tv_sec += shift;
    return result;
}

/* A deadline on another clock, or one set before the jump, comes early, which callers allow for. */
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *deadline)
{
    int (*real)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *) =
        dlsym(RTLD_NEXT, "pthread_cond_timedwait");
    struct timespec unshifted = {deadline->tv_sec - shift, deadline->tv_nsec};

    return real(condition, mutex, unshifted.tv_sec < 0 ? deadline : &unshifted);
}
