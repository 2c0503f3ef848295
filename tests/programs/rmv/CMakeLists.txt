# Programs for tests/e2e/test_rmv_*.py.
foreach(name rmt_chaos rmt_formats rmv_script)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE rmv_test_support)
endforeach()
