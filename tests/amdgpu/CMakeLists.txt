# scripts/with-amdgpu builds the library itself, so that it needs no build tree and never gets a
# sanitizer's runtime. This target is here for the compiler's warnings and for clang-tidy.
vkrmv_sources(sources)
add_library(amdgpu_node OBJECT ${sources})
target_link_libraries(amdgpu_node PRIVATE PkgConfig::DRM)
