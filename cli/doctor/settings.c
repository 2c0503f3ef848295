/* The doctor's section on the settings: their values, their sources and their effect. */
#include "cli/doctor/checks.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/containers/arithmetic.h"
#include "base/program/columns.h"
#include "base/program/memory.h"
#include "cli/doctor/diagnosis.h"
#include "settings/output.h"
#include "settings/settings.h"
#include "trace/occupant.h"

#define COLUMN_WIDTH 16

static void report_warning(void *context, const char *message)
{
    diagnose(DIAGNOSIS_PROBLEM, "%s", message);
}

static void show_setting(const struct settings *settings, enum setting_id id)
{
    const struct setting_origin *origin = &settings->origin[id];
    char value[SETTINGS_TEXT_MAX];
    char *source = origin->source == SETTING_FROM_FILE
                       ? new_text("%s:%u", settings->file, origin->line)
                       : new_text("%s", origin->variable ? origin->variable : "default");

    setting_format(&settings_table[id], settings, value, sizeof(value));
    char *shown = printable_copy(*value ? value : "none");
    diagnose(DIAGNOSIS_DETAIL, "%-*s %s%*s %s", COLUMN_WIDTH, settings_table[id].key, shown,
             (int)excess_over(COLUMN_WIDTH, text_columns(shown)), "", source);
    free(shown);
    free(source);
}

static void check_files(const struct settings *settings)
{
    char path[SETTINGS_TEXT_MAX];

    if (*settings->file)
        diagnose(DIAGNOSIS_FINE, "the settings file is %s", settings->file);
    else
        diagnose(DIAGNOSIS_FINE, "no vk_layer_settings.txt applies");
    if (settings->file_is_vkconfigs)
        diagnose(DIAGNOSIS_DETAIL,
                 "it is vkconfig's, so `vkrmv run` turns on stacks and capture_at_exit regardless");

    bool hidden = false; /* Whether the places from here on come after the file that is read. */
    for (enum settings_place place = 0; place < SETTINGS_PLACE_COUNT; place++) {
        if (!settings_find_file(place, path))
            continue;
        char *read = realpath(settings->file, NULL), *found = realpath(path, NULL);
        if (read && found && strcmp(read, found) == 0) {
            hidden = true;
        } else if (!hidden) {
            diagnose(DIAGNOSIS_NOTE, "vkconfig's %s has only defaults, so it changes nothing",
                     path);
        } else {
            diagnose(DIAGNOSIS_NOTE, "%s is not read, since only the first file found is", path);
            diagnose(DIAGNOSIS_FIX,
                     "remove the first, or use VKRMV_* variables, which win over both");
        }
        free(read);
        free(found);
    }
}

/* Returns 0 if the file `path` and the folders above it could be made, or else errno's value. */
static int could_create(const char *path)
{
    char *folder = new_text("%s", path);
    int error = ENOENT;

    for (char *slash; error == ENOENT && (slash = strrchr(folder, '/')); *slash = '\0') {
        slash[1] = '\0';
        error = access(folder, W_OK | X_OK) == 0 ? 0 : errno;
    }
    free(folder);
    return error;
}

static void check_output(const struct settings *settings)
{
    const struct output_context example = {NULL, "PROGRAM", getpid(), time(NULL), settings->label};
    char path[PATH_MAX];
    const bool falls_back = output_falls_back(settings, NULL);
    const char *pattern = falls_back ? OUTPUT_FALLBACK : settings->output;
    int error = -output_path(path, sizeof(path), pattern, &example);
    const char *shown = error ? pattern : path;

    if (falls_back)
        diagnose(DIAGNOSIS_NOTE, "this folder cannot be written, so captures go to %s", pattern);
    if (error || (error = could_create(path))) {
        diagnose(DIAGNOSIS_PROBLEM, "cannot write %s: %s", shown, strerror(error));
        diagnose(DIAGNOSIS_FIX, "set VKRMV_OUTPUT to a folder that you can write to");
    } else if (trace_occupant_is_other(path)) {
        diagnose(DIAGNOSIS_PROBLEM, "the output %s is not a capture, so it cannot be replaced",
                 path);
        diagnose(DIAGNOSIS_FIX, "set VKRMV_OUTPUT to another name");
    } else {
        diagnose(DIAGNOSIS_FINE, "a program started here would write %s", path);
    }
}

static void check_effect(const struct settings *settings)
{
    if (!settings->capture_at_exit && !settings->frames.count && !*settings->trigger_file &&
        !settings->trigger_signal && !settings->trigger_key.keysym) {
        diagnose(DIAGNOSIS_NOTE, "capture_at_exit is off and no trigger is set");
        diagnose(DIAGNOSIS_FIX, "use `vkrmv trigger PID`, or a run may leave no capture");
    }
    if (strcmp(settings->process, "*") != 0)
        diagnose(DIAGNOSIS_NOTE, "only programs that match \"%s\" are recorded", settings->process);
}

void check_settings(void)
{
    struct settings settings;
    unsigned problems = diagnosis_problems();

    diagnosis_section("Settings");
    settings_load(&settings, NULL, report_warning, NULL);
    if (diagnosis_problems() > problems)
        diagnose(DIAGNOSIS_FIX, "correct or remove these; `man vkrmv` lists the settings");
    check_files(&settings);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        show_setting(&settings, id);
    check_output(&settings);
    check_effect(&settings);
}
