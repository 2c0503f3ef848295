if(NOT VKRMV_BUILD_CLI)
    return()
endif()

pkg_check_modules(CLI_LIBRARIES REQUIRED IMPORTED_TARGET libdw libelf json-c inih)

# Everything but main(), so that unit tests and fuzzers can link it.
vkrmv_sources(sources)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(vkrmv_cli STATIC ${sources})
target_link_libraries(vkrmv_cli PUBLIC vkrmv_trace vkrmv_settings PkgConfig::CLI_LIBRARIES
                      ${CMAKE_DL_LIBS} m)

include(html/html.cmake)

add_executable(vkrmv main.c)
target_link_libraries(vkrmv PRIVATE vkrmv_cli)
install(TARGETS vkrmv RUNTIME COMPONENT runtime)
