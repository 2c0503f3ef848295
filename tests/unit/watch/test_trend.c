#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/system/clock.h"
#include "cli/watch/trend.h"

#define SECOND NS_PER_SECOND

static struct trace_totals totals_at(uint64_t time, uint64_t allocated)
{
    return (struct trace_totals){
        .now.time = time, .live[TRACE_KIND_ALLOCATION].bytes = allocated, .bound = allocated / 2};
}

static void start(struct trend *trend, uint64_t time, uint64_t allocated)
{
    const struct trace_totals totals = totals_at(time, allocated);
    trend_start(trend, &totals);
}

static void add(struct trend *trend, uint64_t time, uint64_t allocated)
{
    const struct trace_totals totals = totals_at(time, allocated);
    trend_add(trend, &totals);
}

static void a_spike_keeps_its_place_however_long_the_run(void **state)
{
    static struct trend trend;
    start(&trend, 100 * SECOND, 10);
    add(&trend, 135 * SECOND, 900);
    add(&trend, 135 * SECOND + 1, 20);
    trend_advance(&trend, 200 * SECOND);
    for (size_t i = 0; i < 10; i++)
        assert_int_equal(trend_highest(&trend.allocated, i, 10), i < 3 ? 10 : i == 3 ? 900 : 20);

    trend_advance(&trend, SECOND * 3600 * 24 * 365);
    assert_int_equal(trend_highest(&trend.bound, 0, 5000), 450);
    assert_int_equal(trend_highest(&trend.bound, 4999, 5000), 10);
}

static void the_recent_change_covers_whole_seconds(void **state)
{
    static struct trend trend;
    struct trend_level before, after;
    start(&trend, 0, 0);
    assert_int_equal(trend_recent(&trend, &before, &after), 0);
    for (uint64_t second = 0; second < 30; second++) {
        add(&trend, second * SECOND + SECOND / 2, 100 * (second + 1));
        const unsigned seconds = trend_recent(&trend, &before, &after);
        assert_int_equal(seconds, second < 10 ? second : 10);
        assert_int_equal(after.allocated - before.allocated, 100 * seconds);
    }
    trend_advance(&trend, 500 * SECOND);
    trend_recent(&trend, &before, &after);
    assert_int_equal(before.allocated, 3000);
    assert_int_equal(after.allocated, 3000);
}

/* The journal is some milliseconds behind the clock. */
static void a_late_event_counts_as_now(void **state)
{
    static struct trend trend;
    start(&trend, 0, 10);
    trend_advance(&trend, SECOND);
    add(&trend, SECOND / 2, 70);
    assert_int_equal(trend.time, SECOND);
    assert_int_equal(trend_highest(&trend.allocated, 9, 10), 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spike_keeps_its_place_however_long_the_run),
        cmocka_unit_test(the_recent_change_covers_whole_seconds),
        cmocka_unit_test(a_late_event_counts_as_now),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
