# Compiler options and the layout of the build tree, for every target.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out like an installed prefix, so both are found the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 VKRMV_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wno-unused-parameter
                    -Wno-missing-field-initializers
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
# Nothing interposes our functions, so position-independent code may inline them.
add_compile_options(-fno-semantic-interposition)
if(VKRMV_WERROR)
    add_compile_options(-Werror)
endif()
if(VKRMV_SANITIZE)
    add_compile_options(-fsanitize=${VKRMV_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    # clang's check also objects to NULL + 0, with which every loop over an empty array begins.
    add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
    add_link_options(-fsanitize=${VKRMV_SANITIZE})
endif()

# Sets `variable` to every C file in and below the current folder: the tree is the list of sources.
function(vkrmv_sources variable)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS *.c)
    set(${variable} ${found} PARENT_SCOPE)
endfunction()
