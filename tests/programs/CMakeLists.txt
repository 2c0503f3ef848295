# Each C file here is a program. The files in a folder of the same name are further parts of it.

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(program_support STATIC ${support})
target_link_libraries(program_support PUBLIC PkgConfig::VULKAN Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    file(GLOB parts CONFIGURE_DEPENDS ${name}/*.c)
    add_executable(${name} ${source} ${parts})
    target_link_libraries(${name} PRIVATE program_support)
endforeach()

target_link_libraries(inventory PRIVATE vkrmv_trace)
target_link_libraries(use_table PRIVATE vkrmv_trace)
