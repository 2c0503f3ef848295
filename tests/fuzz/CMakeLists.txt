# Each fuzz_*.c is a libFuzzer target in the build that scripts/fuzz makes. In any other it is a
# program that runs the files it is given, for tests/e2e/test_fuzz_targets.py.
if(NOT VKRMV_BUILD_CLI)
    return()
endif()

add_library(fuzz_support STATIC support.c)
target_link_libraries(fuzz_support PUBLIC vkrmv_cli)
add_custom_target(fuzzers)

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${targets})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz_support)
    add_dependencies(fuzzers ${name})
    if(VKRMV_SANITIZE MATCHES fuzzer)
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(${name} PRIVATE replay_main.c)
    endif()
endforeach()

# The layer's walk, without the part that asks the dynamic linker.
foreach(part frame_rule lock memory pe_rule processor rule_cache unwind wine)
    target_sources(fuzz_unwind PRIVATE ${PROJECT_SOURCE_DIR}/layer/stacks/${part}.c)
endforeach()
