/* Allocates through three wrappers, so that its sites are all alike.
 *
 *     wrapped WEIGHTS CACHE [SCRATCH]    how many allocations of 1 MiB each caller makes */
#include <stdlib.h>

#include "tests/programs/support/gpu.h"

#define IN_STACKS static __attribute__((noinline))

static struct gpu gpu;
static volatile int calls[3];

IN_STACKS void backend_allocate(void)
{
    CHECK(gpu_allocate(&gpu, MIB, 0));
}

IN_STACKS bool context_allocate(const char *count)
{
    for (long i = count ? strtol(count, NULL, 10) : 0; i > 0; i--)
        backend_allocate();
    return count != NULL;
}

/* They differ, or the compiler would merge them. */
IN_STACKS void load_weights(const char *count)
{
    calls[0] += context_allocate(count);
}

IN_STACKS void make_cache(const char *count)
{
    calls[1] += context_allocate(count);
}

IN_STACKS void make_scratch(const char *count)
{
    calls[2] += context_allocate(count);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3);
    gpu_open(&gpu, NULL);
    load_weights(argv[1]);
    make_cache(argv[2]);
    make_scratch(argv[3]);
    return calls[0] != 1;
}
