#include "base/text/lines.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "base/text/utf8.h"

/* iconv loads a module of libc's. In the layer that happens only for a UTF-16 file, right after the
 * file was opened, and inside vkCreateInstance, where the Vulkan loader loads libraries anyway. */
char *lines_decode(const void *content, size_t size, char *out)
{
    char *in = (char *)content;
    if (size >= 2 && (!memcmp(in, "\xff\xfe", 2) || !memcmp(in, "\xfe\xff", 2))) {
        size_t room = 2 * size;
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)converter != -1) {
            iconv(converter, &in, &size, &out, &room);
            iconv_close(converter);
        }
    }
    return size ? mempcpy(out, in, size) : out;
}

bool lines_is_utf8(struct slice text)
{
    while (text.at < text.end) {
        uint32_t code;
        const size_t length = utf8_decode(text.at, slice_length(text), &code);
        if (!length)
            return false;
        text.at += length;
    }
    return true;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t';
}

/* Cuts the line where a comment certainly starts: at ';' or '#' outside quotes and brackets. Within
 * a line, a pattern may hold either, so there ';' needs a space before it and '#' one on each
 * side. */
static struct slice before_comment(struct slice line)
{
    char closer = 0;
    for (const char *at = line.at; at < line.end; at++) {
        const bool first = at == line.at, spaced = !first && is_space(at[-1]);
        const bool then_space = at + 1 < line.end && is_space(at[1]);
        if (closer) {
            if (*at == closer)
                closer = 0;
        } else if (*at == '"' || *at == '\'') {
            closer = *at;
        } else if (*at == '[') {
            closer = ']';
        } else if ((*at == ';' && (first || spaced)) ||
                   (*at == '#' && (first || (spaced && then_space)))) {
            return (struct slice){line.at, at};
        }
    }
    return line;
}

int lines_check_ini(struct slice text, const char *path, struct error *error)
{
    for (unsigned number = 1; text.at < text.end; number++) {
        const struct slice line = slice_trim(lines_next(&text));
        if (memchr(line.at, '\0', slice_length(line)))
            return error_set(
                error, EINVAL,
                "%s:%u: not a text file in UTF-8, nor in UTF-16 with a byte-order mark", path,
                number);
        if (!lines_is_utf8(before_comment(line)))
            return error_set(error, EINVAL, "%s:%u: " LINES_NOT_UTF8, path, number);
    }
    return 0;
}

struct slice lines_next(struct slice *rest)
{
    const struct slice line = slice_split(rest, "\r\n");

    if (line.end < rest->end && *line.end == '\r')
        slice_take(rest, "\n");
    return line;
}

enum quoting lines_unquote(struct slice *text, const char *comment_starts)
{
    static const char *const quotes[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};

    for (size_t i = 0; i < LENGTH(quotes); i++) {
        struct slice inside = *text;

        if (!slice_take(&inside, quotes[i][0]))
            continue;
        const char *close =
            memmem(inside.at, slice_length(inside), quotes[i][1], strlen(quotes[i][1]));
        if (!close)
            return BADLY_QUOTED;
        struct slice after = slice_trim((struct slice){close + strlen(quotes[i][1]), inside.end});
        if (after.at < after.end && !(*after.at && strchr(comment_starts, *after.at)))
            return BADLY_QUOTED;
        *text = (struct slice){inside.at, close};
        return QUOTED;
    }
    return UNQUOTED;
}
