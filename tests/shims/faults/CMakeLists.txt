add_library(faults MODULE disk.c memory.c faults.c)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
# A sanitizer's runtime would want to be loaded first, and brings an allocator of its own.
target_compile_options(faults PRIVATE -fno-sanitize=all)
target_link_options(faults PRIVATE -fno-sanitize=all)
