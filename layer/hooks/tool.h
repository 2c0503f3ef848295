/* The extensions that the layer offers whatever the driver does: VK_EXT_tooling_info, to say that
 * it is there, and VK_EXT_debug_marker, so that older programs name their objects. */
#pragma once

#include <vulkan/vulkan.h>

/* A function that does nothing, if `name` is a command of VK_EXT_debug_marker. Otherwise NULL. */
PFN_vkVoidFunction idle_marker_command(const char *name);
