# What an installed copy needs besides the targets' own install rules, and the packages:
# `cpack --config build/CPackConfig.cmake` makes a .deb and a tarball.

add_subdirectory(cli/doctor/probe)

# The command finds its layer by this path, so a prefix can be moved.
if(TARGET vkrmv)
    file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
    set_property(SOURCE cli/input/locate.c DIRECTORY cli
                 APPEND PROPERTY COMPILE_DEFINITIONS VKRMV_BIN_TO_DATA="${bin_to_data}")
    add_dependencies(vkrmv vkrmv-probe)
    add_subdirectory(cli/manual)
    file(GLOB pages CONFIGURE_DEPENDS README.md CHANGELOG.md LICENSE)
    install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_DOCDIR})
    install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
endif()

# The tarball brings the command's libraries. The folder does not exist in any other installation.
if(TARGET vkrmv AND NOT CMAKE_CROSSCOMPILING)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET vkrmv APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib}/vkrmv/bundled)
    set_property(TARGET vkrmv PROPERTY BUILD_WITH_INSTALL_RPATH ON)
    # Unlike DT_RUNPATH, DT_RPATH also applies to what libdw needs. It outranks LD_LIBRARY_PATH too,
    # where a launcher may have put older libraries.
    set_property(TARGET vkrmv APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
    set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Bundle.cmake)
    set(CPACK_VKRMV_COMMAND ${CMAKE_INSTALL_BINDIR}/vkrmv)
    set(CPACK_VKRMV_LIBRARIES ${CMAKE_INSTALL_LIBDIR}/vkrmv/bundled)
    set(CPACK_VKRMV_LICENCES ${CMAKE_INSTALL_DOCDIR}/bundled)
endif()

set(CPACK_GENERATOR TGZ)
find_program(DPKG_PROGRAM dpkg)
if(DPKG_PROGRAM)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The vkrmv project")
set(CPACK_PACKAGE_VENDOR "The vkrmv project")
set(CPACK_PACKAGE_DESCRIPTION
    "A Vulkan layer records what an unmodified program does with GPU memory into
captures for AMD's Radeon Memory Visualizer. The vkrmv command explains them,
judges them in CI and exports them to other tools.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1)

if(TARGET vkrmv)
    set(CPACK_PACKAGE_NAME vkrmv)
    # Loaded on demand, so dpkg-shlibdeps does not see them.
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libtracefs1, libtraceevent1")
else()
    # The layer alone. The 32-bit one shares no file with the whole 64-bit package.
    math(EXPR bits "${CMAKE_SIZEOF_VOID_P} * 8")
    set(CPACK_PACKAGE_NAME vkrmv-layer${bits})
    foreach(room layer json cli/doctor/probe)
        list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR}/${room} ${room} ALL /)
    endforeach()
endif()

if(CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR MATCHES "^i.86$")
    # dpkg-shlibdeps knows only the packages of the machine that builds.
    set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE i386)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libc6, libdrm2, libzstd1")
else()
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_PACKAGE_FILE_NAME
    ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})

include(CPack)
