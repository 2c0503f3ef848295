/* Sorting by a number, in linear time. For long arrays it is several times as fast as qsort(). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Puts the smallest key first, and leaves equal ones in their order. Returns false
 * when out of memory, with the array untouched. */
bool try_sort_by_key(void *array, size_t count, size_t size,
                     uint64_t (*key_of)(const void *element));
