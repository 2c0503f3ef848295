#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/system/clock.h"
#include "cli/watch/chart.h"

#define SECOND NS_PER_SECOND

static struct trace_totals totals_at(uint64_t time, uint64_t allocated)
{
    return (struct trace_totals){
        .now.time = time, .live[TRACE_KIND_ALLOCATION].bytes = allocated, .bound = allocated / 2};
}

static void start(struct chart *chart, uint64_t time, uint64_t allocated)
{
    const struct trace_totals totals = totals_at(time, allocated);
    chart_free(chart);
    chart_start(chart, &totals);
}

static void add(struct chart *chart, uint64_t time, uint64_t allocated)
{
    const struct trace_totals totals = totals_at(time, allocated);
    chart_add(chart, &totals);
}

static void a_spike_keeps_its_place_however_long_the_run(void **state)
{
    static struct chart chart;
    start(&chart, 100 * SECOND, 10);
    add(&chart, 135 * SECOND, 900);
    add(&chart, 135 * SECOND + 1, 20);
    chart_advance(&chart, 200 * SECOND);
    for (size_t i = 0; i < 10; i++)
        assert_int_equal(chart_highest(&chart.allocated, i, 10), i < 3 ? 10 : i == 3 ? 900 : 20);

    chart_advance(&chart, SECOND * 3600 * 24 * 365);
    assert_int_equal(chart_highest(&chart.bound, 0, 5000), 450);
    assert_int_equal(chart_highest(&chart.bound, 4999, 5000), 10);
}

static void the_recent_change_covers_whole_seconds(void **state)
{
    static struct chart chart;
    struct chart_level before, after;
    start(&chart, 0, 0);
    assert_int_equal(chart_recent(&chart, &before, &after), 0);
    for (uint64_t second = 0; second < 30; second++) {
        add(&chart, second * SECOND + SECOND / 2, 100 * (second + 1));
        const unsigned seconds = chart_recent(&chart, &before, &after);
        assert_int_equal(seconds, second < 10 ? second : 10);
        assert_int_equal(after.allocated - before.allocated, 100 * seconds);
    }
    chart_advance(&chart, 500 * SECOND);
    chart_recent(&chart, &before, &after);
    assert_int_equal(before.allocated, 3000);
    assert_int_equal(after.allocated, 3000);
}

/* The journal is some milliseconds behind the clock. */
static void a_late_event_counts_as_now(void **state)
{
    static struct chart chart;
    start(&chart, 0, 10);
    chart_advance(&chart, SECOND);
    add(&chart, SECOND / 2, 70);
    assert_int_equal(chart.time, SECOND);
    assert_int_equal(chart_highest(&chart.allocated, 9, 10), 70);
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
