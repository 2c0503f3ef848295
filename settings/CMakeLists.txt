vkrmv_sources(sources)
add_library(vkrmv_settings STATIC ${sources})
set_target_properties(vkrmv_settings PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(vkrmv_settings PUBLIC vkrmv_base)
