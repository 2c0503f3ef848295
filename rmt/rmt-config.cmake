# For find_package(rmt). Defines the target rmt::rmt.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

find_library(RMT_ZSTD_LIBRARY zstd)
if(NOT RMT_ZSTD_LIBRARY)
    set(rmt_FOUND FALSE)
    set(rmt_NOT_FOUND_MESSAGE "rmt needs libzstd, which was not found")
    return()
endif()

if(NOT TARGET rmt::zstd)
    add_library(rmt::zstd UNKNOWN IMPORTED)
    set_target_properties(rmt::zstd PROPERTIES IMPORTED_LOCATION ${RMT_ZSTD_LIBRARY})
endif()
include(${CMAKE_CURRENT_LIST_DIR}/rmt-targets.cmake)
