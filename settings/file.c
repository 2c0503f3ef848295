/* vk_layer_settings.txt: where it is, and what its lines mean. */
#include "base/text/lines.h"
#include "settings/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "vk_layer_settings.txt"
#define PATH_VARIABLE "VK_LAYER_SETTINGS_PATH"

static const struct setting_origin whole_file = {.source = SETTING_FROM_FILE};

static void read_value(struct settings_loader *loader, const struct setting *setting,
                       struct slice text, struct setting_origin origin)
{
    struct slice value = text = slice_trim(text);

    if (lines_unquote(&value, "#") != QUOTED) {
        struct slice comment = text;

        value = slice_trim(slice_split(&comment, "#"));
        /* Cutting `~/c#/game.rmv` short would put the capture where nobody looks. */
        if (setting->type == SETTING_TYPE_PATH && slice_length(value) && value.end + 1 < text.end &&
            *value.end == '#' && value.end[1] != ' ')
            settings_warn(loader, text, origin, "# starts a comment; quote the path to keep it");
    }
    if (memchr(value.at, '\0', slice_length(value)))
        settings_offer_bad(loader, setting, value, origin, "holds a NUL byte");
    else if (slice_length(value))
        settings_offer(loader, setting, value, origin);
    else
        settings_withdraw(loader, setting);
}

/* The file is shared by all layers, so most unknown names belong to another one. */
static bool is_meant_for_us(struct slice name, struct slice *key)
{
    *key = name;
    struct slice layer = slice_split(key, ".");

    if (layer.end == name.end)
        *key = name;
    return slice_contains(layer, "vkrmv") || slice_distance(layer, "vkrmv_capture") <= 2 ||
           setting_find_slice(name);
}

static void read_line(struct settings_loader *loader, struct slice line, unsigned number)
{
    struct setting_origin origin = {.source = SETTING_FROM_FILE, .line = number};
    struct slice value = line = slice_trim(line), name = slice_split(&value, "=#"), key;
    bool assigns = name.end < line.end && *name.end == '=';

    name = slice_trim(name);
    if (slice_take(&line, ";") || slice_take(&line, "//") || !is_meant_for_us(name, &key))
        return;
    if (!assigns) {
        settings_warn(loader, name, origin, "expected " SETTINGS_FILE_PREFIX "KEY = VALUE");
        return;
    }

    struct slice rest = name;
    const struct setting *setting =
        slice_take(&rest, SETTINGS_FILE_PREFIX) ? setting_find_slice(slice_trim(rest)) : NULL;
    if (setting)
        read_value(loader, setting, value, origin);
    else
        settings_warn_unknown(loader, name, key, origin);
}

void settings_read_content(struct settings_loader *loader, const void *content, size_t size)
{
    char *text = size <= SETTINGS_FILE_MAX ? malloc(2 * size + 1) : NULL;

    if (!text) {
        settings_warn(loader, slice_of(FILE_NAME), whole_file,
                      size <= SETTINGS_FILE_MAX ? "out of memory" : "larger than 1 MiB (ignored)");
        return;
    }

    struct slice rest = {text, lines_decode(content, size, text)};
    for (unsigned number = 1; rest.at < rest.end; number++)
        read_line(loader, lines_next(&rest), number);
    free(text);
}

/* Reads one byte more than the limit allows, if there is one. Returns the size or -errno. */
static ssize_t read_all(const char *path, char *content)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    ssize_t size = 0, got = 1;

    if (fd < 0)
        return -errno;
    while (got && size >= 0 && size <= SETTINGS_FILE_MAX) {
        got = read(fd, content + size, SETTINGS_FILE_MAX + 1 - size);
        if (got >= 0)
            size += got;
        else if (errno != EINTR)
            size = -errno;
    }
    close(fd);
    return size;
}

/* Whether FOLDER/NAME, which is left in `path`, is a regular file. */
static bool is_file(char *path, const char *folder, const char *name)
{
    struct stat status;

    return folder && *folder &&
           snprintf(path, SETTINGS_TEXT_MAX, "%s%s", folder, name) < SETTINGS_TEXT_MAX &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool settings_find_file(enum settings_place place, char path[SETTINGS_TEXT_MAX])
{
    const char *data_home = secure_getenv("XDG_DATA_HOME"), *named = secure_getenv(PATH_VARIABLE);
    char *folder;
    bool found;

    switch (place) {
    case SETTINGS_PLACE_VKCONFIG:
        if (data_home && *data_home)
            return is_file(path, data_home, "/vulkan/settings.d/" FILE_NAME);
        return is_file(path, secure_getenv("HOME"), "/.local/share/vulkan/settings.d/" FILE_NAME);
    case SETTINGS_PLACE_VARIABLE:
        return is_file(path, named, "") || is_file(path, named, "/" FILE_NAME);
    default:
        folder = getcwd(NULL, 0);
        found = is_file(path, folder, "/" FILE_NAME);
        free(folder);
        return found;
    }
}

/* Whether `named` is the file at `path` or its folder. */
static bool is_same_place(char *path, const char *named)
{
    struct stat wanted, file, folder;
    char *slash = strrchr(path, '/');

    if (!slash || stat(named, &wanted) != 0 || stat(path, &file) != 0)
        return false;
    *slash = '\0';
    bool is_folder = stat(path, &folder) == 0 && folder.st_ino == wanted.st_ino;
    *slash = '/';
    return file.st_dev == wanted.st_dev && (is_folder || file.st_ino == wanted.st_ino);
}

void settings_read_file(struct settings_loader *loader, char path[SETTINGS_TEXT_MAX])
{
    const char *named = secure_getenv(PATH_VARIABLE);
    enum settings_place place = 0;

    if (named && *named && !settings_find_file(SETTINGS_PLACE_VARIABLE, path))
        settings_warn(loader, slice_of(named), whole_file, PATH_VARIABLE " names no settings file");
    while (place < SETTINGS_PLACE_COUNT && !settings_find_file(place, path))
        place++;
    if (place == SETTINGS_PLACE_COUNT) {
        *path = '\0';
        return;
    }
    if (place == SETTINGS_PLACE_VKCONFIG && named && *named && !is_same_place(path, named))
        settings_warn(loader, slice_of(path), whole_file,
                      "this file of vkconfig's is read instead of " PATH_VARIABLE);

    char *content = calloc(SETTINGS_FILE_MAX + 1, 1);
    ssize_t size = content ? read_all(path, content) : -ENOMEM;
    if (size < 0)
        settings_warn(loader, slice_of(path), whole_file, strerror((int)-size));
    else
        settings_read_content(loader, content, (size_t)size);
    free(content);
}
