/* Arrays that only grow, and so need no capacity beside their count. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/* Returns the array with room for element `count`, or NULL with the array untouched. */
static inline void *trace_array_grow(void *array, size_t count, size_t size)
{
    if (array && count & (count - 1))
        return array;
    return count > SIZE_MAX / 2 / size ? NULL : realloc(array, (count ? 2 * count : 1) * size);
}
