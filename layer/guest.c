#include "layer/guest.h"

#include "trace/clock.h"

/* The wait is counted in steps, so that time spent stopped in a debugger counts as one. */
#define STEP_MS 100

bool guest_lock(pthread_mutex_t *mutex, unsigned limit_ms)
{
    for (unsigned waited_ms = 0; waited_ms < limit_ms; waited_ms += STEP_MS) {
        const uint64_t end = trace_clock_ns(CLOCK_REALTIME) + STEP_MS * TRACE_NS_PER_MS;
        const struct timespec deadline = {(time_t)(end / TRACE_NS_PER_SECOND),
                                          (long)(end % TRACE_NS_PER_SECOND)};
        if (!pthread_mutex_timedlock(mutex, &deadline))
            return true;
    }
    return false;
}
