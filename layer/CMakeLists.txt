vkrmv_sources(sources)
add_library(VkLayer_vkrmv_capture MODULE ${sources})
set_target_properties(VkLayer_vkrmv_capture PROPERTIES C_VISIBILITY_PRESET hidden
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_definitions(VkLayer_vkrmv_capture PRIVATE VK_NO_PROTOTYPES=)
target_link_libraries(VkLayer_vkrmv_capture PRIVATE vkrmv_trace vkrmv_settings PkgConfig::DRM
                      ${CMAKE_DL_LIBS})
# nodelete: the loader unloads layers with each instance, but a capture spans the process.
target_link_options(VkLayer_vkrmv_capture PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-z,nodelete LINKER:-z,now LINKER:--as-needed)
# Every file that the layer opens goes through sandbox.c.
target_link_options(VkLayer_vkrmv_capture PRIVATE
                    LINKER:--wrap=open64 LINKER:--wrap=fopen64 LINKER:--wrap=opendir
                    LINKER:--wrap=dlopen LINKER:--wrap=iconv_open)
if(VKRMV_SANITIZE)
    target_compile_definitions(VkLayer_vkrmv_capture PRIVATE VKRMV_SANITIZED)
else()
    target_link_options(VkLayer_vkrmv_capture PRIVATE LINKER:--no-undefined)
endif()
install(TARGETS VkLayer_vkrmv_capture LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT runtime)
