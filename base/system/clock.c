#include "base/system/clock.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

bool tick_clock_has_counter(void)
{
#if defined(__x86_64__) || defined(__i386__)
    int allowed = 0;
    if (prctl(PR_GET_TSC, &allowed) || allowed != PR_TSC_ENABLE)
        return false;

    /* The kernel withdraws the counter from this list when it finds it unstable. */
    char sources[256] = "";
    const int file = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                          O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, sources, sizeof sources - 1);
    close(file);
    return length > 0 && (!strncmp(sources, "tsc ", 4) || strstr(sources, " tsc "));
#else
    return false;
#endif
}

void tick_clock_advance(struct tick_clock *clock, bool counter, uint64_t start_monotonic)
{
    /* The tightest of a few readings: the thread may be preempted inside any one. */
    uint64_t ticks = 0, time = 0, width = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        const uint64_t before = clock_ticks(counter), now = clock_ns(CLOCK_MONOTONIC);
        const uint64_t taken = clock_ticks(counter) - before;
        if (taken <= width) {
            width = taken;
            ticks = counter ? before + taken / 2 : now;
            time = now - start_monotonic;
        }
    }

    if (!counter)
        clock->ns_per_tick = 1;
    else if (clock->ticks && time < clock->time + 20000)
        return; /* Too short an interval to give a rate. */
    else if (clock->ticks && ticks > clock->ticks)
        clock->ns_per_tick = (double)(time - clock->time) / (double)(ticks - clock->ticks);
    clock->ticks = ticks;
    clock->time = time;
}

void tick_clock_start(uint64_t *monotonic, uint64_t *realtime)
{
    uint64_t width = UINT64_MAX;
    for (int i = 0; i < 50; i++) {
        const uint64_t before = clock_ns(CLOCK_MONOTONIC);
        const uint64_t real = clock_ns(CLOCK_REALTIME);
        const uint64_t taken = clock_ns(CLOCK_MONOTONIC) - before;
        if (taken <= width) {
            width = taken;
            *monotonic = before + taken / 2;
            *realtime = real;
        }
    }
}
