/* Creation stacks: raw return addresses, each distinct stack recorded once in each capture. */
#pragma once

#include <stdint.h>

/* In one capture. Past the first limit a new stack keeps only its innermost frames, which tames
 * recursion and still names a site; past the second it is left out. */
#define MAX_WHOLE_STACKS 65536
#define MAX_STACKS (MAX_WHOLE_STACKS + 32768)
#define SHORT_STACK_DEPTH 8

struct recorder;
struct stack_table;

/* The state for one capture, which lasts as long as the process. NULL when out of memory. */
struct stack_table *stack_table_create(void);

/* Returns the id of the calling thread's stack, or 0 if it has none. A new stack and its modules
 * are in the recorder's queue before any thread can be given the id. The frames of the Vulkan
 * loader and of layers are left out. Thread-safe, and leaves errno alone. */
uint32_t stack_table_capture(struct stack_table *table, struct recorder *recorder);
