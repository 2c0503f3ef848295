/* The lock for all that is rare here: a new address, module or stack. Nobody depends on getting it,
 * since its holder may be the code that a signal handler interrupted, or a suspended thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Fails at once if this thread is already here. Otherwise it waits for a second at most, and after
 * such a wait nobody waits again until the lock has been free. Until stacks_unlock() the thread
 * cannot be cancelled, and afterwards errno is as it was. */
bool stacks_lock(void) __attribute__((warn_unused_result));
void stacks_unlock(void);

/* Zeroed memory that is never freed, or NULL; for less than 64 KiB. Unlike malloc(), it is safe in
 * a signal handler. */
void *stacks_allocate_locked(size_t size);
