vkrmv_sources(sources)
list(FILTER sources EXCLUDE REGEX "/base/program/[^/]*$")
add_library(vkrmv_base STATIC ${sources})
set_target_properties(vkrmv_base PROPERTIES C_VISIBILITY_PRESET hidden)

# What is in program/ may print or exit, so the layer cannot link it.
if(VKRMV_BUILD_CLI)
    pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)
    file(GLOB sources CONFIGURE_DEPENDS program/*.c)
    add_library(vkrmv_program STATIC ${sources})
    target_link_libraries(vkrmv_program PUBLIC vkrmv_base PkgConfig::JSON)
endif()
