#include "cli/input/locate.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <json-c/json.h>

#include "base/program/memory.h"
#include "base/text/slice.h"
#include "cli/input/variables.h"
#include "settings/settings.h"

#define MANIFEST_FOLDER "/vulkan/explicit_layer.d"
#define MANIFEST (sizeof(void *) == 4 ? LOCATE_MANIFEST_32 : LOCATE_MANIFEST_64)

__attribute__((format(printf, 1, 2))) static const char *failure(const char *format, ...)
{
    static char message[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    return message;
}

/* Resolves `name` from the folder of `file`. On failure, sets errno and leaves the path tried. */
static bool resolve_beside(const char *file, const char *name, char path[PATH_MAX])
{
    const char *slash = *name == '/' ? NULL : strrchr(file, '/');
    char resolved[PATH_MAX];

    if (snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, name) >=
        PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (!realpath(path, resolved))
        return false;
    memcpy(path, resolved, strlen(resolved) + 1);
    return true;
}

const char *locate_library(const char *manifest, char library[PATH_MAX])
{
    if (access(manifest, R_OK) != 0)
        return failure("cannot read the layer's manifest %s: %s", manifest, strerror(errno));

    json_object *root = json_object_from_file(manifest), *name = NULL;
    const char *problem = NULL;
    if (!root || json_pointer_get(root, "/layer/library_path", &name) != 0 ||
        !json_object_is_type(name, json_type_string))
        problem = failure("the layer's manifest %s is damaged", manifest);
    else if (!resolve_beside(manifest, json_object_get_string(name), library))
        problem = failure("cannot find the layer's library %s: %s", library, strerror(errno));
    json_object_put(root);
    return problem;
}

const char *locate_layer(struct layer_location *location)
{
    char executable[PATH_MAX];

    if (!realpath("/proc/self/exe", executable))
        return failure("cannot tell where vkrmv is: /proc/self/exe: %s", strerror(errno));
    if (!resolve_beside(executable, VKRMV_BIN_TO_DATA MANIFEST_FOLDER, location->folder))
        return failure("cannot find the layer in %s: %s; vkrmv works only from inside its prefix, "
                       "so link to it instead of copying it",
                       location->folder, strerror(errno));
    if (snprintf(location->manifest, PATH_MAX, "%s/%s", location->folder, MANIFEST) >= PATH_MAX)
        return failure("the path of %s is too long", location->folder);
    return locate_library(location->manifest, location->library);
}

char *locate_companion(const char *library, const char *name)
{
    return new_text("%.*s/vkrmv/%s", (int)(strrchr(library, '/') - library), library, name);
}

static const char *variable_or(const char *variable, const char *fallback)
{
    const char *value = getenv(variable);

    return value && *value ? value : fallback;
}

/* Whether `below`, in any of a list of folders, holds a manifest of ours that is not this one. */
static bool holds_other_copy(const char *folders, const char *below, const char *manifest)
{
    bool found = false;

    for (struct slice rest = slice_of(folders); !found && rest.at < rest.end;) {
        struct slice folder = slice_split(&rest, ":");
        char *path = new_text("%.*s%s/%s", (int)slice_length(folder), folder.at, below, MANIFEST);
        char *resolved = realpath(path, NULL);

        found = resolved && strcmp(resolved, manifest) != 0;
        free(resolved);
        free(path);
    }
    return found;
}

static const char *data_folders(void)
{
    return variable_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share");
}

/* For loaders without VK_ADD_LAYER_PATH, such as 1.3.204. Later ones drop the repeated folder. */
static void add_data_folder(const struct layer_location *location)
{
    const int length = (int)(strlen(location->folder) - strlen(MANIFEST_FOLDER));
    char *ours = new_text(":%.*s:", length, location->folder);
    char *all = new_text(":%s:", data_folders());

    if (length > 0 && !strstr(all, ours)) {
        char *list = new_text("%s:%.*s", data_folders(), length, location->folder);

        setenv("XDG_DATA_DIRS", list, 1);
        free(list);
    }
    free(all);
    free(ours);
}

/* Of two manifests with one name, loader 1.4 takes the first it finds and 1.3.239 the last, so ours
 * must be at both ends of the search. The second mention is spelt differently, since the loader
 * drops a repeated folder. It is made only when needed: 1.3.239 also orders layers as it finds
 * them, so this puts ours below the others. */
static void outrank_other_copies(const struct layer_location *location)
{
    const char *home = variable_or("HOME", ""), *only = getenv("VK_LAYER_PATH");
    const char *data = data_folders();
    char *standard = new_text(
        "%s:%s/.config:%s:/etc:%s:%s/.local/share:%s", variable_or("XDG_CONFIG_HOME", ""), home,
        variable_or("XDG_CONFIG_DIRS", "/etc/xdg"), variable_or("XDG_DATA_HOME", ""), home, data);
    char *again = new_text(only ? "%s/." : "%s/../..", location->folder);

    if (only) {
        if (holds_other_copy(only, "", location->manifest))
            variable_add(LIST_BACK, "VK_LAYER_PATH", again, ":");
    } else if (holds_other_copy(standard, MANIFEST_FOLDER, location->manifest) ||
               holds_other_copy(variable_or("VK_ADD_LAYER_PATH", ""), "", location->manifest)) {
        setenv("XDG_DATA_DIRS", data, 1);
        variable_add(LIST_BACK, "XDG_DATA_DIRS", again, ":");
    }
    free(again);
    free(standard);
}

char *locate_vkconfig(int version)
{
    const char *data = variable_or("XDG_DATA_HOME", NULL);
    char *path = new_text("%s%s/vulkan/%s", data ? data : variable_or("HOME", ""),
                          data ? "" : "/.local/share",
                          version == 2 ? "implicit_layer.d/VkLayer_override.json"
                                       : "loader_settings.d/vk_loader_settings.json");

    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static bool is_vkconfig_open(void)
{
    char *second = locate_vkconfig(2), *third = locate_vkconfig(3);
    const bool open = second || third;

    free(second);
    free(third);
    return open;
}

static void exempt_from_disabling(const char *layer)
{
    /* Loaders before 1.3.262 make an exception for ENABLE, later ones for ALLOW. */
    if (getenv("VK_LOADER_LAYERS_DISABLE")) {
        variable_add(LIST_FRONT, "VK_LOADER_LAYERS_ENABLE", layer, ",");
        variable_add(LIST_FRONT, "VK_LOADER_LAYERS_ALLOW", layer, ",");
    }
}

/* vkconfig can replace the search for explicit layers, or name another copy of ours. The implicit
 * layer gets past both, and leaves the layers that vkconfig switches on as they are. */
static void enable_implicit_layer(const struct layer_location *location)
{
    const int length = (int)(strlen(location->folder) - strlen(MANIFEST_FOLDER));
    char *folder = new_text("%.*s/vulkan/implicit_layer.d", length, location->folder);

    variable_add(LIST_FRONT, "VK_ADD_IMPLICIT_LAYER_PATH", folder, ":");
    add_data_folder(location);
    exempt_from_disabling(LOCATE_IMPLICIT_LAYER);
    setenv("VKRMV", "1", 1);
    unsetenv("VKRMV_DISABLE");
    free(folder);
}

const char *locate_enable_layer(const struct layer_location *location)
{
    if (strchr(location->folder, ':'))
        return "the Vulkan loader cannot search a folder with ':' in its path; move vkrmv's prefix";

    variable_add(LIST_FRONT, "VK_INSTANCE_LAYERS", SETTINGS_LAYER_NAME, ":");
    variable_add(LIST_FRONT, "VK_ADD_LAYER_PATH", location->folder, ":");
    /* This one replaces the whole search, VK_ADD_LAYER_PATH included. */
    if (getenv("VK_LAYER_PATH"))
        variable_add(LIST_FRONT, "VK_LAYER_PATH", location->folder, ":");
    else
        add_data_folder(location);
    outrank_other_copies(location);
    exempt_from_disabling(SETTINGS_LAYER_NAME);
    /* The implicit layer may be another installed copy, which would record in place of this one. */
    unsetenv("VKRMV");
    if (is_vkconfig_open())
        enable_implicit_layer(location);
    return NULL;
}
