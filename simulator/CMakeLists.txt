add_library(vkrmv_profiles STATIC profiles.c)
set_target_properties(vkrmv_profiles PROPERTIES C_VISIBILITY_PRESET hidden)

# The node replaces stat() and stat64() with one function, which is right only for 64 bits.
if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS node/*.c)
add_library(vkrmv_simulated_node MODULE ${sources})
target_include_directories(vkrmv_simulated_node PRIVATE ${DRM_INCLUDE_DIRS})
target_link_libraries(vkrmv_simulated_node PRIVATE vkrmv_profiles)

# The loader unloads a driver with each instance, which would lose this one's handle of RADV.
add_library(vkrmv_simulated_driver MODULE driver/driver.c)
target_link_options(vkrmv_simulated_driver PRIVATE LINKER:-z,nodelete)

set(folder ${CMAKE_INSTALL_LIBDIR}/vkrmv)
foreach(target vkrmv_simulated_node vkrmv_simulated_driver)
    set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/vkrmv)
    target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    install(TARGETS ${target} LIBRARY DESTINATION ${folder} COMPONENT runtime)
endforeach()

set(data driver/simulated-driver.json node/simulated-dri)
file(COPY ${data} DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/vkrmv)
install(FILES driver/simulated-driver.json DESTINATION ${folder} COMPONENT runtime)
install(DIRECTORY node/simulated-dri DESTINATION ${folder} COMPONENT runtime)
