/* The layer's own threads, and what keeps them from changing how the program ends. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts a thread that none of the program's signals will be delivered to. There are two at most,
 * and they last until the exit. Returns 0 or an errno value. */
int threads_start(pthread_t *thread, void *(*run)(void *));

/* A figure that stays the same only while none of them gets anything done. */
uint64_t threads_progress(void);

/* A process whose first thread calls pthread_exit() exits when its last thread ends, which ours
 * would prevent. Called now and then by one of them, this makes up for that. */
void threads_exit_if_alone(void);

/* For use at exit: exit() may come from a signal handler that has interrupted the lock's holder.
 * Waits for whoever has the lock to be done with it, but not for ever. */
void threads_await_lock(pthread_mutex_t *lock);

/* In the child of a fork. */
void threads_forget(void);
