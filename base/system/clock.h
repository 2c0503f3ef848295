/* The clock that hooks read. Where it can be trusted it is the CPU's cycle counter, at half the
 * cost of CLOCK_MONOTONIC; the worker converts its ticks between readings of both clocks, so a
 * counter that drifts or jumps can move an event only within the interval between two drains. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

/* Events are timed in steps of this many nanoseconds. Anything finer is the jitter of reading the
 * clock, which does not compress. */
#define TRACE_TIME_STEP 32

/* Stored on disk. */
struct tick_clock {
    uint64_t ticks, time; /* One instant on both clocks; `time` counts from the capture's start. */
    double ns_per_tick;
};

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_ticks(bool counter)
{
#if defined(__x86_64__) || defined(__i386__)
    if (counter)
        return __builtin_ia32_rdtsc();
#endif
    return clock_ns(CLOCK_MONOTONIC);
}

/* The time of `ticks`, held between `least` and `most`. */
static inline uint64_t tick_clock_time(const struct tick_clock *clock, uint64_t ticks,
                                       uint64_t least, uint64_t most)
{
    const double since = (double)(int64_t)(ticks - clock->ticks) * clock->ns_per_tick;
    int64_t time = since > -1e18 && since < 1e18 ? (int64_t)(clock->time + (int64_t)since) : 0;
    time &= -TRACE_TIME_STEP;
    return time < (int64_t)least ? least : (uint64_t)time > most ? most : (uint64_t)time;
}

/* Whether the cycle counter runs steadily and alike on all CPUs. */
bool tick_clock_has_counter(void);

/* Moves the clock's instant to now, and takes its rate from the interval since the last one. */
void tick_clock_advance(struct tick_clock *clock, bool counter, uint64_t start_monotonic);

/* Reads CLOCK_MONOTONIC and CLOCK_REALTIME at one instant, to within some tens of nanoseconds. */
void tick_clock_start(uint64_t *monotonic, uint64_t *realtime);
