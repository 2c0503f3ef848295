#include "cli/run/destination.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/system/file.h"
#include "cli/input/variables.h"
#include "settings/output.h"
#include "trace/occupant.h"
#include "trace/run_lock.h"

#define STEAM_SHARED_PATHS "PRESSURE_VESSEL_FILESYSTEMS_RW"

bool destination_check(const struct settings *settings, const char *command)
{
    /* A name that depends on the process is not known yet. The layer then takes another. */
    const struct output_context context = {.program = basename(command), .label = settings->label};
    char path[PATH_MAX];
    if (output_path(path, sizeof path, settings->output, &context) ||
        !trace_occupant_is_other(path))
        return true;

    say_error("the output %s is not a %s, so it is kept; give another name with -o", path,
              path_is_special(path) ? "regular file" : "capture");
    return false;
}

/* Steam's container has a root of its own, where a folder that is not shared is lost at exit. */
static void share_with_steam(const char *path)
{
    if (strchr(path, ':') || !strcmp(path, "/") || access(path, F_OK))
        return;
    const char *others = getenv(STEAM_SHARED_PATHS);
    const int length = (int)strlen(path) - (path[strlen(path) - 1] == '/');
    char *list =
        new_text("%s%s%.*s", others ? others : "", others && *others ? ":" : "", length, path);
    variable_set(STEAM_SHARED_PATHS, list);
    free(list);
}

void destination_prepare(const struct settings *settings, const struct run_log *log)
{
    char folder[PATH_MAX];
    trace_run_lock(log->id, "/");
    if (!output_folder(folder, settings->output)) {
        file_make_folders(folder); /* If this fails, the layer says why. */
        trace_run_lock(log->id, folder);
        share_with_steam(folder);
    }
    if (*settings->trigger_file && !output_folder(folder, settings->trigger_file)) {
        file_make_folders(folder); /* A folder that is made later cannot be shared. */
        share_with_steam(folder);
    }
    share_with_steam(log->path);
}
