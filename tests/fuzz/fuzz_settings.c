/* The input is a settings file, and then a budget file. */
#include <string.h>

#include "analysis/gate/budget.h"
#include "settings/output.h"
#include "settings/sources.h"
#include "tests/fuzz/support.h"

static void check_warning(void *context, const char *message)
{
    for (REQUIRE(*message); *message; message++)
        REQUIRE((unsigned char)*message >= ' ');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct settings settings;
    static char text[2 * SETTINGS_TEXT_MAX];
    struct settings_loader *loader = settings_begin(&settings);
    REQUIRE(loader);
    settings_read_content(loader, data, size);
    settings_finish(loader, check_warning, NULL);
    REQUIRE(settings.max_history >= SETTINGS_MIN_HISTORY && settings.log_level <= LOG_LEVEL_DEBUG);
    for (int i = 0; i < SETTING_COUNT; i++)
        setting_format(&settings_table[i], &settings, text, sizeof text);
    frame_set_contains(&settings.frames, size);
    settings_match_process(&settings, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa Game.exe");
    if (!output_path(text, sizeof text, settings.output, &(struct output_context){.folder = "/"}))
        REQUIRE(*text == '/');

    struct budget budget = {0};
    struct error error;
    if (budget_parse(&budget, "budget.ini", (const char *)data, size, &error))
        REQUIRE(strstr(error.message, "budget.ini"));
    budget_free(&budget);
    return 0;
}
