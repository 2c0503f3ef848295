/* Makes one allocation fail. For a test that is linked with --wrap for each of these functions. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The allocation after this many fails, and the count then wraps round. */
static _Atomic size_t allocations_left = SIZE_MAX;

#define FAILING(name, parameters, arguments)                        \
    void *__real_##name parameters;                                 \
    void *__wrap_##name parameters;                                 \
    void *__wrap_##name parameters                                  \
    {                                                               \
        return allocations_left-- ? __real_##name arguments : NULL; \
    }
FAILING(malloc, (size_t size), (size))
FAILING(calloc, (size_t count, size_t size), (count, size))
FAILING(realloc, (void *old, size_t size), (old, size))
FAILING(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
