/* Asks the kernel for huge pages. Page faults otherwise take up to a third of the time of a
 * report. docs/performance.md says where the hint costs time instead. */
#pragma once

#include <stddef.h>

/* For the start of the command: covers its heap, and lets the next function act. The layer gives no
 * hints, as finding huge pages can stall its program. */
void huge_pages_allow(void);

/* For a large array, before it is filled. */
void prefer_huge_pages(void *array, size_t bytes);
