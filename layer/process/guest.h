/* Working on one of the program's threads without changing what the program does. */
#pragma once

#include <errno.h>
#include <pthread.h>

#include "base/system/clock.h"
#include "layer/process/tsan.h"

struct guest {
    int saved_errno, cancel_state;
};

/* Work between these two keeps errno, cannot be cancelled halfway, and is hidden from
 * ThreadSanitizer. */

static inline struct guest guest_enter(void)
{
    struct guest guest = {.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guest.cancel_state);
    tsan_ignore_begin();
    return guest;
}

static inline void guest_leave(struct guest guest)
{
    tsan_ignore_end();
    pthread_setcancelstate(guest.cancel_state, NULL);
    errno = guest.saved_errno;
}

/* How long to wait for another thread: in a call, which loses the capture by giving up, and for a
 * stack, a fork or the exit, which do not. */
#define GUEST_CALL_WAIT_MS 5000
#define GUEST_BRIEF_WAIT_MS 1000

/* Returns false if the mutex could not be had in time. Its holder may be suspended, or be the very
 * code that the caller, a signal handler, has interrupted. */
static inline bool guest_lock(pthread_mutex_t *mutex, unsigned limit_ms)
{
    const unsigned step_ms = 100; /* So time spent stopped in a debugger counts as one step. */
    for (unsigned waited_ms = 0; waited_ms < limit_ms; waited_ms += step_ms) {
        const uint64_t end = clock_ns(CLOCK_REALTIME) + step_ms * NS_PER_MS;
        const struct timespec deadline = {(time_t)(end / NS_PER_SECOND),
                                          (long)(end % NS_PER_SECOND)};
        if (!pthread_mutex_timedlock(mutex, &deadline))
            return true;
    }
    return false;
}
