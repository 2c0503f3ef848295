/* vk_layer_settings.txt: where it is, how it may be encoded, and its lines. */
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

static char *put_utf8(char *out, uint32_t code)
{
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    *out++ = (char)(lead[more] | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

/* `high` is the index of the more significant byte in each pair. */
static char *decode_utf16(const unsigned char *in, size_t size, int high, char *out)
{
    for (size_t i = 0; i + 2 <= size; i += 2) {
        uint32_t code = (uint32_t)in[i + high] << 8 | in[i + !high];

        if (code >> 10 == 0x36 && i + 4 <= size && in[i + 2 + high] >> 2 == 0x37) {
            i += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (in[i + high] & 3u) << 8 | in[i + !high]);
        }
        out = put_utf8(out, code);
    }
    return out;
}

/* Writes at most 2 * `size` bytes of UTF-8 and returns their end. Windows editors save UTF-16 or
 * Latin-1 as readily as UTF-8. A byte order mark becomes a blank, which trimming removes. */
static char *decode(const unsigned char *in, size_t size, char *out)
{
    if (size >= 2 && ((in[0] == 0xff && in[1] == 0xfe) || (in[0] && !in[1])))
        return decode_utf16(in, size, 1, out);
    if (size >= 2 && ((in[0] == 0xfe && in[1] == 0xff) || (!in[0] && in[1])))
        return decode_utf16(in, size, 0, out);

    for (struct span rest = {(const char *)in, (const char *)in + size}; rest.at < rest.end;) {
        uint32_t code = 0;
        size_t length = span_character(rest, &code);

        out = put_utf8(out, length ? code : (unsigned char)*rest.at);
        rest.at += length ? length : 1;
    }
    return out;
}

/* If `text` is a quoted string and at most a comment, narrows it to what the quotes hold. */
static bool unquote(struct span *text)
{
    static const char *const quotes[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};

    for (size_t i = 0; i < SETTINGS_COUNT_OF(quotes); i++) {
        struct span inside = *text;

        if (!span_take(&inside, quotes[i][0]))
            continue;
        const char *close =
            memmem(inside.at, span_length(inside), quotes[i][1], strlen(quotes[i][1]));
        if (!close)
            return false;
        struct span after = span_trim((struct span){close + strlen(quotes[i][1]), inside.end});
        if (after.at < after.end && *after.at != '#')
            return false;
        *text = (struct span){inside.at, close};
        return true;
    }
    return false;
}

static void read_value(struct settings_loader *loader, const struct setting *setting,
                       struct span text, struct setting_origin origin)
{
    struct span value = text = span_trim(text);

    if (!unquote(&value)) {
        struct span comment = text;

        value = span_trim(span_split(&comment, "#"));
        /* Cutting `~/c#/game.rmv` short would put the capture where nobody looks. */
        if (setting->type == SETTING_TYPE_PATH && span_length(value) && value.end + 1 < text.end &&
            *value.end == '#' && value.end[1] != ' ')
            settings_warn(loader, text, origin, "# starts a comment; quote the path to keep it");
    }
    if (memchr(value.at, '\0', span_length(value)))
        settings_offer_bad(loader, setting, value, origin, "holds a NUL byte");
    else if (span_length(value))
        settings_offer(loader, setting, value, origin);
    else
        settings_withdraw(loader, setting);
}

/* The file is shared by all layers, so most unknown names are not ours to judge. */
static bool is_meant_for_us(struct span name, struct span *key)
{
    *key = name;
    struct span layer = span_split(key, ".");

    if (layer.end == name.end)
        *key = name;
    return span_contains(layer, "vkrmv") || span_distance(layer, "vkrmv_capture") <= 2 ||
           setting_find_span(name);
}

static void read_line(struct settings_loader *loader, struct span line, unsigned number)
{
    struct setting_origin origin = {.source = SETTING_FROM_FILE, .line = number};
    struct span value = line = span_trim(line), name = span_split(&value, "=#"), key;
    bool assigns = name.end < line.end && *name.end == '=';

    name = span_trim(name);
    if (span_take(&line, ";") || span_take(&line, "//") || !is_meant_for_us(name, &key))
        return;
    if (!assigns) {
        settings_warn(loader, name, origin, "expected " SETTINGS_FILE_PREFIX "KEY = VALUE");
        return;
    }

    struct span rest = name;
    const struct setting *setting =
        span_take(&rest, SETTINGS_FILE_PREFIX) ? setting_find_span(span_trim(rest)) : NULL;
    if (setting)
        read_value(loader, setting, value, origin);
    else
        settings_warn_unknown(loader, name, key, origin);
}

void settings_read_content(struct settings_loader *loader, const void *content, size_t size)
{
    char *text = size <= SETTINGS_FILE_MAX ? malloc(2 * size + 1) : NULL;

    if (!text) {
        settings_warn(loader, span_of(FILE_NAME), whole_file,
                      size <= SETTINGS_FILE_MAX ? "out of memory" : "larger than 1 MiB (ignored)");
        return;
    }

    struct span rest = {text, decode(content, size, text)};
    for (unsigned number = 1; rest.at < rest.end; number++) {
        struct span line = span_split(&rest, "\r\n");

        if (line.end < rest.end && *line.end == '\r')
            span_take(&rest, "\n");
        read_line(loader, line, number);
    }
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
        settings_warn(loader, span_of(named), whole_file, PATH_VARIABLE " names no settings file");
    while (place < SETTINGS_PLACE_COUNT && !settings_find_file(place, path))
        place++;
    if (place == SETTINGS_PLACE_COUNT) {
        *path = '\0';
        return;
    }
    if (place == SETTINGS_PLACE_VKCONFIG && named && *named && !is_same_place(path, named))
        settings_warn(loader, span_of(path), whole_file,
                      "this file of vkconfig's is read instead of " PATH_VARIABLE);

    char *content = calloc(SETTINGS_FILE_MAX + 1, 1);
    ssize_t size = content ? read_all(path, content) : -ENOMEM;
    if (size < 0)
        settings_warn(loader, span_of(path), whole_file, strerror((int)-size));
    else
        settings_read_content(loader, content, (size_t)size);
    free(content);
}
