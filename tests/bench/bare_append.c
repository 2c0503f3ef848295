/* The floor for any recorder: a clock read, an atomic addition and 48 bytes into a ring that nobody
 * reads. Prints nanoseconds for each append. */
#include <stdatomic.h>
#include <stdio.h>

#include "base/system/clock.h"

#define APPENDS 20000000
#define WORDS 6
#define RING_WORDS (1 << 20)

static volatile uint64_t ring[RING_WORDS + WORDS];
static _Atomic uint64_t head;

int main(void)
{
    const uint64_t start = clock_ns(CLOCK_MONOTONIC);
    for (uint64_t i = 0; i < APPENDS; i++) {
        const uint64_t ticks = clock_ticks(true);
        volatile uint64_t *record = ring + atomic_fetch_add(&head, WORDS) % RING_WORDS;
        record[0] = ticks;
        record[1] = record[2] = record[3] = record[4] = record[5] = i;
    }
    printf("%.2f\n", (double)(clock_ns(CLOCK_MONOTONIC) - start) / APPENDS);
    return 0;
}
