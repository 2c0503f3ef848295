/* The calling thread's return addresses.
 *
 * On x86-64 a stack is walked with one cached rule for each return address. glibc's backtrace(),
 * which is some twenty times slower, serves other processors and frames that no rule describes.
 * libunwind is not used: its cache outlives an unloaded library and then gives wrong callers, and
 * it keeps descriptors open that the program may close and reuse. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "trace/util/hash.h"

#define MAX_STACK_DEPTH 64

/* Innermost first, without the frames of hidden modules. Generated code ends a stack. */
struct unwound_stack {
    uint32_t depth;
    bool cut;      /* The walk did not reach the outermost frame. */
    uint64_t hash; /* From 0, hash_frame() of each frame in turn. */
    uint64_t addresses[MAX_STACK_DEPTH];
    uint16_t modules[MAX_STACK_DEPTH];
};

static inline uint64_t hash_frame(uint64_t hash, uint64_t address, uint16_t module)
{
    return trace_hash_word(hash + (address ^ (uint64_t)module << 48));
}

/* Has glibc load its unwinder now, rather than in a signal handler or on a small stack. */
void unwind_prepare(void);

/* Thread-safe. For addresses it has met before, it neither locks nor allocates. */
void unwind(struct unwound_stack *stack);
