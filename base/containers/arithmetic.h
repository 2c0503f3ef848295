/* Small sums on sizes and counts. */
#pragma once

#include <stdint.h>

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* How far `value` is above `base`, or 0 if it is not. */
static inline uint64_t excess_over(uint64_t value, uint64_t base)
{
    return value > base ? value - base : 0;
}
