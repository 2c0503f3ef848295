/* A counter that threads can sleep on. Unlike a condition variable it takes no lock, is no
 * cancellation point, and may be used in a signal handler. Both functions keep errno. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* Adds one to the counter and wakes all who sleep on it. */
void futex_wake(atomic_uint *counter);

/* Sleeps while the counter is `seen`, until a signal comes or the time runs out. Returns the
 * nanoseconds that this took, for the caller to add up against a limit. Time spent stopped in a
 * debugger is left out. */
uint64_t futex_wait(atomic_uint *counter, unsigned seen, unsigned timeout_ms);
