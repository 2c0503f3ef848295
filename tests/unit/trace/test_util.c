#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/hash.h"
#include "base/containers/intern.h"
#include "base/containers/ranking.h"
#include "base/containers/sort.h"
#include "base/containers/spans.h"
#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/text/utf8.h"
#include "tests/unit/trace/support.h"

static void a_map_agrees_with_an_array(void **state)
{
    static char values[2];
    void *expected[300] = {0};
    struct map map = {0};
    uint64_t seed = 0;
    for (int i = 0; i < 50000; i++) {
        const uint64_t key = draw(&seed, LENGTH(expected));
        assert_ptr_equal(map_get(&map, key << 40), expected[key]);
        if (draw(&seed, 2)) {
            assert_true(map_try_put(&map, key << 40, expected[key] = &values[i % 2]));
        } else {
            assert_ptr_equal(map_remove(&map, key << 40), expected[key]);
            expected[key] = NULL;
        }
    }
    map_clear(&map, NULL);
}

struct numbered {
    uint64_t key, number;
};

static uint64_t key_of_numbered(const void *element)
{
    return ((const struct numbered *)element)->key;
}

static int compare_numbered(const void *first, const void *second)
{
    const struct numbered *a = first, *b = second;
    return a->key != b->key ? GREATER_FIRST(b->key, a->key) : GREATER_FIRST(b->number, a->number);
}

static void sorting_by_key_agrees_with_qsort_and_keeps_equal_ones_in_order(void **state)
{
    static struct numbered sorted[5000], expected[LENGTH(sorted)];
    uint64_t seed = 0;
    for (unsigned round = 0; round < 130; round++) {
        const size_t count = draw(&seed, round % 3 ? 20 : LENGTH(sorted));
        const uint64_t least = hash_word(round), spread = UINT64_MAX >> round % 64;
        for (size_t i = 0; i < count; i++)
            sorted[i] = expected[i] = (struct numbered){least + (hash_word(++seed) & spread), i};
        qsort(expected, count, sizeof *expected, compare_numbered);
        assert_true(try_sort_by_key(sorted, count, sizeof *sorted, key_of_numbered));
        assert_memory_equal(sorted, expected, sizeof sorted);
    }
}

#define BAD "\xef\xbf\xbd"

static void spans_agree_with_an_array(void **state)
{
    uint64_t expected[300] = {0}, seed = 0;
    struct spans spans = {0};
    for (uint64_t i = 1; i < 20000; i++) {
        const uint64_t start = draw(&seed, 260), end = start + draw(&seed, 40);
        const uint64_t value = draw(&seed, 3) ? i : 0;
        uint64_t found[LENGTH(expected)] = {0};
        spans_foreach (span, &spans, start, end) {
            for (uint64_t at = span.start; at < span.end; at++)
                found[at] += span.value;
        }
        for (uint64_t at = 0; at < LENGTH(expected); at++) {
            const bool inside = at >= start && at < end;
            assert_int_equal(found[at], inside ? expected[at] : 0);
            expected[at] = inside ? value : expected[at];
        }
        assert_true(value ? spans_put(&spans, (struct span){start, end, .value = value})
                          : spans_erase(&spans, start, end));
    }
    assert_true(spans.count && spans_erase(&spans, 0, UINT64_MAX) && !spans.count);
}

static void text_becomes_valid_and_then_printable(void **state)
{
    static const char *const cases[][3] = {
        {"\xf0\x9f\x8e\xae ok", "\xf0\x9f\x8e\xae ok", "\xf0\x9f\x8e\xae ok"},
        {"\x1b[2J\n", "\x1b[2J\n", "\\x1b[2J\\x0a"},
        {"\xc2\x9b\xe2\x80\xae", "\xc2\x9b\xe2\x80\xae", "\\u009b\\u202e"},
        {"\xc0\xaf", BAD BAD, BAD BAD},                         /* Overlong. */
        {"\xed\xa0\x80", BAD BAD BAD, BAD BAD BAD},             /* A surrogate. */
        {"\xf4\x90\x80\x80", BAD BAD BAD BAD, BAD BAD BAD BAD}, /* Past U+10FFFF. */
    };
    char out[32];
    for (size_t i = 0; i < LENGTH(cases); i++) {
        text_clean(out, sizeof out, cases[i][0], SIZE_MAX);
        assert_string_equal(out, cases[i][1]);
        text_printable(out, sizeof out, cases[i][0], SIZE_MAX);
        assert_string_equal(out, cases[i][2]);
    }
    assert_int_equal(text_clean(out, 4, "a\xe2\x82\xac", 4), 1);
}

static off_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) ? -1 : status.st_size;
}

static void a_stolen_descriptor_is_neither_written_nor_closed(void **state)
{
    struct file *file;
    assert_int_equal(file_create(&file, "ours", 0600), 0);
    const int ours = file_descriptor(file), theirs = creat("theirs", 0600);
    assert_int_equal(dup2(theirs, ours), ours);

    assert_int_equal(file_write(file, "data", 4, 0), 0);
    file_close(&file);
    assert_int_equal(size_of("ours"), 4);
    assert_int_equal(size_of("theirs"), 0);
    assert_int_equal(close(ours), 0);
    close(theirs);
}

