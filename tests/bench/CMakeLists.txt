add_executable(workload workload.c)
target_link_libraries(workload PRIVATE program_support)
add_executable(bare_append bare_append.c)
