/* Series of one figure with seeded noise, with and without a step. */
#include "analysis/gate/rises.h"
#include "tests/unit/analysis/engine.h"

#define LONGEST 60
#define SEEDS 200

static size_t count_rises(const uint64_t *values, size_t count, size_t *last)
{
    struct reading readings[LONGEST];
    size_t rises = 0;
    for (size_t i = 0; i < count; i++)
        readings[i] = (struct reading){.is_known = values[i] != UINT64_MAX, .value = values[i]};
    rises_find(readings, count);
    for (size_t i = 0; i < count; i++) {
        if (readings[i].movement == MOVEMENT_RISE) {
            rises++;
            *last = i;
        }
    }
    return rises;
}

static void assert_one_rise(const uint64_t *values, size_t count, size_t index)
{
    size_t last = SIZE_MAX;
    assert_int_equal(count_rises(values, count, &last), 1);
    assert_int_equal(last, index);
}

/* The used bytes of a real game, in KiB: three like runs, and one with multisampling. */
static void a_few_noisy_runs_hide_no_rise_and_make_none(void **state)
{
    const uint64_t values[] = {533358, 542398, 528482, 569186};
    assert_one_rise(values, LENGTH(values), 3);
}

static void any_step_of_a_constant_figure_is_a_rise(void **state)
{
    const uint64_t values[] = {1000000, 1000000, UINT64_MAX, 1000000, 1000001, 1000001};
    assert_one_rise(values, LENGTH(values), 4);
}

static void a_fix_is_not_taken_for_noise(void **state)
{
    const uint64_t values[] = {1000, 1002, 1500, 1503, 1001};
    assert_one_rise(values, LENGTH(values), 2);
}

static void a_slow_creep_is_named_in_the_end(void **state)
{
    uint64_t values[LONGEST];
    size_t last;
    for (size_t i = 0; i < LONGEST; i++)
        values[i] = 100000 + 100 * i;
    assert_true(count_rises(values, LONGEST, &last) > 0);
}

/* The noise is up to 3% either way, and the step is 15%. */
static void steps_are_found_in_noise(void **state)
{
    size_t right = 0;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        uint64_t values[LONGEST];
        unsigned chance = seed;
        const size_t count = 10 + rand_r(&chance) % (LONGEST - 10);
        const size_t step = 1 + rand_r(&chance) % (count - 1);
        for (size_t i = 0; i < count; i++)
            values[i] =
                97000 + rand_r(&chance) % 3000 + rand_r(&chance) % 3000 + 15000 * (i >= step);
        size_t last = 0;
        right += count_rises(values, count, &last) == 1 && last == step;
    }
    assert_in_range(right, SEEDS * 95 / 100, SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_noisy_runs_hide_no_rise_and_make_none),
        cmocka_unit_test(any_step_of_a_constant_figure_is_a_rise),
        cmocka_unit_test(a_fix_is_not_taken_for_noise),
        cmocka_unit_test(a_slow_creep_is_named_in_the_end),
        cmocka_unit_test(steps_are_found_in_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
