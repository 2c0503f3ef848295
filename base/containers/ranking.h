/* The first few of many. */
#pragma once

#include <stddef.h>

/* Leaves at the front of the array what qsort() would put in its first `limit` places, and returns
 * how many those are. The other elements may be overwritten. */
size_t rank_first(void *array, size_t count, size_t size, size_t limit,
                  int (*compare)(const void *, const void *));

/* For comparison functions: negative if `a` is the greater. */
#define GREATER_FIRST(a, b) (((a) < (b)) - ((a) > (b)))

/* For sorting an array of uint64_t, the smallest first. */
int compare_uint64(const void *first, const void *second);
