/* The lock for all that is rare here: a new address, module or stack. A fork waits for it, and for
 * callers of glibc's unwinder, because a child would inherit the dynamic linker's and libgcc's own
 * locks in whatever state they were. */
#pragma once

#include "layer/guest.h"

/* Between the two, the thread cannot be cancelled; afterwards errno is as it was. */
struct guest stacks_lock(void);
void stacks_unlock(struct guest guest);

/* glibc's backtrace(). Many threads may be in it at once. The lock must not be held. */
int stacks_backtrace(void **addresses, int capacity);
