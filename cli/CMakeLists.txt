pkg_check_modules(TRACEFS REQUIRED IMPORTED_TARGET libtracefs>=1.1 libtraceevent>=1.5)

# Everything but the three programs, so that unit tests and fuzzers can link it.
vkrmv_sources(sources)
list(FILTER sources EXCLUDE REGEX "/cli/(main|manual/manual|doctor/probe/probe)\\.c$")
add_library(vkrmv_cli STATIC ${sources})
target_link_libraries(vkrmv_cli PUBLIC vkrmv_output vkrmv_settings vkrmv_profiles PRIVATE PkgConfig::TRACEFS)

add_executable(vkrmv main.c)
target_link_libraries(vkrmv PRIVATE vkrmv_cli)
add_dependencies(vkrmv vkrmv_simulated_node vkrmv_simulated_driver)
install(TARGETS vkrmv RUNTIME COMPONENT runtime)
