/* Allocation for the command, which unlike the layer may give up: each of these says so and exits
 * with STATUS_NO_VERDICT when memory runs out. */
#pragma once

#include "base/containers/array.h"

#include <stdarg.h>

/* Returns `pointer`, the result of some allocation, unless it is NULL. */
void *must(void *pointer) __attribute__((returns_nonnull));

/* Zeroed. */
void *new_array(size_t count, size_t size) __attribute__((returns_nonnull));
char *new_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *new_text_from(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* Makes room for element `count` of an array that has only ever grown this way, and zeroes it. */
void *grow_array(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* As try_sort_by_key(). */
void sort_by_key(void *array, size_t count, size_t size, uint64_t (*key_of)(const void *element));

/* Adds a zeroed element to such an array and gives its address. */
#define APPEND(array, count) \
    ((array) = grow_array(array, count, sizeof *(array)), &(array)[(count)++])
