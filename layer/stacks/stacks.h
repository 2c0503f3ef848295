/* Creation stacks: raw return addresses, each distinct stack recorded once in each capture. */
#pragma once

#include <stdint.h>

struct recorder;
struct stack_table;

/* The state for one capture, which lasts as long as the process. Loads the unwinder on first use;
 * no lock of the layer's is held. Returns NULL when out of memory. */
struct stack_table *stack_table_create(void);

/* Returns the id of the calling thread's stack, or 0 if it has none. A new stack and its modules
 * are in the recorder's queue before any thread can be given the id. Thread-safe. */
uint32_t stack_table_capture(struct stack_table *table, struct recorder *recorder);

/* Called around every fork. The child drops its parent's tables without freeing them. */
void stacks_before_fork(void);
void stacks_after_fork(void);
