# The unwinder alone, as built and as it is built for a glibc without _dl_find_object().
set(unwinder frame_rule.c lock.c memory.c modules.c pe_rule.c processor.c rule_cache.c unwind.c
             wine.c)
list(TRANSFORM unwinder PREPEND ${PROJECT_SOURCE_DIR}/layer/stacks/)

# Two libraries that differ only in the size of a frame, with build-ids and without.
foreach(id sha1 none)
    foreach(words 40 80)
        add_library(relay_${id}_${words} MODULE relay.c)
        target_compile_definitions(relay_${id}_${words} PRIVATE WORDS=${words})
        target_compile_options(relay_${id}_${words} PRIVATE -O2 -g -fno-sanitize=all)
        target_link_options(relay_${id}_${words} PRIVATE -Wl,--build-id=${id})
        list(APPEND relays relay_${id}_${words})
    endforeach()
endforeach()

add_library(bare MODULE bare.c)
target_compile_options(bare PRIVATE -fno-omit-frame-pointer -fno-asynchronous-unwind-tables
                       -fno-unwind-tables -fno-sanitize=all)

function(unwind_test name source)
    add_executable(${name} ${source} no_sandbox.c ${unwinder})
    add_dependencies(${name} ${relays} bare)
    target_compile_definitions(${name} PRIVATE RELAYS="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
    target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA Threads::Threads ${CMAKE_DL_LIBS} ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

unwind_test(unwind_test_walk test_walk.c)
unwind_test(unwind_test_walk_old_glibc test_walk.c)
target_compile_definitions(unwind_test_walk_old_glibc PRIVATE VKRMV_OLD_GLIBC)

if(VKRMV_BUILD_CLI AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    unwind_test(unwind_test_rules test_rules.c dw elf)
    unwind_test(unwind_test_windows test_windows.c)
endif()
