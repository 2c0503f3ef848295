#include "settings/settings.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "settings/sources.h"
#include "tests/unit/settings/support.h"

static struct settings settings;

static void every_row_is_consistent(void **state)
{
    for (const struct setting *row = settings_table; row < settings_table + SETTING_COUNT; row++) {
        char text[SETTINGS_TEXT_MAX];

        assert_ptr_equal(setting_find(row->key), row);
        assert_ptr_equal(setting_find(row->flag), row);
        assert_ptr_equal(setting_find(row->variable + strlen("VKRMV_")), row);
        assert_null(strchr(row->flag, '_'));
        assert_null(setting_store(row, row->default_text, &settings));
        setting_format(row, &settings, text, sizeof(text));
        assert_string_equal(text, row->default_text);
    }
    assert_null(setting_find("outputs"));
}

static void values_are_read_in_any_spelling(void **state)
{
    static const char *const cases[][3] = {
        {"stacks", "TRUE", "true"},
        {"stacks", " Off ", "false"},
        {"stacks", "yes", "true"},
        {"stacks", "2", "true"},
        {"stacks", "-1", "true"},
        {"stacks", "0", "false"},
        {"log_level", "Debug", "debug"},
        {"log_level", "WARN", "warning"},
        {"max_history", "1.5 GiB", "1536MiB"},
        {"max_history", "1MB", "1MiB"},
        {"max_history", "2g", "2GiB"},
        {"max_history", "512MB", "500000KiB"},
        {"trigger_signal", "sigusr2", "USR2"},
        {"trigger_signal", "1", "HUP"},
        {"trigger_signal", "SIGRTMIN", "RTMIN+0"},
        {"trigger_signal", "rtmin+3", "RTMIN+3"},
        {"trigger_signal", "None", ""},
        {"trigger_key", "f12", "F12"},
        {"trigger_key", "shift + control+kp_0", "Ctrl+Shift+KP_0"},
        {"trigger_key", "Super+F", "Super+f"},
        {"trigger_key", "Alt++", "Alt++"},
        {"trigger_key", "kp_add", "KP_Add"},
        {"trigger_key", "off", ""},
        {"frames", "100, 500,", "100,500"},
        {"frames", "1:2-3", "1,2-3-1"},
        {"frames", "100 - 5 - 200", "100-5-200"},
        {"frames", "0-0-60", "0-0-60"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct setting *row = setting_find(cases[i][0]);
        char text[64];

        assert_null(setting_check(row, cases[i][1]));
        assert_null(setting_store(row, cases[i][1], &settings));
        setting_format(row, &settings, text, sizeof(text));
        assert_string_equal(text, cases[i][2]);
    }
    assert_null(setting_store(setting_find("trigger_signal"), "RTMAX-1", &settings));
    assert_int_equal(settings.trigger_signal, SIGRTMAX - 1);
}

static void bad_values_are_refused_with_the_reason(void **state)
{
    static const char *const cases[][3] = {
        {"stacks", "maybe", "true nor false"},
        {"stacks", "1x", "true nor false"},
        {"log_level", "loud", "debug"},
        {"max_history", "256", "minimum"},
        {"max_history", "1,500 MB", "ambiguous"},
        {"trigger_signal", "USR3", "not a signal"},
        {"trigger_signal", "RTMIN+99", "not a signal"},
        {"trigger_signal", "4294967306", "not a"},
        {"trigger_signal", "KILL", "cannot"},
        {"trigger_signal", "11", "cannot"},
        {"trigger_signal", "32", "cannot"},
        {"trigger_key", "F0", "not a key"},
        {"trigger_key", "F25", "not a key"},
        {"trigger_key", "Shift", "not a key"},
        {"trigger_key", "Shift+", "not a key"},
        {"trigger_key", "F1+F2", "not a key"},
        {"trigger_key", "Pause1", "not a key"},
        {"frames", "1-2-0", "step"},
        {"frames", "1-2-3-4", "not a frame set"},
        {"frames", "-1", "not a frame set"},
        {"frames", "1 000", "not a frame set"},
        {"frames", "1,000", "thousands"},
        {"frames", "9-9999999999-9999999999", "too large"},
        {"process", "/bin/game", "folder"},
        {"process", ",", "no program"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(setting_check(setting_find(cases[i][0]), cases[i][1]), cases[i][2]);
}

static void limits_are_exact(void **state)
{
    static char text[SETTINGS_TEXT_MAX + 1];
    char *end = text;

    for (int i = 0; i < FRAME_SET_MAX; i++)
        end += sprintf(end, "%d,", i);
    assert_null(frame_set_parse(text, &settings.frames));
    assert_true(frame_set_contains(&settings.frames, FRAME_SET_MAX - 1));
    *end = '7';
    assert_contains(frame_set_parse(text, &settings.frames), "128");
    assert_int_equal(settings.frames.count, 0);

    memset(text, 'x', SETTINGS_TEXT_MAX - 1);
    assert_null(setting_store(setting_find("output"), text, &settings));
    text[SETTINGS_TEXT_MAX - 1] = 'x';
    assert_contains(setting_check(setting_find("output"), text), "4095");
}

static void frame_sets_equal_their_enumeration(void **state)
{
    for (int round = 0; round < 300; round++) {
        bool expected[300] = {false};
        char text[128], *end = text;

        for (int item = 0; item < 3; item++) {
            uint64_t first = random_below(100), count = random_below(6),
                     step = 1 + random_below(30);

            end += sprintf(end, "%" PRIu64 "-%" PRIu64 "-%" PRIu64 ",", first, count, step);
            for (uint64_t i = 0; (!count || i < count) && first + i * step < 300; i++)
                expected[first + i * step] = true;
        }
        assert_null(frame_set_parse(text, &settings.frames));
        for (uint64_t frame = 0; frame < COUNT_OF(expected); frame++)
            assert_int_equal(frame_set_contains(&settings.frames, frame), expected[frame]);
    }
}

static void programs_are_matched_by_pattern(void **state)
{
    assert_null(setting_store(setting_find("process"), "vkcube, game*.EXE,Demo [x]", &settings));
    assert_true(settings_match_process(&settings, "vkcube"));
    assert_true(settings_match_process(&settings, "Game-Shipping.exe"));
    assert_true(settings_match_process(&settings, "Demo [x]"));
    assert_false(settings_match_process(&settings, "vkcubepp"));
    assert_false(settings_match_process(&settings, "explorer.exe"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_consistent),
        cmocka_unit_test(values_are_read_in_any_spelling),
        cmocka_unit_test(bad_values_are_refused_with_the_reason),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(frame_sets_equal_their_enumeration),
        cmocka_unit_test(programs_are_matched_by_pattern),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
