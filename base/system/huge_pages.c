#include "base/system/huge_pages.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define LEAST_BYTES (4 << 20)

static bool allowed;

void huge_pages_allow(void)
{
    allowed = true;
}

void prefer_huge_pages(void *array, size_t bytes)
{
    if (!allowed || bytes < LEAST_BYTES)
        return;
    const uintptr_t skipped = (uintptr_t)array % (uintptr_t)getpagesize();
    madvise((char *)array - skipped, bytes + skipped, MADV_HUGEPAGE);
}
