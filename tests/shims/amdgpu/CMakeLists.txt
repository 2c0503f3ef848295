# For unit tests to link. scripts/with-amdgpu builds a copy of its own, so that it needs no build
# tree and never brings a sanitizer's runtime into the command it runs.
set(simulator ${PROJECT_SOURCE_DIR}/simulator)
file(GLOB sources CONFIGURE_DEPENDS *.c ${simulator}/profiles.c ${simulator}/node/*.c)
list(REMOVE_ITEM sources ${simulator}/node/hooks.c)
add_library(amdgpu_node SHARED ${sources})
set_target_properties(amdgpu_node PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(amdgpu_node PRIVATE ${DRM_INCLUDE_DIRS})
target_link_libraries(amdgpu_node PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
file(COPY ${simulator}/node/simulated-dri DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
