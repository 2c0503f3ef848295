#include "base/containers/ranking.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/containers/arithmetic.h"

size_t rank_first(void *array, size_t count, size_t size, size_t limit,
                  int (*compare)(const void *, const void *))
{
    if (count && limit)
        qsort(array, count, size, compare);
    return smaller(count, limit);
}

int compare_uint64(const void *first, const void *second)
{
    return GREATER_FIRST(*(const uint64_t *)second, *(const uint64_t *)first);
}
