/* Patterns on stacks that are not fully known, and names that are placeholders. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "analysis/symbols/placeholder.h"
#include "analysis/symbols/site.h"
#include "base/containers/array.h"

static struct symbol_frame frame(const char *module, const char *function, const char *file)
{
    static const char *allocators[] = {"libengine.so"};
    struct symbol_frame made = {function ? function : "offset", function, file, module};

    classify_frame(&made, &(struct symbol_options){allocators, .allocator_count = 1});
    return made;
}

/* `inner` is called by a main() with debug information, on a stripped C library. */
static struct stack_match match(struct symbol_frame inner, const char *pattern, bool cut)
{
    static struct symbol_frame frames[5];

    frames[0] = inner;
    frames[1] = frame("game", "main", "/src/main.c");
    frames[2] = frame("libc.so.6", NULL, NULL);
    frames[3] = frame("libc.so.6", "__libc_start_main", NULL);
    frames[4] = frame("game", "_start", NULL);
    return symbol_stack_may_match(
        &(struct symbol_stack){.frames = frames, .count = cut ? 2 : LENGTH(frames), .cut = cut},
        pattern);
}

static void only_frames_that_could_match_leave_doubt(void **state)
{
    static const struct {
        const char *module, *function, *file, *pattern;
        enum match_answer answer;
        enum stack_doubt doubt;
    } cases[] = {
        {"game", "load", "/src/a.c", "load", MATCH_YES},
        {"game", "load", "/src/a.c", "spawn", MATCH_NO},
        {"game", "load", "/src/a.c", "b.c:12", MATCH_NO},
        {"game", NULL, NULL, "main", MATCH_YES},
        {"game", NULL, NULL, "spawn", MATCH_MAYBE, DOUBT_UNNAMED},
        {"game", NULL, NULL, "spawn < main", MATCH_MAYBE, DOUBT_UNNAMED},
        {"game", NULL, "/src/a.c", "spawn", MATCH_MAYBE, DOUBT_UNNAMED},
        {"game", NULL, NULL, "libother.so*", MATCH_NO},
        {"game", NULL, NULL, "other.dll", MATCH_NO},
        {"game", NULL, NULL, "*.sort", MATCH_MAYBE, DOUBT_UNNAMED},
        {"game", "load", NULL, "load", MATCH_YES},
        {"game", "load", NULL, "inlined", MATCH_MAYBE, DOUBT_NO_DEBUG_INFO},
        {"game", "load", NULL, "a.c", MATCH_MAYBE, DOUBT_NO_DEBUG_INFO},
        {"game", "std::invoke", NULL, "inlined", MATCH_MAYBE, DOUBT_NO_DEBUG_INFO},
        {"ggml_bench", NULL, NULL, "spawn", MATCH_MAYBE, DOUBT_UNNAMED},
        {"libplugin.so", NULL, NULL, "spawn", MATCH_MAYBE, DOUBT_UNNAMED},
        {"libplugin.so", NULL, NULL, "libplugin.so", MATCH_YES},
        {"libengine.so", NULL, NULL, "spawn", MATCH_MAYBE, DOUBT_UNNAMED},
        {NULL, NULL, NULL, "spawn", MATCH_MAYBE, DOUBT_UNNAMED},
        {"libvulkan_radeon.so", NULL, NULL, "spawn", MATCH_NO},
        {"libnvidia-glcore.so.550", NULL, NULL, "spawn", MATCH_NO},
        {"libstdc++.so.6", NULL, NULL, "spawn", MATCH_NO},
        {"libgallium-25.so", NULL, NULL, "spawn", MATCH_NO},
        {"libgallium-25.so", NULL, NULL, "zink_*", MATCH_MAYBE, DOUBT_UNNAMED},
        {"d3d11.dll", NULL, NULL, "spawn", MATCH_NO},
        {"d3d11.dll", NULL, NULL, "dxvk::*", MATCH_MAYBE, DOUBT_UNNAMED},
        {"game", "load", "/src/a.c", "dxvk::*", MATCH_NO},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        const struct stack_match found = match(
            frame(cases[i].module, cases[i].function, cases[i].file), cases[i].pattern, false);

        if (found.answer != cases[i].answer || found.doubt != cases[i].doubt)
            fail_msg("case %zu: answer %d, doubt %d", i, found.answer, found.doubt);
        if (found.doubt)
            assert_ptr_equal(found.frame->module, cases[i].module);
    }
}

static void missing_frames_might_be_anything(void **state)
{
    const struct symbol_frame load = frame("game", "load", "/src/a.c");

    assert_int_equal(match(load, "load", true).answer, MATCH_YES);
    assert_int_equal(match(load, "spawn", true).doubt, DOUBT_CUT);
    assert_int_equal(match(load, "libother.so", true).answer, MATCH_MAYBE);
    assert_int_equal(symbol_stack_may_match(symbols_stack(NULL, NULL), "*").doubt, DOUBT_NO_STACK);
}

static void made_up_names_are_placeholders(void **state)
{
    static const char *const made_up[] = {"Image (7)",
                                          "Buffer (123456)",
                                          "Video memory (1)",
                                          "Placed Texture (cookie 7)",
                                          "Committed Texture (not-zeroed) (cookie 9)",
                                          "Heap (zeroed) (cookie 2)"};
    static const char *const given[] = {NULL,
                                        "",
                                        "Image",
                                        "Image ()",
                                        "Image (sky)",
                                        "Image (7) copy",
                                        "Sky Image (7)",
                                        "Staging buffer (7)",
                                        "terrain (7)"};

    for (size_t i = 0; i < LENGTH(made_up); i++)
        assert_true(name_is_placeholder(made_up[i]));
    for (size_t i = 0; i < LENGTH(given); i++)
        assert_false(name_is_placeholder(given[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_frames_that_could_match_leave_doubt),
        cmocka_unit_test(missing_frames_might_be_anything),
        cmocka_unit_test(made_up_names_are_placeholders),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
