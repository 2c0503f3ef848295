#include "base/system/huge_pages.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LEAST_BYTES (4 << 20)
#define HEAP_BYTES (64 << 20)

static bool allowed;

/* Makes the heap large at once, so that one hint covers it. Only what is touched takes memory. */
static void prepare_heap(void)
{
    char *const start = sbrk(0);
    mallopt(M_MMAP_THRESHOLD, LEAST_BYTES);
    mallopt(M_TOP_PAD, HEAP_BYTES);
    void *volatile block = malloc(256 << 10); /* More than it starts with. */
    free(block);
    prefer_huge_pages(start, (char *)sbrk(0) - start);
}

void huge_pages_allow(void)
{
    allowed = true;
    prepare_heap();
}

void prefer_huge_pages(void *array, size_t bytes)
{
    if (!allowed || bytes < LEAST_BYTES)
        return;
    const uintptr_t skipped = (uintptr_t)array % (uintptr_t)getpagesize();
    madvise((char *)array - skipped, bytes + skipped, MADV_HUGEPAGE);
}
