#include "cli/locate.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <json-c/json.h>

#include "settings/settings.h"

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
    if (!resolve_beside(executable, VKRMV_BIN_TO_DATA "/vulkan/explicit_layer.d", location->folder))
        return failure("cannot find the layer in %s: %s; vkrmv works only from inside its prefix, "
                       "so link to it instead of copying it",
                       location->folder, strerror(errno));
    if (snprintf(location->manifest, PATH_MAX, "%s/%s", location->folder, MANIFEST) >= PATH_MAX)
        return failure("the path of %s is too long", location->folder);
    return locate_library(location->manifest, location->library);
}

/* Makes `item` the first of the list in `variable`, and its only occurrence. */
static bool put_first(const char *variable, const char *item, char separator)
{
    const char *old = getenv(variable);
    char *list = malloc(strlen(item) + (old ? strlen(old) : 0) + 2);

    if (!list)
        return false;
    char *end = stpcpy(list, item);
    while (old && *old) {
        size_t length = (size_t)(strchrnul(old, separator) - old);

        if (length && (length != strlen(item) || memcmp(old, item, length) != 0)) {
            *end++ = separator;
            end = mempcpy(end, old, length);
        }
        old += length + (old[length] != '\0');
    }
    *end = '\0';

    bool done = setenv(variable, list, 1) == 0;
    free(list);
    return done;
}

const char *locate_enable_layer(const struct layer_location *location)
{
    if (strchr(location->folder, ':'))
        return "the Vulkan loader cannot search a folder with ':' in its path; move vkrmv's prefix";

    bool done = put_first("VK_INSTANCE_LAYERS", SETTINGS_LAYER_NAME, ':') &&
                put_first("VK_ADD_LAYER_PATH", location->folder, ':');
    /* This one replaces the whole search, VK_ADD_LAYER_PATH included. */
    if (getenv("VK_LAYER_PATH"))
        done = done && put_first("VK_LAYER_PATH", location->folder, ':');
    /* Loaders before 1.3.262 make an exception for ENABLE, later ones for ALLOW. */
    if (getenv("VK_LOADER_LAYERS_DISABLE"))
        done = done && put_first("VK_LOADER_LAYERS_ENABLE", SETTINGS_LAYER_NAME, ',') &&
               put_first("VK_LOADER_LAYERS_ALLOW", SETTINGS_LAYER_NAME, ',');
    /* The implicit layer may be another installed copy, which would record alongside this one. */
    unsetenv("VKRMV");
    return done ? NULL : "out of memory";
}
