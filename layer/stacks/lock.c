#include "layer/stacks/lock.h"

#include <execinfo.h>
#include <stdatomic.h>
#include <time.h>

#include "layer/stacks/stacks.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint unwinding; /* Threads in backtrace(). Rises only under the mutex. */
static struct guest forker;

struct guest stacks_lock(void)
{
    struct guest guest = guest_enter();

    pthread_mutex_lock(&mutex);
    return guest;
}

void stacks_unlock(struct guest guest)
{
    pthread_mutex_unlock(&mutex);
    guest_leave(guest);
}

int stacks_backtrace(void **addresses, int capacity)
{
    struct guest guest = stacks_lock();

    unwinding++;
    pthread_mutex_unlock(&mutex);
    int count = backtrace(addresses, capacity);
    unwinding--;
    guest_leave(guest);
    return count;
}

void stacks_before_fork(void)
{
    forker = stacks_lock();

    /* For a second at most. An unwinder may be waiting for a lock that this thread holds. */
    for (int i = 0; unwinding && i < 10000; i++)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

void stacks_after_fork(void)
{
    forker.saved_errno = errno; /* A failed fork's. */
    stacks_unlock(forker);
}
