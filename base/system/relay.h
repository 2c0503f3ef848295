/* A producer thread that fills a ring of slots for one consumer thread. The caller owns the slots;
 * this only keeps track of which are full. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Set the first three, and zero the rest. It must not move while it runs. */
struct relay {
    bool (*fill)(void *data, unsigned slot); /* Returns whether there will be another. */
    void *data;
    unsigned slots;
    bool running;

    /* Private. */
    pthread_t thread;
    sem_t filled, emptied;
    atomic_bool stopping;
};

/* Begins with slot 0. Sets `running`, unless there is no thread to be had. The thread inherits the
 * caller's signal mask. */
void relay_start(struct relay *relay);

/* The next slot becomes the caller's. Without `wait`, returns false if it is not yet filled. */
bool relay_take(struct relay *relay, bool wait);
void relay_give_back(struct relay *relay);

/* Waits for a `fill` that is under way. Does nothing unless it is running. */
void relay_stop(struct relay *relay);
