#include "settings/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "settings/extension.h"
#include "settings/sources.h"
#include "tests/unit/settings/support.h"

#define VKCONFIG_FILE ".local/share/vulkan/settings.d/vk_layer_settings.txt"

static struct settings settings;
static struct {
    int count;
    char last[1024];
    enum log_level level;
} warnings;

static bool is_set_uid;

/* The linker sends calls of getauxval() here. */
unsigned long __wrap_getauxval(unsigned long type);
unsigned long __wrap_getauxval(unsigned long type)
{
    return type == AT_SECURE && is_set_uid;
}

static void collect(void *context, const char *message)
{
    for (const char *at = message; *at; at++)
        assert_true((unsigned char)*at >= ' ');
    warnings.count++;
    warnings.level = settings.log_level;
    snprintf(warnings.last, sizeof(warnings.last), "%s", message);
}

static void parse_bytes(const void *content, size_t size)
{
    struct settings_loader *loader = settings_begin(&settings);

    assert_non_null(loader);
    warnings.count = 0;
    settings_read_content(loader, content, size);
    settings_finish(loader, collect, NULL);
}

static void parse(const char *text)
{
    parse_bytes(text, strlen(text));
}

static void load(const void *chain)
{
    warnings.count = 0;
    settings_load(&settings, chain, collect, NULL);
}

static void load_one(struct layer_setting setting)
{
    setting.layer = SETTINGS_LAYER_NAME;
    load(&(struct layer_settings_info){LAYER_SETTINGS_STRUCTURE_TYPE, NULL, 1, &setting});
}

static void assert_one_warning(const char *part)
{
    assert_int_equal(warnings.count, 1);
    assert_contains(warnings.last, part);
}

static void files_are_read_as_people_save_them(void **state)
{
    static const char *const files[] = {
        "vkrmv_capture.output=my café/a=b.rmv",
        "\ufeffvkrmv_capture.output = my café/a=b.rmv\r\n",
        "# note\r\r \tVKRMV_Capture.OUTPUT\t=\u00a0my café/a=b.rmv  # why\r",
        "vkrmv_capture.output = \"my café/a=b.rmv\" # quoted\n",
        "vkrmv_capture.output = \u201cmy café/a=b.rmv\u201d\n",
        "# caf\xe9\nother.name = \xe9\nvkrmv_capture.output = my café/a=b.rmv # \xe9\n",
        "vkrmv_capture.output = old\nvkrmv_capture.output = my café/a=b.rmv\n",
        "khronos_validation.output = x\n[section]\nvkrmv_capture.output = my café/a=b.rmv\n",
        "vkrmv_capture.output = my café/a=b.rmv\n#vkrmv_capture.output=x\n;vkrmv_capture.output=x",
        "vkrmv_capture.output = my café/a=b.rmv\n// vkrmv_capture.output = x",
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        parse(files[i]);
        assert_string_equal(settings.output, "my café/a=b.rmv");
        assert_int_equal(warnings.count, 0);
    }
    parse("vkrmv_capture.output = 'c#/x' # quotes keep it\nvkrmv_capture.capture-at-exit=0#no");
    assert_string_equal(settings.output, "c#/x");
    assert_false(settings.capture_at_exit);
    assert_int_equal(warnings.count, 0);
}

static void utf16_is_read_in_both_orders_but_only_with_a_mark(void **state)
{
    static const uint16_t text[] = u"\ufeffvkrmv_capture.output = é\u65e5\U0001f600\r\n";
    char bytes[sizeof(text)];

    for (int high = 0; high < 2; high++) {
        for (size_t i = 0; i < COUNT_OF(text); i++) {
            bytes[2 * i + high] = (char)(text[i] >> 8);
            bytes[2 * i + !high] = (char)text[i];
        }
        parse_bytes(bytes, sizeof(bytes) - 2);
        assert_string_equal(settings.output, "é\u65e5\U0001f600");
        assert_int_equal(warnings.count, 0);

        parse_bytes(bytes + 2, sizeof(bytes) - 4);
        assert_one_warning(":1: ");
        assert_contains(warnings.last, "UTF-8");
        assert_int_equal(settings.origin[SETTING_OUTPUT].source, SETTING_FROM_DEFAULT);
    }
}

