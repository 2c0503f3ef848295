/* A hint for large arrays. With half a million live objects, page faults otherwise take a third of
 * the time of a report. */
#pragma once

#include <stddef.h>

/* For the command. The layer gives no hints, as finding huge pages can stall its program. */
void huge_pages_allow(void);

/* Call before the array is filled. */
void prefer_huge_pages(void *array, size_t bytes);
