#include <inttypes.h>
#include <stdlib.h>

#include "analysis/model/trends.h"
#include "tests/unit/analysis/support.h"

#define LEAK 256 /* Bytes a frame. */

typedef uint64_t shape(uint64_t frame, uint64_t frames);

static uint64_t seed;

static uint64_t flat(uint64_t frame, uint64_t frames)
{
    return 64 * MIB;
}

static uint64_t ramp_until(uint64_t frame, uint64_t end)
{
    return MIB * (frame < end ? frame : end);
}

static uint64_t short_warm_up(uint64_t frame, uint64_t frames)
{
    return ramp_until(frame, frames / 10);
}

static uint64_t long_warm_up(uint64_t frame, uint64_t frames)
{
    return ramp_until(frame, frames * 8 / 10);
}

static uint64_t one_late_step(uint64_t frame, uint64_t frames)
{
    return frame > frames * 7 / 10 ? 512 * MIB : MIB;
}

static uint64_t fine_saw(uint64_t frame, uint64_t frames)
{
    return MIB * (frame % 3);
}

static uint64_t coarse_saw(uint64_t frame, uint64_t frames)
{
    return MIB * (frame % (frames / 12));
}

static uint64_t spikes(uint64_t frame, uint64_t frames)
{
    return frame % 17 == 16 || frame == frames - 1 ? 900 * MIB : MIB;
}

static uint64_t shrinking(uint64_t frame, uint64_t frames)
{
    return MIB * (frames - frame);
}

static uint64_t noise(uint64_t frame, uint64_t frames)
{
    return random_below(&seed, MIB);
}

static uint64_t leak(uint64_t frame, uint64_t frames)
{
    return LEAK * frame;
}

static uint64_t late_leak(uint64_t frame, uint64_t frames)
{
    return frame > frames * 6 / 10 ? LEAK * frame : 0;
}

static uint64_t leak_in_steps(uint64_t frame, uint64_t frames)
{
    return LEAK * (frame - frame % (frames / 10));
}

static uint64_t leak_cleaned_up_at_exit(uint64_t frame, uint64_t frames)
{
    return frame < frames - 2 ? LEAK * frame : 0;
}

static struct trace_ledger ledger;

static struct trends *open_trends(void)
{
    struct trends *trends = new_array(1, sizeof *trends);
    trends_open(trends);
    trends->coverage.consumer.ledger = &ledger;
    return trends;
}

static void close_trends(struct trends *trends)
{
    trends_close(trends);
    free(trends);
}

static void add_step(struct trends *trends, enum trace_event_type type, uint64_t allocated,
                     uint64_t used)
{
    ledger.totals.live[TRACE_KIND_ALLOCATION].bytes = allocated;
    ledger.totals.now.position++;
    trends->coverage.used = used;
    trends->coverage.consumer.after(trends, &(struct trace_event){type});
}

/* Of the sum of two shapes. */
static uint64_t rate_of(shape *first, shape *second, uint64_t frames)
{
    struct trends *trends = open_trends();
    for (uint64_t frame = 0; frame < frames; frame++)
        add_step(trends, TRACE_EVENT_FRAME, first(frame, frames) + second(frame, frames), 0);
    struct growth growth = trends_growth(trends);
    close_trends(trends);
    assert_true(growth.known);
    return growth.rate;
}

static const uint64_t lengths[] = {60, 100, 333, 1024, 1025, 5000, 100001};

static void what_levels_off_or_comes_back_is_no_growth(void **state)
{
    static shape *const shapes[] = {flat,     short_warm_up, long_warm_up, one_late_step,
                                    fine_saw, coarse_saw,    spikes,       shrinking};
    for (size_t i = 0; i < LENGTH(shapes) * LENGTH(lengths); i++) {
        uint64_t frames = lengths[i % LENGTH(lengths)];
        uint64_t rate = rate_of(shapes[i / LENGTH(lengths)], flat, frames);
        if (rate)
            fail_msg("shape %zu grows by %" PRIu64 " in %" PRIu64, i / LENGTH(lengths), rate,
                     frames);
    }
}