static void each_mistake_gets_one_warning_that_names_it(void **state)
{
    static const char *const cases[][2] = {
        {"\r\n\r\nvkrmv_capture.max_history = lots", ":3: max_history = \"lots\": not a size"},
        {"vkrmv_capture.max_history = 1g\nvkrmv_capture.max_history = 5", "(using 256MiB)"},
        {"vkrmv_capture.max_histroy = 1g", "did you mean vkrmv_capture.max_history?"},
        {"vkrmv_capture.history = 1g", "did you mean vkrmv_capture.max_history?"},
        {"vkrmv.max_history = 1g", "did you mean vkrmv_capture.max_history?"},
        {"vkrvm_capture.max_history = 1g", "\"vkrvm_capture.max_history\""},
        {"VK_LAYER_VKRMV_capture.max_history = 1g", "did you mean vkrmv_capture.max_history?"},
        {"VKRMV_MAX_HISTORY=1g", "did you mean vkrmv_capture.max_history?"},
        {"max_history = 1g", "did you mean vkrmv_capture.max_history?"},
        {"vkrmv_capture.max_history: 1g", "KEY = VALUE"},
        {"vkrmv_capture.colour = red", "\"vkrmv_capture.colour\": no such setting"},
        {"vkrmv_capture.output = ~/c#/x.rmv", "quote the path"},
        {"\nvkrmv_capture.output = caf\xe9", ":2: output"},
        {"vkrmv_capture.output = caf\xe9", "not UTF-8"},
        {"vkrmv_capture.max_history\xa0= 1g", "not UTF-8"},
        {"vkrmv_capture.stacks = \x1b[2J", "\"?[2J\""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        parse(cases[i][0]);
        assert_one_warning(cases[i][1]);
        assert_int_equal(settings.max_history, 256 << 20);
        assert_int_equal(settings.origin[SETTING_MAX_HISTORY].source, SETTING_FROM_DEFAULT);
    }
    parse_bytes("vkrmv_capture.output = a\0b", 26);
    assert_one_warning("NUL");
}

static void warnings_come_after_the_log_level_and_are_bounded(void **state)
{
    char text[4096], *end = text;

    for (int i = 0; i < 100; i++)
        end = stpcpy(end, "vkrmv_capture.what = 1\n");
    stpcpy(end, "vkrmv_capture.log_level = none");
    parse(text);
    assert_int_equal(warnings.level, LOG_LEVEL_NONE);
    assert_int_equal(warnings.count, 21);
    assert_contains(warnings.last, "more settings are wrong");
}

static void damaged_files_leave_usable_settings(void **state)
{
    static const char good[] = "vkrmv_capture.frames = 1-2-3,4\nvkrmv_capture.max_history=1.5 GiB\n"
                               "vkrmv_capture.output = \"é\"\r\nvkrmv_capture.trigger_signal=10";

    for (int round = 0; round < 2000; round++) {
        size_t size = 1 + random_below(sizeof(good) - 1);
        char *copy = memcpy(test_malloc(size), good, size);

        for (int change = 0; change < 3; change++)
            copy[random_below(size)] = (char)random_below(256);
        parse_bytes(copy, size);
        test_free(copy);
        for (const struct setting *row = settings_table; row < settings_table + SETTING_COUNT;
             row++) {
            char text[SETTINGS_TEXT_MAX];

            setting_format(row, &settings, text, sizeof(text));
            assert_null(setting_check(row, text));
        }
    }
}

static void environment_beats_file_beats_program(void **state)
{
    struct layer_setting program = {NULL, "output", LAYER_SETTING_STRING, 1, &(const char *){"p"}};
    const struct setting_origin *origin = &settings.origin[SETTING_OUTPUT];

    write_file("vk_layer_settings.txt", "vkrmv_capture.output = f\nvkrmv_capture.output =\n");
    setenv("VKRMV_OUTPUT", "", 1);
    setenv("VK_OUTPUT", "another layer's", 1);
    load_one(program);
    assert_string_equal(settings.output, "p");
    assert_int_equal(origin->source, SETTING_FROM_PROGRAM);

    write_file("vk_layer_settings.txt", "\nvkrmv_capture.output = f\n");
    load_one(program);
    assert_string_equal(settings.output, "f");
    assert_int_equal(origin->line, 2);
    assert_string_equal(settings.file, scratch_path("vk_layer_settings.txt"));

    setenv("VK_VKRMV_CAPTURE_OUTPUT", "khronos", 1);
    load_one(program);
    assert_string_equal(settings.output, "khronos");

    setenv("VKRMV_OUTPUT", "short", 1);
    load_one(program);
    assert_string_equal(settings.output, "short");
    assert_string_equal(origin->variable, "VKRMV_OUTPUT");
    assert_int_equal(warnings.count, 0);
}

static void only_the_first_file_is_read(void **state)
{
    write_file("vk_layer_settings.txt", "vkrmv_capture.stacks = true");
    write_file("named/vk_layer_settings.txt", "vkrmv_capture.output = folder");
    write_file("named/other.txt", "vkrmv_capture.output = file");

    setenv("VK_LAYER_SETTINGS_PATH", "missing", 1);
    load(NULL);
    assert_one_warning("\"missing\": VK_LAYER_SETTINGS_PATH");
    assert_true(settings.stacks);

    setenv("VK_LAYER_SETTINGS_PATH", "named", 1);
    load(NULL);
    assert_string_equal(settings.output, "folder");
    assert_false(settings.stacks);

    setenv("VK_LAYER_SETTINGS_PATH", "named/other.txt", 1);
    load(NULL);
    assert_string_equal(settings.output, "file");

    write_file(VKCONFIG_FILE, "vkrmv_capture.output = vkconfig");
    load(NULL);
    assert_string_equal(settings.output, "vkconfig");
    assert_one_warning("instead of VK_LAYER_SETTINGS_PATH");

    setenv("VK_LAYER_SETTINGS_PATH", ".local/share/vulkan/settings.d", 1);
    load(NULL);
    assert_int_equal(warnings.count, 0);

    write_file("data/vulkan/settings.d/vk_layer_settings.txt", "vkrmv_capture.output = xdg");
    setenv("XDG_DATA_HOME", scratch_path("data"), 1);
    load(NULL);
    assert_string_equal(settings.output, "xdg");
}

static void a_pipe_or_a_huge_file_does_not_hold_the_program_up(void **state)
{
    assert_int_equal(mkfifo("vk_layer_settings.txt", 0600), 0);
    load(NULL);
    assert_string_equal(settings.file, "");

    write_file(VKCONFIG_FILE, "vkrmv_capture.stacks = true\n");
    assert_int_equal(truncate(VKCONFIG_FILE, SETTINGS_FILE_MAX), 0);
    load(NULL);
    assert_true(settings.stacks);
    assert_int_equal(truncate(VKCONFIG_FILE, (off_t)1 << 36), 0);
    load(NULL);
    assert_one_warning("larger than 1 MiB");
    assert_false(settings.stacks);
}

static void mistakes_in_the_environment_are_named(void **state)
{
    static const char *const fine[] = {"VKRMV", "VKRMV_DISABLE", "VKRMV_RUN_LOG", "VKRMV_TEST_X"};
    static const char *const wrong[] = {"VKRMV_STACK", "VK_VKRMV_CAPTURE_STAKS", "vkrmv_stacks",
                                        "VK_VKRMV_STACKS"};

    for (size_t i = 0; i < COUNT_OF(fine); i++)
        setenv(fine[i], "1", 1);
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        setenv(wrong[i], "1", 1);
        load(NULL);
        assert_one_warning(wrong[i]);
        assert_contains(warnings.last, "did you mean VKRMV_STACKS?");
        assert_false(settings.stacks);
        unsetenv(wrong[i]);
    }

    write_file("vk_layer_settings.txt", "vkrmv_capture.stacks = true");
    setenv("VKRMV_STACKS", "perhaps", 1);
    load(NULL);
    assert_one_warning("VKRMV_STACKS = \"perhaps\"");
    assert_false(settings.stacks);
}

