/* The rows of table.def as an array, and finding one by its name. */
#include "settings/sources.h"

#define SETTING(ID, member, flag_, TYPE, default_, view, label_, help_, description_) \
    [SETTING_##ID] = {                                                                \
        .key = #member,                                                               \
        .flag = flag_,                                                                \
        .variable = "VKRMV_" #ID,                                                     \
        .khronos_variable = "VK_VKRMV_CAPTURE_" #ID,                                  \
        .type = SETTING_TYPE_##TYPE,                                                  \
        .argument = SETTING_TYPE_##TYPE == SETTING_TYPE_BOOL ? NULL : #TYPE,          \
        .default_text = default_,                                                     \
        .label = label_,                                                              \
        .help = help_,                                                                \
        .description = description_,                                                  \
        .offset = offsetof(struct settings, member),                                  \
    },

const struct setting settings_table[SETTING_COUNT] = {
#include "settings/table.def"
};

const struct setting *setting_find_slice(struct slice key)
{
    for (const struct setting *row = settings_table; row < settings_table + SETTING_COUNT; row++) {
        if (slice_is(key, row->key) || slice_is(key, row->flag))
            return row;
    }
    return NULL;
}

const struct setting *setting_find(const char *key)
{
    return setting_find_slice(slice_of(key));
}
