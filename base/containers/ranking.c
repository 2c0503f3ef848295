#include "base/containers/ranking.h"

#include <stdlib.h>
#include <string.h>

size_t rank_first(void *array, size_t count, size_t size, size_t limit,
                  int (*compare)(const void *, const void *))
{
    if (!count || !limit)
        return 0;
    char *at = array;
    size_t held = count;
    if (limit < count / 2) {
        /* Gathers whatever beats the last of the best so far, and sorts when there is no room. */
        qsort(at, held = limit, size, compare);
        for (size_t i = limit; i < count; i++) {
            if (compare(at + i * size, at + (limit - 1) * size) >= 0)
                continue;
            memmove(at + held++ * size, at + i * size, size);
            if (held == 2 * limit) {
                qsort(at, held, size, compare);
                held = limit;
            }
        }
    }
    qsort(at, held, size, compare);
    return held < limit ? held : limit;
}