static void the_program_may_pass_typed_values_in_several_structures(void **state)
{
    const struct layer_setting first[] = {
        {"VK_LAYER_KHRONOS_validation", "output", LAYER_SETTING_STRING, 1, &(const char *){"x"}},
        {SETTINGS_LAYER_NAME, "stacks", LAYER_SETTING_BOOL32, 1, &(VkBool32){VK_TRUE}},
        {SETTINGS_LAYER_NAME, "max_history", LAYER_SETTING_UINT64, 1, &(uint64_t){5ull << 32}},
        {SETTINGS_LAYER_NAME, "output", LAYER_SETTING_STRING, 0, NULL},
    };
    const struct layer_setting second[] = {
        {SETTINGS_LAYER_NAME, "stacks", LAYER_SETTING_BOOL32, 1, &(VkBool32){VK_FALSE}},
        {SETTINGS_LAYER_NAME, "frames", LAYER_SETTING_UINT32, 6, (uint32_t[]){9, 2, 5, 70, 1, 1}},
        {SETTINGS_LAYER_NAME, "process", LAYER_SETTING_STRING, 2, (const char *[]){"a", "b"}},
        {SETTINGS_LAYER_NAME, "trigger_signal", LAYER_SETTING_INT32, 1, &(int32_t){1}},
    };
    struct layer_settings_info last = {LAYER_SETTINGS_STRUCTURE_TYPE, NULL, 4, second};
    VkValidationFlagsEXT other = {VK_STRUCTURE_TYPE_VALIDATION_FLAGS_EXT, &last};
    char frames[32];

    load(&(struct layer_settings_info){LAYER_SETTINGS_STRUCTURE_TYPE, &other, 4, first});
    assert_int_equal(warnings.count, 0);
    assert_string_equal(settings.output, "%e_%t_%p.rmv");
    assert_true(settings.stacks);
    assert_int_equal(settings.max_history, 5ull << 32);
    assert_string_equal(settings.process, "a,b");
    assert_int_equal(settings.trigger_signal, 1);
    frame_set_format(&settings.frames, frames, sizeof(frames));
    assert_string_equal(frames, "9-2-5,70");
}

