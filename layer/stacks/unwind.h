/* The calling thread's return addresses.
 *
 * A stack may be cut short, but a walk never faults: it follows only rules that it understands, and
 * reads only the thread's own stack and pages that the kernel has just read. That rules out glibc's
 * backtrace() and libunwind, which believe whatever the tables say. libunwind 1.6.2 also keeps its
 * cache when a library is unloaded, holds a pipe open in the program, and is slower.
 *
 * Where no rule can be followed, the walk tries the frame pointer. That may pass over frames, so
 * such a stack counts as cut. */
#pragma once

#include "layer/stacks/processor.h"

#define MAX_STACK_DEPTH 64

/* Innermost first, without the frames of hidden modules. */
struct unwound_stack {
    uint32_t depth;
    enum trace_stack_extent extent; /* Whole if unwind tables led to the outermost frame. */
    uint64_t hash;                  /* From 0, hash_frame() of each address in turn. */
    /* Of a frame that a signal interrupted, one more than the address of its next instruction. */
    uint64_t addresses[MAX_STACK_DEPTH];
    uint16_t modules[MAX_STACK_DEPTH];
};

/* Only the high bits are well mixed. */
static inline uint64_t hash_frame(uint64_t hash, uint64_t address)
{
    return (hash + address) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Reads from /proc what the calling thread's first walk would, before a sandbox can forbid it. */
void unwind_prepare(void);

/* Thread-safe, and leaves errno alone. A walk over cached addresses on the thread's own stack
 * allocates nothing and makes no system call. docs/limits.md says where it may block. */
void unwind(struct unwound_stack *stack);

/* The same from any registers. The memory from `sp` up to `end` must be readable. Returns whether
 * the walk passed a signal frame. */
bool unwind_from(struct unwound_stack *stack, const struct registers *start, uintptr_t end);
