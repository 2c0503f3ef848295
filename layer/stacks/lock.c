#include "layer/stacks/lock.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "layer/process/guest.h"

#define BLOCK_SIZE (256u << 10)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool stuck;
static struct guest holder;

/* initial-exec: any other model may allocate, and abort if that fails, on a thread's first call. */
static _Thread_local volatile struct {
    bool inside; /* From before it asks for the mutex until after it has let go. */
    bool forking_with_lock;
} thread __attribute__((tls_model("initial-exec")));

bool stacks_lock(void)
{
    if (thread.inside)
        return false;
    thread.inside = true;

    struct guest guest = guest_enter();
    bool locked =
        pthread_mutex_trylock(&mutex) == 0 || (!stuck && guest_lock(&mutex, GUEST_BRIEF_WAIT_MS));

    atomic_store_explicit(&stuck, !locked, memory_order_relaxed);
    if (locked) {
        holder = guest;
    } else {
        guest_leave(guest);
        thread.inside = false;
    }
    return locked;
}

void stacks_unlock(void)
{
    struct guest guest = holder;

    pthread_mutex_unlock(&mutex);
    guest_leave(guest);
    thread.inside = false;
}

void *stacks_allocate_locked(size_t size)
{
    static char *next;
    static size_t left;

    size = (size + 7) & ~(size_t)7;
    if (size > left) {
        char *block =
            mmap(NULL, BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        if (block == MAP_FAILED)
            return NULL;
        next = block;
        left = BLOCK_SIZE;
    }
    left -= size;
    next += size;
    return next - size;
}

/* A child would inherit this lock, and the dynamic linker's that is taken under it, in whatever
 * state they were. If the holder is stuck, the child does without new stacks. */
void stacks_before_fork(void)
{
    thread.forking_with_lock = stacks_lock();
}

void stacks_after_fork(void)
{
    if (!thread.forking_with_lock)
        return;
    holder.saved_errno = errno; /* A failed fork's. */
    stacks_unlock();
}
