# What an installed copy needs besides the targets' own install rules, and the packages.

# The command finds its layer by this path, so a prefix can be moved.
if(TARGET vkrmv)
    file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
    set_property(SOURCE cli/locate.c DIRECTORY cli
                 APPEND PROPERTY COMPILE_DEFINITIONS VKRMV_BIN_TO_DATA="${bin_to_data}")
endif()