static void a_leak_has_its_exact_rate_whatever_lies_on_top(void **state)
{
    static shape *const sums[][2] = {
        {leak, flat},      {leak, short_warm_up}, {leak, one_late_step},
        {leak, fine_saw},  {leak, coarse_saw},    {leak, spikes},
        {late_leak, flat}, {leak_in_steps, flat}, {leak_cleaned_up_at_exit, flat}};
    for (size_t i = 0; i < LENGTH(sums) * LENGTH(lengths); i++) {
        shape *const *sum = sums[i / LENGTH(lengths)];
        uint64_t frames = lengths[i % LENGTH(lengths)], rate = rate_of(sum[0], sum[1], frames);
        if (rate != LEAK)
            fail_msg("sum %zu grows by %" PRIu64 " in %" PRIu64, i / LENGTH(lengths), rate, frames);
    }
}

static void no_saw_that_has_fallen_is_growth_at_any_phase(void **state)
{
    struct trends *trends = open_trends();
    for (uint64_t period = 2; period < 150; period++) {
        trends->coverage.consumer.start(trends);
        for (uint64_t frame = 0; frame < 4 * period + 40; frame++) {
            add_step(trends, TRACE_EVENT_FRAME, KIB * (frame % period), 0);
            /* A first fall in the last tenth looks like a leak that is cleaned up at exit. */
            if (frame * 8 / 9 > period && frame >= 20 && trends_growth(trends).rate)
                fail_msg("a saw of period %" PRIu64 " grows at frame %" PRIu64, period, frame);
        }
    }
    close_trends(trends);
}

static void noise_is_no_growth_and_hides_no_leak(void **state)
{
    for (int round = 0; round < 500; round++)
        assert_int_equal(rate_of(noise, flat, 100 + round), 0);
    for (int round = 0; round < 20; round++)
        assert_in_range(rate_of(noise, leak, 20000 + round), LEAK * 9 / 10, LEAK * 11 / 10);
}

static void submits_count_until_something_presents(void **state)
{
    struct trends *trends = open_trends();
    for (uint64_t step = 0; step < RISE_MIN_STEPS; step++) {
        assert_false(trends_growth(trends).known);
        add_step(trends, TRACE_EVENT_SUBMIT, 7 * step, 9 * step);
    }
    struct growth growth = trends_growth(trends);
    assert_string_equal(growth.clock->unit, "submit");
    assert_int_equal(growth.rises[QUANTITY_ALLOCATED].rate, 7);
    assert_int_equal(growth.rate, 9);

    add_step(trends, TRACE_EVENT_FRAME, 0, 0);
    growth = trends_growth(trends);
    assert_string_equal(growth.clock->unit, "frame");
    assert_false(growth.known);
    close_trends(trends);
}

static void swapchains_that_are_presented_in_turn_are_counted(void **state)
{
    for (unsigned count = 1; count <= 3; count++) {
        struct trends *trends = open_trends();
        assert_int_equal(trends_swapchains(trends), 0);
        for (uint64_t frame = 0; frame < 100; frame++) {
            const uint64_t swapchain = frame / 30 * 10 + frame % count + 1; /* Each is remade. */
            trends->coverage.consumer.after(
                trends, &(struct trace_event){TRACE_EVENT_FRAME, .as.frame.swapchain = swapchain});
        }
        assert_int_equal(trends_swapchains(trends), count);
        close_trends(trends);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_levels_off_or_comes_back_is_no_growth),
        cmocka_unit_test(a_leak_has_its_exact_rate_whatever_lies_on_top),
        cmocka_unit_test(no_saw_that_has_fallen_is_growth_at_any_phase),
        cmocka_unit_test(noise_is_no_growth_and_hides_no_leak),
        cmocka_unit_test(submits_count_until_something_presents),
        cmocka_unit_test(swapchains_that_are_presented_in_turn_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
