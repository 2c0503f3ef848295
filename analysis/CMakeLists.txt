pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf zlib)

vkrmv_sources(sources)
add_library(vkrmv_analysis STATIC ${sources})
target_link_libraries(vkrmv_analysis PUBLIC vkrmv_trace vkrmv_program PkgConfig::ELFUTILS
                      ${CMAKE_DL_LIBS} m)
