# Programs that live and die in ways that a script for `play` cannot express.

foreach(name steady awkward privileged heir interrupted own_stderr sandboxed sanitized)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE program_support)
endforeach()

# It does not depend on the loader or the layer, so its destructor may run after theirs.
add_library(farewell SHARED farewell.c)
target_link_libraries(awkward PRIVATE farewell)

add_executable(reload reload.c)
target_link_libraries(reload PRIVATE ${CMAKE_DL_LIBS})
