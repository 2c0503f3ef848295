# The simulated node lies beneath libdrm in these tests, and hides any real GPU.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/layer/gpu/*.c)
add_library(gpu_under_test STATIC ${sources})
target_link_libraries(gpu_under_test PUBLIC amdgpu_node PkgConfig::DRM)
vkrmv_unit_tests(gpu_under_test)
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT SIMULATED_AMDGPU=rx-6800-xt-small-bar)
