/* The first few of many. */
#pragma once

#include <stddef.h>

/* Sorts the array, unless `limit` is 0. Returns the smaller of `count` and `limit`. */
size_t rank_first(void *array, size_t count, size_t size, size_t limit,
                  int (*compare)(const void *, const void *));

/* For comparison functions: negative if `a` is the greater. */
#define GREATER_FIRST(a, b) (((a) < (b)) - ((a) > (b)))

/* For sorting an array of uint64_t, the smallest first. */
int compare_uint64(const void *first, const void *second);
