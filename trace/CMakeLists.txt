vkrmv_sources(sources)
add_library(vkrmv_trace STATIC ${sources})
set_target_properties(vkrmv_trace PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(vkrmv_trace PUBLIC vkrmv_base rmt PkgConfig::ZSTD Threads::Threads)