static void the_file_size_limit_is_an_error_and_not_a_signal(void **state)
{
    struct file *file;
    struct rlimit before;
    assert_int_equal(file_create(&file, "ours", 0600), 0);
    assert_false(getrlimit(RLIMIT_FSIZE, &before) ||
                 setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max}));
    const int written = file_write(file, "data", 4, 100);
    const int reserved = file_reserve(file, 4096);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(written, -EFBIG);
    assert_int_equal(reserved, -EFBIG);
    file_close(&file);
}

static void publishing_replaces_a_link_and_not_its_target(void **state)
{
    struct file *file;
    assert_false(close(creat("victim", 0600)) || symlink("victim", "out") || mkfifo("pipe", 0600));
    assert_int_equal(file_create(&file, "out", 0600), -EEXIST);
    assert_int_equal(file_create_temporary(&file, "out", 1), 0);
    assert_int_equal(file_write(file, "data", 4, 0), 0);
    assert_int_equal(file_publish(file, "pipe"), -EEXIST);
    assert_int_equal(file_publish(file, "out"), 0);
    file_close(&file);
    assert_int_equal(size_of("out"), 4);
    assert_int_equal(size_of("victim"), 0);
}

static void folders_are_made_up_to_the_file(void **state)
{
    assert_int_equal(file_make_folders("a//b/c.rmv"), 0);
    assert_int_equal(access("a/b/.", F_OK), 0);
    assert_int_equal(access("a/b/c.rmv", F_OK), -1);
    assert_int_equal(close(creat("file", 0600)), 0);
    assert_int_equal(file_make_folders("file/a/c.rmv"), -ENOTDIR);
}

/* The table must not grow with the texts that have been released. */
static void an_interner_agrees_with_an_array_and_forgets(void **state)
{
    struct {
        const char *copy;
        int key;
    } held[300] = {0};
    struct interner interner = {0};
    uint64_t seed = 0;
    for (int i = 0; i < 100000; i++) {
        const size_t slot = draw(&seed, LENGTH(held));
        const int key = i / 4 + (int)draw(&seed, 500);
        char text[16];
        const size_t size = (size_t)sprintf(text, "%d", key);
        if (held[slot].copy)
            assert_int_equal(*(int *)intern_value(held[slot].copy), held[slot].key);
        intern_release(&interner, held[slot].copy);
        held[slot].copy = NULL;

        const char *expected = NULL;
        for (size_t j = 0; j < LENGTH(held); j++)
            expected = held[j].copy && held[j].key == key ? held[j].copy : expected;
        assert_ptr_equal(intern_find(&interner, text, size), expected);
        const char *copy = held[slot].copy = intern_try(&interner, text, size, sizeof key);
        assert_string_equal(copy, text);
        assert_true(expected ? copy == expected : !*(int *)intern_value(copy));
        *(int *)intern_value(copy) = held[slot].key = key;
    }
    assert_in_range(interner.by_hash.capacity, LENGTH(held), 4096);
    intern_clear(&interner);
}

/* The hash reads a word at a time, and has another path for the last few bytes. */
static void every_byte_of_every_length_is_hashed(void **state)
{
    char text[] = "thirty-two plain ASCII letters..";
    for (size_t size = 0; size < sizeof text; size++) {
        const uint64_t hash = hash_bytes(0, text, size);
        for (size_t i = 0; i < sizeof text - 1; i++) {
            const char letter = text[i];
            text[i] = (char)(i % 2 * 0x80);
            assert_int_equal(hash_bytes(0, text, size) == hash, i >= size);
            text[i] = letter;
        }
    }
}

static void a_wild_counter_stays_between_the_readings(void **state)
{
    const struct tick_clock clock = {.ticks = 10000, .time = 5000, .ns_per_tick = 0.5};
    assert_int_equal(tick_clock_time(&clock, 9000, 4000, 5000), 4500 - 4500 % TRACE_TIME_STEP);
    assert_int_equal(tick_clock_time(&clock, 0, 4000, 5000), 4000);
    assert_int_equal(tick_clock_time(&clock, UINT64_C(1) << 50, 4000, 5000), 5000);
}

int main(void)
{
#define IN_SCRATCH(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(an_interner_agrees_with_an_array_and_forgets),
        cmocka_unit_test(every_byte_of_every_length_is_hashed),
        cmocka_unit_test(sorting_by_key_agrees_with_qsort_and_keeps_equal_ones_in_order),
        cmocka_unit_test(spans_agree_with_an_array),
        cmocka_unit_test(text_becomes_valid_and_then_printable),
        IN_SCRATCH(a_stolen_descriptor_is_neither_written_nor_closed),
        IN_SCRATCH(the_file_size_limit_is_an_error_and_not_a_signal),
        IN_SCRATCH(publishing_replaces_a_link_and_not_its_target),
        IN_SCRATCH(folders_are_made_up_to_the_file),
        cmocka_unit_test(a_wild_counter_stays_between_the_readings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