static void mistakes_of_the_program_are_named(void **state)
{
    static const uint32_t numbers[3000] = {1, 2};

    load_one((struct layer_setting){NULL, "output", LAYER_SETTING_UINT32, 1, numbers});
    assert_one_warning("VK_EXT_layer_settings: output = \"1\": has the wrong");
    load_one((struct layer_setting){NULL, "stacks", 99, 1, numbers});
    assert_one_warning("has the wrong");
    load_one((struct layer_setting){NULL, "stacks", LAYER_SETTING_BOOL32, 2, numbers});
    assert_one_warning("takes one value");
    load_one((struct layer_setting){NULL, "frames", LAYER_SETTING_UINT32, 2, numbers});
    assert_one_warning("threes");
    load_one((struct layer_setting){NULL, "frames", LAYER_SETTING_UINT32, 3000, numbers});
    assert_one_warning("longer than");
    load_one((struct layer_setting){NULL, "frame", LAYER_SETTING_UINT32, 1, numbers});
    assert_one_warning("did you mean frames?");
}

static void a_set_uid_program_takes_only_its_own_settings(void **state)
{
    write_file("vk_layer_settings.txt", "vkrmv_capture.output = file");
    setenv("VKRMV_TRIGGER_FILE", "variable", 1);
    is_set_uid = true;
    load_one((struct layer_setting){NULL, "stacks", LAYER_SETTING_BOOL32, 1, &(VkBool32){VK_TRUE}});
    is_set_uid = false;
    assert_string_equal(settings.output, "%e_%t_%p.rmv");
    assert_string_equal(settings.trigger_file, "");
    assert_true(settings.stacks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_read_as_people_save_them),
        cmocka_unit_test(utf16_is_read_in_both_orders_but_only_with_a_mark),
        cmocka_unit_test(each_mistake_gets_one_warning_that_names_it),
        cmocka_unit_test(warnings_come_after_the_log_level_and_are_bounded),
        cmocka_unit_test(damaged_files_leave_usable_settings),
        scratch_test(environment_beats_file_beats_program),
        scratch_test(only_the_first_file_is_read),
        scratch_test(a_pipe_or_a_huge_file_does_not_hold_the_program_up),
        scratch_test(mistakes_in_the_environment_are_named),
        scratch_test(the_program_may_pass_typed_values_in_several_structures),
        scratch_test(a_set_uid_program_takes_only_its_own_settings),
        scratch_test(mistakes_of_the_program_are_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
