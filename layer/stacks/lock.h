/* The lock for the slow paths of taking a stack: a new address, module or stack. Every caller must
 * cope with not getting it, since its holder may be a suspended thread, or the code that the
 * calling signal handler interrupted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Fails at once if this thread already holds it or waits for it. Otherwise it waits for a second at
 * most, and after such a wait nobody waits again until the lock has been free. Until
 * stacks_unlock() the thread cannot be cancelled, and afterwards errno is as it was. */
bool stacks_lock(void) __attribute__((warn_unused_result));
void stacks_unlock(void);

/* Called around every fork, outside any lock that recorder_append() takes. */
void stacks_before_fork(void);
void stacks_after_fork(void);

/* Zeroed memory that is never freed, or NULL; for less than 64 KiB. Unlike malloc(), it is safe in
 * a signal handler. */
void *stacks_allocate_locked(size_t size);
