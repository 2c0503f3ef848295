/* Unaligned little-endian integers, and arrays that grow. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define RMT_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define RMT_INTEGER_ACCESS(bits)                                          \
    static inline uint##bits##_t rmt_load##bits(const uint8_t *from)      \
    {                                                                     \
        uint##bits##_t value;                                             \
        memcpy(&value, from, sizeof value);                               \
        return le##bits##toh(value);                                      \
    }                                                                     \
    static inline void rmt_store##bits(uint8_t *to, uint##bits##_t value) \
    {                                                                     \
        value = htole##bits(value);                                       \
        memcpy(to, &value, sizeof value);                                 \
    }
RMT_INTEGER_ACCESS(16)
RMT_INTEGER_ACCESS(32)
RMT_INTEGER_ACCESS(64)

static inline uint64_t rmt_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t rmt_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Makes room for one more element in an array that has only ever been grown by this function.
 * Returns the array, which may have moved, or NULL with the old one intact. */
static inline void *rmt_grow(void *array, size_t count, size_t element_size)
{
    if (count & (count - 1))
        return array; /* The capacity is the next power of two. */
    return reallocarray(array, count ? 2 * count : 1, element_size);
}
