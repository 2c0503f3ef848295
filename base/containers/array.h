/* Growing arrays. One needs no capacity beside its count: it doubles at each power of two. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* Returns the array with room for element `count`, or NULL with the array untouched. It must have
 * grown only this way, one element at a time, and may have shrunk. */
static inline void *array_try_grow(void *array, size_t count, size_t size)
{
    if (array && count & (count - 1))
        return array;
    return count > SIZE_MAX / 2 / size ? NULL : realloc(array, (count ? 2 * count : 1) * size);
}
