/* Brackets work done on one of the program's threads, so that it neither changes errno nor is
 * cancelled halfway. */
#pragma once

#include <errno.h>
#include <pthread.h>

struct guest {
    int saved_errno, cancel_state;
};

static inline struct guest guest_enter(void)
{
    struct guest guest = {.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guest.cancel_state);
    return guest;
}

static inline void guest_leave(struct guest guest)
{
    pthread_setcancelstate(guest.cancel_state, NULL);
    errno = guest.saved_errno;
}
