/* Working on one of the program's threads without changing what the program does. */
#pragma once

#include <errno.h>
#include <pthread.h>

#include "layer/tsan.h"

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

/* How long to wait for another thread: in a call, which loses the capture by giving up, and at a
 * fork or the exit, which do not. */
#define GUEST_CALL_WAIT_MS 5000
#define GUEST_BRIEF_WAIT_MS 1000

/* Returns false if the mutex could not be had in time. Its holder may be suspended, or be the very
 * code that the caller, a signal handler, has interrupted. */
bool guest_lock(pthread_mutex_t *mutex, unsigned limit_ms);
