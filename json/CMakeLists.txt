# The layer's manifests. They name the library by a relative path, so a prefix can be moved.

include(Settings.cmake)

math(EXPR bits "${CMAKE_SIZEOF_VOID_P} * 8")
set(api_version 1.4.341)
if(bits EQUAL 32)
    set(suffix _32) # Both word sizes share one folder of manifests.
    # vkconfig 3 ignores library_arch. Of two manifests with one name it takes the higher version,
    # and else the newer file.
    set(api_version 1.4.340)
endif()

# Writes and installs vulkan/KIND_layer.d/FILE.json from layer.json.in and KIND.json.in.
function(add_manifest kind file name description)
    set(folder vulkan/${kind}_layer.d)
    file(RELATIVE_PATH library_path ${CMAKE_INSTALL_FULL_DATADIR}/${folder}
         ${CMAKE_INSTALL_FULL_LIBDIR}/libVkLayer_vkrmv_capture.so)
    file(READ ${kind}.json.in rest)
    string(REGEX REPLACE "\n$" "" rest "${rest}")
    string(CONFIGURE "${rest}" rest @ONLY)
    set(manifest ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/${folder}/${file}${suffix}.json)
    configure_file(layer.json.in ${manifest} @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kind}.json.in log_levels.json)
    install(FILES ${manifest} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()

describe_settings(settings reference)
# A test holds docs/settings.md to this table.
file(WRITE ${PROJECT_BINARY_DIR}/settings-reference.md "${reference}")

add_manifest(explicit VkLayer_vkrmv_capture VK_LAYER_VKRMV_capture
             "GPU memory capture for Radeon Memory Visualizer (vkrmv ${PROJECT_VERSION})")
# For VKRMV=1, which needs no layer path. It has a name of its own because the loader
# keeps one layer of each name, and would then ignore either VKRMV=1 or VK_INSTANCE_LAYERS.
add_manifest(implicit VkLayer_vkrmv_implicit VK_LAYER_VKRMV_implicit
             "Switches VK_LAYER_VKRMV_capture on when VKRMV=1 (vkrmv ${PROJECT_VERSION})")

file(GLOB schemas CONFIGURE_DEPENDS *.schema.json)
if(VKRMV_BUILD_CLI)
    install(FILES ${schemas} DESTINATION ${CMAKE_INSTALL_DATADIR}/vkrmv)
endif()
