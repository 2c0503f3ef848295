# Built with every layer, so that `vkrmv doctor` has a program of each word size to try it in.
add_executable(vkrmv-probe probe.c)
target_link_libraries(vkrmv-probe PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(vkrmv-probe PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/vkrmv)
install(TARGETS vkrmv-probe RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/vkrmv)
