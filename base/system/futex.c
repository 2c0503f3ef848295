#include "base/system/futex.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/system/clock.h"

/* A sleep that overruns by more was stopped, and not just scheduled late. */
#define MAX_OVERRUN_MS 100

void futex_wake(atomic_uint *counter)
{
    const int saved = errno;
    atomic_fetch_add(counter, 1);
    syscall(SYS_futex, counter, FUTEX_WAKE_PRIVATE, INT_MAX);
    errno = saved;
}

uint64_t futex_wait(atomic_uint *counter, unsigned seen, unsigned timeout_ms)
{
    /* The kernel's own timespec, whatever size libc gives time_t. */
    const long timeout[2] = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    const int saved = errno;
    const uint64_t start = clock_ns(CLOCK_MONOTONIC);
    syscall(SYS_futex, counter, FUTEX_WAIT_PRIVATE, seen, timeout);
    const uint64_t taken = clock_ns(CLOCK_MONOTONIC) - start;
    const uint64_t most = (timeout_ms + MAX_OVERRUN_MS) * NS_PER_MS;
    errno = saved;
    return taken < most ? taken : most;
}
