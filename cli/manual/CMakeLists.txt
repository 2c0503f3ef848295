# The man page and bash completion, written from the command's own tables so that they cannot
# disagree with --help.

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "No man page or completion: making them needs CMAKE_CROSSCOMPILING_EMULATOR")
    return()
endif()

add_executable(vkrmv_manual manual.c)
target_link_libraries(vkrmv_manual PRIVATE vkrmv_cli)
set_target_properties(vkrmv_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Fills in `template`, and installs the result as FOLDER/NAME.
function(add_manual_page template folder name)
    set(page ${PROJECT_BINARY_DIR}/${folder}/${name})
    add_custom_command(OUTPUT ${page} DEPENDS vkrmv_manual ${template}
                       COMMAND vkrmv_manual ${CMAKE_CURRENT_SOURCE_DIR}/${template} ${page} VERBATIM)
    add_custom_target(manual_${name} ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${folder})
endfunction()

add_manual_page(vkrmv.1.in ${CMAKE_INSTALL_MANDIR}/man1 vkrmv.1)
add_manual_page(vkrmv.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions vkrmv)
