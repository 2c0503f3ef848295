/* What the suites of settings/ share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A cmocka setup and teardown: an empty environment but for HOME, and an empty working folder,
 * which is also the home. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);
#define scratch_test(test) \
    cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)

/* The absolute path of `name` in that folder, valid until the next call. */
const char *scratch_path(const char *name);

void write_file(const char *path, const char *text);
void assert_contains(const char *text, const char *part);

/* A number below `limit` from a seeded sequence. */
uint64_t random_below(uint64_t limit);
