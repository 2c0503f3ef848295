/* As much of cmocka as test_walk.c uses, for processors whose libraries are not installed. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
};

static inline void require(int met, const char *text, int line)
{
    if (!met) {
        printf("line %d: %s\n", line, text);
        exit(1);
    }
}

static inline int run_tests(const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        puts(tests[i].name);
        fflush(stdout);
        tests[i].run(NULL);
    }
    return 0;
}

// clang-format off
#define cmocka_unit_test(test) {#test, test}
// clang-format on
#define cmocka_run_group_tests(tests, setup, teardown) \
    run_tests(tests, sizeof tests / sizeof *tests)
#define assert_true(condition) require(!!(condition), #condition, __LINE__)
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true(pointer)
#define assert_int_equal(a, b) assert_true((a) == (b))
#define assert_int_not_equal(a, b) assert_true((a) != (b))
#define print_message printf
#define skip() return
