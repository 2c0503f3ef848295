/* A radix sort of keys and indices, after which each element moves once. */
#include "base/containers/sort.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"

#define MOST_DIGIT_BITS 11

struct keyed {
    uint64_t key;
    size_t index;
};

/* One digit of each key's distance from the least key. */
struct digit {
    uint64_t least;
    unsigned shift, bits;
    size_t *starts; /* Room for one more than it has values. */
};

static size_t digit_of(struct digit digit, uint64_t key)
{
    return (key - digit.least) >> digit.shift & ((1u << digit.bits) - 1);
}

static void sort_by_digit(struct keyed *to, const struct keyed *from, size_t count,
                          struct digit digit)
{
    size_t *starts = digit.starts;
    const size_t values = (size_t)1 << digit.bits;
    memset(starts, 0, (values + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[digit_of(digit, from[i].key) + 1]++;
    for (size_t value = 0; value < values; value++)
        starts[value + 1] += starts[value];
    for (size_t i = 0; i < count; i++)
        to[starts[digit_of(digit, from[i].key)]++] = from[i];
}

/* Returns the one of the two arrays that is then in order. */
static const struct keyed *sort_keys(struct keyed *keys, struct keyed *spare, size_t count,
                                     size_t *starts)
{
    struct digit digit = {.least = UINT64_MAX, .bits = 4, .starts = starts};
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        digit.least = smaller(keys[i].key, digit.least);
        most = larger(keys[i].key, most);
    }
    while (digit.bits < MOST_DIGIT_BITS && count >> digit.bits)
        digit.bits++;

    for (; digit.shift < 64 && (most - digit.least) >> digit.shift; digit.shift += digit.bits) {
        struct keyed *sorted = spare;
        sort_by_digit(sorted, keys, count, digit);
        spare = keys;
        keys = sorted;
    }
    return keys;
}

bool try_sort_by_key(void *array, size_t count, size_t size,
                     uint64_t (*key_of)(const void *element))
{
    if (count < 2)
        return true;
    struct keyed *keys = reallocarray(NULL, count, 2 * sizeof *keys + size);
    /* Not on the stack, as the layer may sort on one of the program's threads. */
    size_t *starts = malloc(((1 << MOST_DIGIT_BITS) + 1) * sizeof *starts);
    if (!keys || !starts) {
        free(keys);
        free(starts);
        return false;
    }
    char *elements = memcpy(keys + 2 * count, array, count * size);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct keyed){key_of(elements + i * size), i};

    const struct keyed *sorted = sort_keys(keys, keys + count, count, starts);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)array + i * size, elements + sorted[i].index * size, size);
    free(keys);
    free(starts);
    return true;
}
