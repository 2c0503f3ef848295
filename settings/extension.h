/* VK_EXT_layer_settings' structures under our own names, since headers before 1.3.272 lack them. */
#pragma once

#include <stddef.h>

#include <vulkan/vulkan_core.h>

#define LAYER_SETTINGS_STRUCTURE_TYPE ((VkStructureType)1000496000)

enum layer_setting_type {
    LAYER_SETTING_BOOL32,
    LAYER_SETTING_INT32,
    LAYER_SETTING_INT64,
    LAYER_SETTING_UINT32,
    LAYER_SETTING_UINT64,
    LAYER_SETTING_FLOAT32,
    LAYER_SETTING_FLOAT64,
    LAYER_SETTING_STRING,
};

struct layer_setting {
    const char *layer, *name;
    uint32_t type, count;
    const void *values;
};

struct layer_settings_info {
    VkStructureType structure_type;
    const void *next;
    uint32_t count;
    const struct layer_setting *settings;
};

#ifdef VK_EXT_layer_settings
_Static_assert(LAYER_SETTINGS_STRUCTURE_TYPE == VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT &&
                   (int)LAYER_SETTING_STRING == (int)VK_LAYER_SETTING_TYPE_STRING_EXT &&
                   (int)LAYER_SETTING_UINT32 == (int)VK_LAYER_SETTING_TYPE_UINT32_EXT,
               "constants differ from Vulkan's");
_Static_assert(sizeof(struct layer_setting) == sizeof(VkLayerSettingEXT) &&
                   offsetof(struct layer_setting, count) ==
                       offsetof(VkLayerSettingEXT, valueCount) &&
                   offsetof(struct layer_settings_info, settings) ==
                       offsetof(VkLayerSettingsCreateInfoEXT, pSettings),
               "layout differs from Vulkan's");
#endif
