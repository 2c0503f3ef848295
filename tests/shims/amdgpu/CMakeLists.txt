# For unit tests to link. scripts/with-amdgpu builds a copy of its own, so that it needs no build
# tree and never brings a sanitizer's runtime into the command it runs.
vkrmv_sources(sources)
add_library(amdgpu_node SHARED ${sources})
set_target_properties(amdgpu_node PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(amdgpu_node PRIVATE ${DRM_INCLUDE_DIRS})
target_link_libraries(amdgpu_node PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(amdgpu_node INTERFACE AMDGPU_NODE_DRI="${CMAKE_CURRENT_SOURCE_DIR}/dri")
