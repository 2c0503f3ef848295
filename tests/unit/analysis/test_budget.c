#include <stdlib.h>
#include <string.h>

#include "analysis/gate/budget.h"
#include "tests/unit/analysis/support.h"

static struct budget parse_bytes(const char *content, size_t size)
{
    struct budget budget = {0};
    struct error error;
    if (budget_parse(&budget, "b.ini", content, size, &error))
        fail_msg("%s: %s", content, error.message);
    return budget;
}

static struct budget parse(const char *text)
{
    return parse_bytes(text, strlen(text));
}

static void every_spelling_gives_the_same_limits(void **state)
{
    static const char *const texts[] = {
        "peak=1610612736\npeak-local=1024",
        "[limits]\npeak = 1.5GiB\npeak_local = 1k\n",
        "\xef\xbb\xbf[Limits]\r\nPEAK = 1.5 GIB\r\nPeak Local = 1 KiB\r\n",
        "[limits]\rpeak = 1,5 GiB\rpeak.local = 1kib\r",
        "  [ limits ]  ; all of them\n\tmax-peak\t=\t1536 MiB\n    max_peak_local: 1,024\n",
        "# caf\xe9\npeak = \"1.5 GiB\" # quoted\nmaxPeakLocal = 1K;no space\n\n\n",
        "peak\u00a0=\u00a01.5\u00a0GiB\npeak-local = \u201c1 KiB\u201d",
    };
    for (size_t i = 0; i < LENGTH(texts); i++) {
        struct budget budget = parse(texts[i]);
        assert_int_equal(budget.limits[figure_index("peak")].amount.value, 1536 * MIB);
        assert_int_equal(budget.limits[figure_index("peak-local")].amount.value, KIB);
        assert_false(budget.limits[figure_index("leaked")].given);
        budget_free(&budget);
    }
    static const char wide[] = "\xff\xfep\0e\0a\0k\0=\0"
                               "7\0\r\0\n";
    struct budget budget = parse_bytes(wide, sizeof wide);
    assert_int_equal(budget.limits[figure_index("peak")].amount.value, 7);
    budget_free(&budget);
}

static void rates_counts_and_shares_are_read(void **state)
{
    struct budget budget =
        parse("growth = 1 KiB/frame\nallocations = 4,096\nslack = 12,5 %\ntolerance = 1MiB");
    assert_int_equal(budget.limits[figure_index("growth")].amount.value, KIB);
    assert_int_equal(budget.limits[figure_index("allocations")].amount.value, 4096);
    assert_int_equal(amount_of(&budget.limits[figure_index("slack")].amount, 8 * MIB * MIB),
                     MIB * MIB);
    assert_int_equal(amount_of(&budget.tolerance.amount, 5), MIB);
    assert_int_equal(amount_of(&(struct amount){3000000, true}, UINT64_MAX / 2), UINT64_MAX);
    budget_free(&budget);
}

static void patterns_come_through_whole(void **state)
{
    static const char *const cases[][2] = {
        {"Buffer #3", "Buffer #3"},       {"atlas # known", "atlas"},
        {"atlas ; known", "atlas"},       {"\"a ; b \" # known", "a ; b "},
        {"ns::f < main", "ns::f < main"}, {"x[0]=y", "x[0]=y"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *text = new_text("[suppress]\nsite = %s\n", cases[i][0]);
        struct budget budget = parse(text);
        assert_string_equal(budget.suppressions.at[0].pattern, cases[i][1]);
        budget_free(&budget);
        free(text);
    }
    struct budget budget =
        parse("[name tex[0]] # [a]\npeak=1\n[Site: \"a b\"]\nlive=2\n[name \u00e9*]\npeak=3");
    assert_string_equal(budget.groups[0].selector.pattern, "tex[0]");
    assert_string_equal(budget.groups[1].selector.pattern, "a b");
    assert_string_equal(budget.groups[2].selector.pattern, "\u00e9*");
    assert_true(budget.groups[1].selector.by_site);
    budget_free(&budget);
}

static void no_length_of_line_is_cut(void **state)
{
    for (int length = 40; length < 2000; length += length < 260 ? 1 : 199) {
        char *word = memset(new_array(length + 1, 1), 'x', length);
        char *text = new_text("# %s peak = 9\n[name %s]\npeak = 1 # %s\n[suppress]\nname = %s",
                              word, word, word, word);
        struct budget budget = parse(text);
        assert_false(budget.limits[figure_index("peak")].given);
        assert_string_equal(budget.groups[0].selector.pattern, word);
        assert_string_equal(budget.suppressions.at[0].pattern, word);
        budget_free(&budget);
        free(text);
        free(word);
    }
}

static void each_mistake_is_refused_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"\r\npeek = 1", "b.ini:2: unknown key \"peek\""},
        {"peak = 1,500 MB", "b.ini:1: peak = \"1,500 MB\": ambiguous"},
        {"peak = 1\npeak = 2", ":2: peak is given twice"},
        {"peak =  # later", ":1: peak has no value"},
        {"peak = 10%", ":1: peak = \"10%\": a percentage"},
        {"peak = \"1\" GiB", ":1: the quotes"},
        {"allocations = 4k", "not a count"},
        {"tolerance = -5%", "not a percentage"},
        {"live = 0\npeak 1GiB\nnonsense = 1", ":2: expected KEY = VALUE"},
        {"[limit]\n", ":1: unknown section [limit]"},
        {"[limits] peak = 1", ":1: a section's header"},
        {"[name]\npeak = 1", ":1: this section needs one pattern"},
        {"peak = 1\n[name a]\n[name b]\npeak = 1", ":2: this section has no limit"},
        {"peak = 1\n[site a]\n", ":2: this section has no limit"},
        {"[site a]\ngrowth = 0", ":2: unknown key \"growth\""},
        {"[suppress]\npeak = 1", ":2: unknown key \"peak\""},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct budget budget = {0};
        struct error error = {0};
        assert_int_equal(budget_parse(&budget, "b.ini", cases[i][0], strlen(cases[i][0]), &error),
                         -1);
        if (!strstr(error.message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], error.message);
        budget_free(&budget);
    }
}

static void any_jumble_is_read_or_refused(void **state)
{
    static const char *const pieces[] = {"[",
                                         "]",
                                         "name",
                                         "site ",
                                         "[suppress]\n",
                                         "[name a]\n",
                                         "peak",
                                         "=",
                                         ":",
                                         "\n",
                                         "\r",
                                         " ",
                                         "\"",
                                         "#",
                                         ";",
                                         "1",
                                         "%",
                                         "\xef\xbb\xbf",
                                         "\xff\xfe",
                                         "\xc2",
                                         "\u201c"};
    size_t refused = 0;
    for (uint64_t round = 0, seed = 4; round < 20000; round++) {
        char text[256] = "", *end = text;
        for (uint64_t count = random_below(&seed, 16); count; count--)
            end = stpcpy(end, pieces[random_below(&seed, LENGTH(pieces))]);
        struct budget budget = {0};
        struct error error = {0};
        if (budget_parse(&budget, "b.ini", text, end - text, &error)) {
            assert_memory_equal(error.message, "b.ini:", 6);
            refused++;
        }
        budget_free(&budget);
    }
    assert_in_range(refused, 1000, 19000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_limits),
        cmocka_unit_test(rates_counts_and_shares_are_read),
        cmocka_unit_test(patterns_come_through_whole),
        cmocka_unit_test(no_length_of_line_is_cut),
        cmocka_unit_test(each_mistake_is_refused_with_its_line),
        cmocka_unit_test(any_jumble_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
