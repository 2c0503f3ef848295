/* Function names, patterns and sites. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "analysis/symbols/names.h"
#include "analysis/symbols/site.h"

static void names_lose_what_changes_between_builds(void **state)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"load.constprop.0.isra.0", "load"},
        {"load.cold", "load"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"main.loadLevel", "main.loadLevel"},
        {"_Znot_mangled", "_Znot_mangled"},
        {"_ZN4game4loadEiPKc.part.0", "game::load"},
        {"_ZNK4game4Mesh4sizeEv", "game::Mesh::size"},
        {"_ZN12_GLOBAL__N_14makeEv", "(anonymous namespace)::make"},
        {"_ZN4game4makeIiEEPT_S1_", "game::make<int>"},
        {"_ZN4game4makeIiEENS_3BoxIT_EEPFviE", "game::make<int>"},
        {"_ZN4game4MeshclEi", "game::Mesh::operator()"},
        {"_ZN4game4MeshlsEi", "game::Mesh::operator<<"},
        {"_ZN4game4MeshptEv", "game::Mesh::operator->"},
        {"_ZNK4game4MeshcvbEv", "game::Mesh::operator bool"},
        {"_Znwm", "operator new"},
        {"_ZZNK4Mesh4drawEvENKUlvE_clEv", "Mesh::draw() const::{lambda()#1}::operator()"},
        {"_ZN9wgpu_core6device6create17h0123456789abcdefE", "wgpu_core::device::create"},
        {"_ZN35_$LT$ash..Device$u20$as$u20$Gpu$GT$4make17h0123456789abcdefE",
         "<ash::Device as Gpu>::make"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *name = function_name(cases[i][0]);

        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void names_that_a_tool_demangled_lose_the_same(void **state)
{
    static const char *const cases[][2] = {
        {"load.isra.0", "load"},
        {"game::Pool<long>::grow(long, int) const (.isra.0)", "game::Pool<long>::grow"},
        {"void game::make<int>(int) [clone .part.0]", "game::make<int>"},
        {"`anonymous namespace'::make(int)", "`anonymous namespace'::make"},
        {"?load@game@@YAXH@Z", "?load@game@@YAXH@Z"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *name = function_name_of_signature(cases[i][0]);

        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void patterns_cover_the_whole_text(void **state)
{
    static const struct {
        const char *pattern, *text;
        bool matches;
    } cases[] = {
        {"", "", true},
        {"*", "", true},
        {"?", "", false},
        {"load", "load_level", false},
        {"load*", "load_level", true},
        {"*a*b", "xaxbxb", true},
        {"*a*b", "xaxbx", false},
        {"caf?", "café", true},
        {"caf??", "café", false},
        {"operator[]", "operator[]", true},
        {"a\\*", "a*", true},
        {"a\\*", "ab", false},
        {"a\\", "a\\", true},
        {"*a*a*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", false},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        if (pattern_matches(cases[i].pattern, cases[i].text) != cases[i].matches)
            fail_msg("'%s' against '%s'", cases[i].pattern, cases[i].text);
    }
}

static const struct symbol_frame frames[] = {
    {"VmaAllocator_T::Allocate", .module = "game"},
    {"helper", .file = "/src/third_party/vk_mem_alloc.h", .module = "game"},
    {"core::make_mesh", .file = "/src/game/mesh.cpp", .line = 42, .module = "game"},
    {"std::function<void ()>::operator()", .module = "game"},
    {"load_level", .module = "liblevels.so"},
    {"main", .module = "game"},
    {"__libc_start_main", .module = "libc.so.6"},
    {"_start", .module = "game"},
};

static void patterns_match_any_frame(void **state)
{
    const struct symbol_stack stack = {"core::make_mesh < load_level", frames, LENGTH(frames)};
    const char *const matching[] = {"main",        "Vma*",        "mesh.cpp",     "game/mesh.cpp",
                                    "/src/game/*", "mesh.cpp:42", "liblevels.so", stack.site};
    const char *const others[] = {"load", "esh.cpp", "mesh.cpp:4", "mesh.cpp:420", ""};

    for (size_t i = 0; i < LENGTH(matching); i++)
        assert_true(symbol_stack_matches(&stack, matching[i]));
    for (size_t i = 0; i < LENGTH(others); i++)
        assert_false(symbol_stack_matches(&stack, others[i]));
}

static void check_site(struct symbol_options options, const char *site, size_t site_frame)
{
    struct symbol_frame marked[LENGTH(frames)];
    struct symbol_stack stack = {NULL, marked, LENGTH(marked)};
    struct texts texts = {0};

    for (size_t i = 0; i < LENGTH(frames); i++) {
        marked[i] = frames[i];
        classify_frame(&marked[i], &options);
    }
    find_site(&stack, &options, &texts);
    assert_string_equal(stack.site, site);
    assert_int_equal(stack.site_frame, site_frame);
    texts_clear(&texts);
}

static void sites_skip_allocators(void **state)
{
    check_site((struct symbol_options){0}, "core::make_mesh < load_level < main", 2);
    check_site((struct symbol_options){.site_depth = 1}, "core::make_mesh", 2);
    check_site((struct symbol_options){(const char *[]){"mesh.cpp"}, .allocator_count = 1},
               "load_level < main", 4);
    check_site((struct symbol_options){.no_default_allocators = true},
               "VmaAllocator_T::Allocate < helper < core::make_mesh", 0);
    check_site(
        (struct symbol_options){(const char *[]){"*"}, .allocator_count = 1, .site_depth = 2},
        "VmaAllocator_T::Allocate < helper", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_what_changes_between_builds),
        cmocka_unit_test(names_that_a_tool_demangled_lose_the_same),
        cmocka_unit_test(patterns_cover_the_whole_text),
        cmocka_unit_test(patterns_match_any_frame),
        cmocka_unit_test(sites_skip_allocators),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
