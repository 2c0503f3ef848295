# Builds the page's sources into the command.

file(GLOB page_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)
set(page_c ${CMAKE_CURRENT_BINARY_DIR}/html_page.c)
add_custom_command(
    OUTPUT ${page_c}
    COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_LIST_DIR}/page -DOUTPUT=${page_c}
            -P ${CMAKE_CURRENT_LIST_DIR}/embed/embed.cmake
    DEPENDS ${page_sources} ${CMAKE_CURRENT_LIST_DIR}/embed/embed.cmake
    VERBATIM)
target_sources(vkrmv_output PRIVATE ${page_c})
target_link_libraries(vkrmv_output PRIVATE resolv) # For base 64.
