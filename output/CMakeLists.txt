vkrmv_sources(sources)
add_library(vkrmv_output STATIC ${sources})
target_link_libraries(vkrmv_output PUBLIC vkrmv_analysis m)
include(html/html.cmake)
