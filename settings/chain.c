/* Settings that the program passes to vkCreateInstance. They are turned into text, so that they go
 * through the same parsers as everything else. */
#include "settings/sources.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "settings/extension.h"

#define TEXT_SIZE (SETTINGS_TEXT_MAX + 1)

static const struct setting_origin origin = {.source = SETTING_FROM_PROGRAM};

static const char *check_type(const struct setting *setting, const struct layer_setting *given)
{
    bool is_list = setting->type == SETTING_TYPE_FRAMES || setting->type == SETTING_TYPE_PATTERNS;
    bool takes_numbers = setting->type == SETTING_TYPE_BOOL || setting->type == SETTING_TYPE_SIZE ||
                         setting->type == SETTING_TYPE_SIGNAL ||
                         setting->type == SETTING_TYPE_FRAMES;

    if (given->count > 1 && !is_list)
        return "takes one value";
    if (given->type == LAYER_SETTING_STRING)
        return NULL;
    if (given->type > LAYER_SETTING_UINT64 || !takes_numbers ||
        (given->type == LAYER_SETTING_BOOL32 && setting->type != SETTING_TYPE_BOOL))
        return "has the wrong VkLayerSettingTypeEXT; a string always works";
    if (given->count > 1 && given->count % 3)
        return "integers come in threes: first, count and step";
    return NULL;
}

static int format_value(const struct layer_setting *given, uint32_t i, char *text, size_t size)
{
    const char *string;

    switch (given->type) {
    case LAYER_SETTING_BOOL32:
    case LAYER_SETTING_UINT32:
        return snprintf(text, size, "%" PRIu32, ((const uint32_t *)given->values)[i]);
    case LAYER_SETTING_INT32:
        return snprintf(text, size, "%" PRId32, ((const int32_t *)given->values)[i]);
    case LAYER_SETTING_INT64:
        return snprintf(text, size, "%" PRId64, ((const int64_t *)given->values)[i]);
    case LAYER_SETTING_UINT64:
        return snprintf(text, size, "%" PRIu64, ((const uint64_t *)given->values)[i]);
    case LAYER_SETTING_STRING:
        string = ((const char *const *)given->values)[i];
        return snprintf(text, size, "%s", string ? string : "");
    default:
        return snprintf(text, size, "?");
    }
}

static void read_setting(struct settings_loader *loader, const struct setting *setting,
                         const struct layer_setting *given)
{
    const char *problem = check_type(setting, given);
    char *text = calloc(1, TEXT_SIZE);
    size_t used = 0;

    if (!text) {
        settings_offer_bad(loader, setting, slice_of(""), origin, "out of memory");
        return;
    }
    for (uint32_t i = 0; i < given->count && used + 1 < TEXT_SIZE; i++) {
        /* Khronos's library reads integers as first, count and step. */
        if (i)
            text[used++] = given->type != LAYER_SETTING_STRING && !problem && i % 3 ? '-' : ',';
        used += (size_t)format_value(given, i, text + used, TEXT_SIZE - used);
    }
    if (problem)
        settings_offer_bad(loader, setting, slice_of(text), origin, problem);
    else
        settings_offer(loader, setting, slice_of(text), origin);
    free(text);
}

void settings_read_chain(struct settings_loader *loader, const void *chain)
{
    bool seen[SETTING_COUNT] = {false};

    for (const VkBaseInStructure *link = chain; link; link = link->pNext) {
        const struct layer_settings_info *info = (const void *)link;

        if (link->sType != LAYER_SETTINGS_STRUCTURE_TYPE || !info->settings)
            continue;
        for (uint32_t i = 0; i < info->count; i++) {
            const struct layer_setting *given = &info->settings[i];

            if (!given->layer || !given->name ||
                !slice_is(slice_of(given->layer), SETTINGS_LAYER_NAME))
                continue;
            const struct setting *setting = setting_find(given->name);
            if (!setting) {
                settings_warn_unknown(loader, slice_of(given->name), slice_of(given->name), origin);
            } else if (given->count && given->values && !seen[setting - settings_table]) {
                seen[setting - settings_table] = true; /* The first wins, as in Khronos's layers. */
                read_setting(loader, setting, given);
            }
        }
    }
}
