#include "cli/run/environment.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "cli/input/locate.h"
#include "cli/input/variables.h"
#include "settings/output.h"

struct command_option setting_option_table[SETTING_COUNT + 1];

void setting_options_prepare(void)
{
    static char help[SETTING_COUNT][128];
    for (int id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &settings_table[id];
        const bool is_switch = setting->type == SETTING_TYPE_BOOL;
        const char *usual = id == SETTING_STACKS ? "true" : setting->default_text;
        snprintf(help[id], sizeof help[id], *usual ? "%s (default: %s)" : "%s%s", setting->help,
                 usual);
        if (setting->type != SETTING_TYPE_LEVEL) /* Which starts with a value. */
            *help[id] = (char)toupper(*help[id]);
        setting_option_table[id] = (struct command_option){
            .name = setting->flag,
            .letter = id == SETTING_OUTPUT ? 'o' : 0,
            .value = is_switch ? "BOOL" : setting->argument,
            .help = help[id],
            .implied = is_switch ? "true" : NULL,
        };
    }
}

static void pass_on(enum setting_id id, const char *value)
{
    variable_set(settings_table[id].variable, value);
}

static bool pass_on_flags(const struct arguments *arguments)
{
    for (int id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &settings_table[id];
        const char *value = argument(arguments, setting->flag);
        const char *problem = value ? setting_check(setting, value) : NULL;
        if (problem) {
            usage_error(arguments->command, "--%s \"%s\": %s", setting->flag, value, problem);
            return false;
        }
        if (value)
            pass_on(id, value);
    }
    return true;
}

static bool is_relative(const char *pattern)
{
    char first[PATH_MAX], second[PATH_MAX];
    return !output_expand(first, sizeof first, pattern, &(struct output_context){"/a"}) &&
           !output_expand(second, sizeof second, pattern, &(struct output_context){"/b"}) &&
           strcmp(first, second) != 0;
}

/* Anchors a path at this folder, wherever the command's processes go. */
static bool pass_on_path(enum setting_id id, const char *pattern)
{
    if (!is_relative(pattern))
        return true;
    char *folder = getcwd(NULL, 0);
    if (!folder) {
        say_error("cannot tell the current folder (%s); give --%s an absolute path",
                  strerror(errno), settings_table[id].flag);
        return false;
    }

    char *path = new_array(2 * strlen(folder) + strlen(pattern) + 2, 1), *end = path;
    for (const char *at = folder; *at; at++) {
        *end++ = *at;
        if (*at == '%')
            *end++ = '%';
    }
    while (!strncmp(pattern, "./", 2))
        pattern += 2;
    sprintf(end, "%s%s", folder[1] ? "/" : "", strcmp(pattern, ".") ? pattern : "");

    const char *problem = setting_check(&settings_table[id], path);
    if (problem)
        say_error("--%s \"%s\": %s", settings_table[id].flag, path, problem);
    else
        pass_on(id, path);
    free(path);
    free(folder);
    return !problem;
}

/* The layer warns of bad settings itself, except of the variables that are replaced here. */
static void warn_of_replaced(void *context, const char *message)
{
    static const enum setting_id replaced[] = {SETTING_OUTPUT, SETTING_STACKS,
                                               SETTING_CAPTURE_AT_EXIT};
    for (size_t i = 0; i < LENGTH(replaced); i++) {
        const char *variable = settings_table[replaced[i]].variable;
        const size_t length = strlen(variable);
        if (!strncmp(message, variable, length) && message[length] != '_' &&
            !isalnum((unsigned char)message[length]))
            say_warning("%s", message);
    }
}

/* DXVK and vkd3d-proton give Direct3D's names to Vulkan only in a debug mode, which is slow and
 * breaks some games. DXVK has one mode at a time, so the user's choice stays. */
static void ask_for_names(void)
{
    const char *mode = getenv("DXVK_DEBUG"), *options = getenv("VKD3D_CONFIG");
    char *more =
        new_text("%s%sdebug_utils", options ? options : "", options && *options ? "," : "");
    if (setenv("DXVK_DEBUG", "capture", !mode || !*mode) || setenv("VKD3D_CONFIG", more, 1))
        must(NULL);
    free(more);
}

bool environment_prepare(const struct arguments *arguments, struct settings *settings)
{
    /* Unless the user says otherwise, and whatever the program or an open vkconfig asks for. */
    static const enum setting_id switched_on[] = {SETTING_STACKS, SETTING_CAPTURE_AT_EXIT};
    if (!pass_on_flags(arguments))
        return false;
    settings_load(settings, NULL, warn_of_replaced, NULL);
    for (size_t i = 0; i < LENGTH(switched_on); i++) {
        const enum setting_source source = settings->origin[switched_on[i]].source;
        if (source == SETTING_FROM_DEFAULT ||
            (source == SETTING_FROM_FILE && settings->file_is_vkconfigs))
            pass_on(switched_on[i], "true");
    }
    if (output_falls_back(settings, NULL)) {
        say_warning("cannot write in this folder, so captures go to " OUTPUT_FALLBACK);
        pass_on(SETTING_OUTPUT, OUTPUT_FALLBACK);
    }
    settings_load(settings, NULL, NULL, NULL);

    /* A settings file in this folder is out of sight of a process that starts in another. */
    for (int id = 0; id < SETTING_COUNT; id++) {
        char value[SETTINGS_TEXT_MAX];
        if (settings->origin[id].source != SETTING_FROM_FILE)
            continue;
        setting_format(&settings_table[id], settings, value, sizeof value);
        pass_on(id, value);
    }
    if (!pass_on_path(SETTING_OUTPUT, settings->output) ||
        (*settings->trigger_file && !pass_on_path(SETTING_TRIGGER_FILE, settings->trigger_file)))
        return false;

    if (argument(arguments, "d3d-names"))
        ask_for_names();

    struct layer_location layer;
    const char *problem = locate_layer(&layer);
    if (!problem)
        problem = locate_enable_layer(&layer);
    if (problem)
        say_error("%s", problem);
    return !problem;
}
