# Only for their headers: tracing/libraries.c loads them.
pkg_check_modules(TRACEFS REQUIRED libtracefs>=1.1 libtraceevent>=1.5)

# Everything but the three programs, so that unit tests and fuzzers can link it.
vkrmv_sources(sources)
list(FILTER sources EXCLUDE REGEX "/cli/(main|manual/manual|doctor/probe/probe)\\.c$")
add_library(vkrmv_cli STATIC ${sources})
target_link_libraries(vkrmv_cli PUBLIC vkrmv_output vkrmv_settings vkrmv_profiles
                      PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(vkrmv_cli SYSTEM PRIVATE ${TRACEFS_INCLUDE_DIRS})

add_executable(vkrmv main.c)
target_link_libraries(vkrmv PRIVATE vkrmv_cli)
if(TARGET vkrmv_simulated_node)
    add_dependencies(vkrmv vkrmv_simulated_node vkrmv_simulated_driver)
endif()
install(TARGETS vkrmv RUNTIME COMPONENT runtime)
