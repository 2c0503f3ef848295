/* Configures the layer through VK_EXT_layer_settings, and makes one allocation of 1 MiB.
 *
 *     layer_settings [--enable-extension] KEY=VALUE...
 *
 * `true` and `false` are passed as booleans, and everything else as a string. */
#include <string.h>

#include "settings/extension.h"
#include "settings/settings.h"
#include "tests/programs/support/gpu.h"

int main(int argc, char **argv)
{
    static const VkBool32 booleans[] = {VK_FALSE, VK_TRUE};
    struct layer_setting settings[SETTING_COUNT];
    const char *values[SETTING_COUNT];
    struct layer_settings_info info = {LAYER_SETTINGS_STRUCTURE_TYPE, .settings = settings};
    const char *const *extension = NAMES("VK_EXT_layer_settings");
    struct gpu_options options = {.instance_next = &info};
    struct gpu gpu;

    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--enable-extension") == 0) {
            options.instance_extensions = extension;
            continue;
        }
        const char *key = strsep(&argv[i], "=");
        CHECK(argv[i] && info.count < SETTING_COUNT);
        bool is_true = strcmp(argv[i], "true") == 0;
        bool is_boolean = is_true || strcmp(argv[i], "false") == 0;

        values[info.count] = argv[i];
        settings[info.count] = (struct layer_setting){
            SETTINGS_LAYER_NAME, key, is_boolean ? LAYER_SETTING_BOOL32 : LAYER_SETTING_STRING, 1,
            is_boolean ? (const void *)&booleans[is_true] : (const void *)&values[info.count]};
        info.count++;
    }
    gpu_open(&gpu, &options);
    vkFreeMemory(gpu.device, gpu_allocate(&gpu, 1 << 20, 0), NULL);
    gpu_close(&gpu);
    return 0;
}
