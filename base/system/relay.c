#include "base/system/relay.h"

#include <errno.h>

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) && errno == EINTR)
        continue;
}

static void *run(void *data)
{
    struct relay *relay = data;
    bool more = true;
    for (unsigned slot = 0; more; slot = (slot + 1) % relay->slots) {
        wait_for(&relay->emptied);
        more = !relay->stopping && relay->fill(relay->data, slot);
        sem_post(&relay->filled);
    }
    return NULL;
}

void relay_start(struct relay *relay)
{
    sem_init(&relay->filled, 0, 0);
    sem_init(&relay->emptied, 0, relay->slots);
    relay->stopping = false;
    relay->running = !pthread_create(&relay->thread, NULL, run, relay);
}

bool relay_take(struct relay *relay, bool wait)
{
    if (wait)
        wait_for(&relay->filled);
    return wait || !sem_trywait(&relay->filled);
}

void relay_give_back(struct relay *relay)
{
    sem_post(&relay->emptied);
}

void relay_stop(struct relay *relay)
{
    if (!relay->running)
        return;
    relay->stopping = true;
    sem_post(&relay->emptied);
    pthread_join(relay->thread, NULL);
    sem_destroy(&relay->filled);
    sem_destroy(&relay->emptied);
    relay->running = false;
}
