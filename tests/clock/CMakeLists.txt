add_library(clock_shim MODULE clock_shim.c)
target_link_libraries(clock_shim PRIVATE ${CMAKE_DL_LIBS})
