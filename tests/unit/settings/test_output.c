#include "base/containers/array.h"
#include "settings/output.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "settings/program.h"
#include "tests/unit/settings/support.h"

#define NAME "game_19700102-000001_42.rmv"

static const struct output_context game = {"/start%p", "game", 42, 86401};

static const char *path_of(const char *pattern, struct output_context context)
{
    static char path[PATH_MAX];

    setenv("TZ", "UTC", 1);
    assert_int_equal(output_path(path, sizeof(path), pattern, &context), 0);
    return path;
}

static void patterns_become_absolute_paths(void **state)
{
    static const char *const cases[][2] = {
        {"", "/start%p/" NAME},      {OUTPUT_DEFAULT_NAME, "/start%p/" NAME},
        {".", "/start%p/" NAME},     {"./a b.rmv", "/start%p/a b.rmv"},
        {"../.a", "/start%p/../.a"}, {"/", "/" NAME},
        {"/x/%e/", "/x/game/" NAME}, {"/x/%r-100%%p-%z-%", "/x/0-100%p-%z-%"},
        {"~/a", "/home/%e/a"},       {"~", "/home/%e/" NAME},
        {"$HOME/a", "/home/%e/a"},   {"${HOME}/a", "/home/%e/a"},
        {"~a", "/start%p/~a"},
    };
    char host[HOST_NAME_MAX + 2] = "/x";

    setenv("HOME", "/home/%e", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(path_of(cases[i][0], game), cases[i][1]);
    assert_int_equal(gethostname(host + 2, sizeof(host) - 3), 0);
    assert_string_equal(path_of("/x%h", game), host);
}

static void an_existing_folder_gets_the_default_name(void **state)
{
    struct output_context here = game;
    char path[PATH_MAX];

    here.folder = NULL;
    assert_string_equal(path_of("out", here), scratch_path("out"));
    assert_int_equal(mkdir("out", 0777), 0);
    assert_string_equal(path_of("out", here), scratch_path("out/" NAME));
    assert_int_equal(output_expand(path, sizeof(path), "out", &here), 0);
    assert_string_equal(path, scratch_path("out"));
}

static void a_program_name_is_one_harmless_file_name(void **state)
{
    static const char *const cases[][2] = {
        {"../../etc", "/x/_._.._etc"},
        {"..", "/x/_."},
        {"-rf", "/x/_rf"},
        {"", "/x/unknown"},
        {"My Game@1%p\n\x1b", "/x/My_Game_1_p__"},
        {"jeu-é_1.exe", "/x/jeu-é_1.exe"},
        {"a\xff"
         "b",
         "/x/a_b"},
    };
    struct output_context context = game;
    char long_name[1001] = "";

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        context.program = cases[i][0];
        assert_string_equal(path_of("/x/%e", context), cases[i][1]);
    }
    for (char *end = long_name; end < long_name + sizeof(long_name) - 1;)
        end = stpcpy(end, "é");
    context.program = long_name;
    assert_int_equal(strlen(path_of("/%e", context)), 1 + 96);
}

static void wine_programs_are_named_without_their_folder(void **state)
{
    char *own = program_invocation_name;

    assert_string_equal(program_name().text, "settings_test_output");
    program_invocation_name = "Z:\\games\\My Game.exe";
    assert_string_equal(program_name().text, "My Game.exe");
    program_invocation_name = own;
}

static void a_rewritten_title_names_the_program_and_not_its_arguments(void **state)
{
    static const char *const cases[][2] = {
        {"/usr/lib/chromium/chromium --type=gpu-process --user-data-dir=/tmp/x", "chromium"},
        {"game hunter2", "game"},
        {"game https://user:hunter2@host/token", "game"},
        {"game: user hunter2", "settings_test_output"},
        {"token=hunter2", "settings_test_output"},
        {"Z:\\games\\Racer.EXE /token hunter2", "Racer.EXE"},
        {"/bin/sh /srv/script", "sh"},
        {"Z:\\games\\Racer -GT.exe", "Racer -GT.exe"},
    };
    char *own = program_invocation_name;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        program_invocation_name = (char *)cases[i][0];
        assert_string_equal(program_name().text, cases[i][1]);
    }
    program_invocation_name = own;
}

static void failures_are_reported_and_overrun_nothing(void **state)
{
    char path[PATH_MAX];

    for (size_t size = 1; size <= sizeof("/start%p/x/" NAME); size++) {
        char *exact = test_malloc(size);

        assert_int_equal(output_path(exact, size, "x/", &game),
                         size < sizeof("/start%p/x/" NAME) ? -ENAMETOOLONG : 0);
        test_free(exact);
    }
    unsetenv("HOME");
    assert_int_equal(output_path(path, sizeof(path), "~/a", &game), -ENOENT);
}

static void ranks_come_from_the_launcher_before_slurm(void **state)
{
    assert_int_equal(job_ranks_from_environment().rank, -1);
    setenv("SLURM_PROCID", "1", 1);
    setenv("MPI_RANK", "2; x", 1);
    assert_int_equal(job_ranks_from_environment().rank, 1);
    setenv("OMPI_COMM_WORLD_RANK", "12", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "4", 1);
    assert_string_equal(path_of("/x/%r", game), "/x/12");
    assert_int_equal(job_ranks_from_environment().local_rank, 4);
    assert_int_equal(job_ranks_from_environment().node_rank, -1);
}

static void variants_are_marked_before_the_extension(void **state)
{
    static const struct {
        const char *output, *expected;
        struct output_variant variant;
    } cases[] = {
        {"a.rmv", "a.rmv", {.pid = 42}},
        {"a.rmv", "a-42-gpu1.rmv.journal", {1, 42, .gpu = 1, .suffix = ".journal"}},
        {"a.RMV", "a-42-2.RMV", {2, 42}},
        {"a.rmv/b", "a.rmv/b.3", {.trigger = 3}},
        {"a.capture", "a.capture-42", {1, 42}},
    };
    char path[PATH_MAX], longest[PATH_MAX] = "";

    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
        assert_true(output_variant_path(path, cases[i].output, &cases[i].variant));
        assert_string_equal(path, cases[i].expected);
    }
    memset(longest, 'x', sizeof(longest) - 1);
    assert_true(output_variant_path(path, longest, &(struct output_variant){0}));
    assert_false(output_variant_path(path, longest, &(struct output_variant){.gpu = 1}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(patterns_become_absolute_paths),
        scratch_test(an_existing_folder_gets_the_default_name),
        scratch_test(a_program_name_is_one_harmless_file_name),
        scratch_test(wine_programs_are_named_without_their_folder),
        scratch_test(a_rewritten_title_names_the_program_and_not_its_arguments),
        scratch_test(failures_are_reported_and_overrun_nothing),
        scratch_test(variants_are_marked_before_the_extension),
        scratch_test(ranks_come_from_the_launcher_before_slurm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
