cmake_minimum_required(VERSION 3.18)
project(vkrmv VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Record, explain and gate a Vulkan program's use of GPU memory")

option(VKRMV_BUILD_CLI "Build the vkrmv command (needs libdw, json-c and libtracefs)" ON)
option(BUILD_TESTING "Build the tests (needs cmocka)" OFF)
option(VKRMV_WERROR "Treat compiler warnings as errors" OFF)
set(VKRMV_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")
set(VKRMV_VULKAN_HEADERS "" CACHE PATH "Folder that holds vulkan/vulkan.h, if not the system's")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Common.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(DRM REQUIRED IMPORTED_TARGET libdrm)

if(VKRMV_VULKAN_HEADERS)
    include_directories(BEFORE SYSTEM ${VKRMV_VULKAN_HEADERS})
else()
    find_path(VULKAN_INCLUDE_DIR vulkan/vk_layer.h REQUIRED)
    include_directories(SYSTEM ${VULKAN_INCLUDE_DIR})
endif()

set(rooms rmt base settings trace layer json)
if(VKRMV_BUILD_CLI)
    list(APPEND rooms simulator analysis output cli)
endif()
foreach(room ${rooms})
    add_subdirectory(${room})
endforeach()
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()

include(cmake/Packaging.cmake)
