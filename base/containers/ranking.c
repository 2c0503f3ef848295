#include "base/containers/ranking.h"

#include <stdlib.h>

size_t rank_first(void *array, size_t count, size_t size, size_t limit,
                  int (*compare)(const void *, const void *))
{
    if (count && limit)
        qsort(array, count, size, compare);
    return count < limit ? count : limit;
}
