# A toolchain file for the 32-bit x86 layer, which installs beside the 64-bit one:
#
#     cmake -S . -B build32 -DCMAKE_TOOLCHAIN_FILE=cmake/i386.cmake

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_C_FLAGS_INIT -m32)
set(CMAKE_CXX_FLAGS_INIT -m32)

set(CMAKE_INSTALL_LIBDIR lib32 CACHE PATH "Apart from the 64-bit libraries")
set(VKRMV_BUILD_CLI OFF CACHE BOOL "The 64-bit command reads what the 32-bit layer writes")

# Where Debian, Arch and Fedora describe their 32-bit libraries, in that order.
if(NOT DEFINED ENV{PKG_CONFIG_LIBDIR})
    set(ENV{PKG_CONFIG_LIBDIR}
        /usr/lib/i386-linux-gnu/pkgconfig:/usr/lib32/pkgconfig:/usr/lib/pkgconfig)
endif()
