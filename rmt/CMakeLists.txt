vkrmv_sources(sources)
add_library(rmt STATIC ${sources})
add_library(rmt::rmt ALIAS rmt)
# A shared library that links this one does not export it.
set_target_properties(rmt PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(rmt PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(rmt PRIVATE $<BUILD_INTERFACE:PkgConfig::ZSTD> $<INSTALL_INTERFACE:rmt::zstd>
                                  Threads::Threads)

# Both package files find the prefix from where they lie, so it can be moved.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rmt)
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(rmt.pc.in rmt.pc @ONLY)
write_basic_package_version_file(rmt-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS rmt EXPORT rmt-targets ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}
        COMPONENT development)
install(FILES rmt.h token.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/rmt COMPONENT development)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rmt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)
install(EXPORT rmt-targets NAMESPACE rmt:: DESTINATION ${package_folder} COMPONENT development)
install(FILES rmt-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/rmt-config-version.cmake
        DESTINATION ${package_folder} COMPONENT development)
