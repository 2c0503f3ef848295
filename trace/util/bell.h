/* A counter that threads can sleep on. Unlike a condition variable it takes no lock, is no
 * cancellation point, and may be rung from a signal handler. Both functions keep errno. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

void trace_bell_ring(atomic_uint *bell);

/* Sleeps unless the bell has been rung since it read `seen`. Returns false if the time ran out. */
bool trace_bell_wait(atomic_uint *bell, unsigned seen, unsigned timeout_ms);
