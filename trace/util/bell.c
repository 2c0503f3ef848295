#include "trace/util/bell.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void trace_bell_ring(atomic_uint *bell)
{
    const int saved = errno;
    atomic_fetch_add(bell, 1);
    syscall(SYS_futex, bell, FUTEX_WAKE_PRIVATE, INT_MAX);
    errno = saved;
}

bool trace_bell_wait(atomic_uint *bell, unsigned seen, unsigned timeout_ms)
{
    /* The kernel's own timespec, whatever size libc gives time_t. */
    const long timeout[2] = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    const int saved = errno;
    const bool rung =
        !syscall(SYS_futex, bell, FUTEX_WAIT_PRIVATE, seen, timeout) || errno != ETIMEDOUT;
    errno = saved;
    return rung;
}
