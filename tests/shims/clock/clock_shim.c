/* Preloaded, makes CLOCK_MONOTONIC jump ahead by CLOCK_SHIM_SECONDS when SIGUSR2 is raised. */
#undef _FORTIFY_SOURCE /* It would define open() itself. */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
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

/* The CPU's cycle counter cannot be made to jump, so the layer must not learn that it may use
 * it. */
int open(const char *path, int flags, ...)
{
    va_list arguments;

    if (strstr(path, "available_clocksource")) {
        errno = ENOENT;
        return -1;
    }
    va_start(arguments, flags);
    mode_t mode =
        flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, path, flags, mode);
}
