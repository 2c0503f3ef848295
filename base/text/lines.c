#include "base/text/lines.h"

#include <string.h>

#include "base/text/utf8.h"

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

char *lines_decode(const void *content, size_t size, char *out)
{
    const unsigned char *in = content;
    if (size >= 2 && ((in[0] == 0xff && in[1] == 0xfe) || (in[0] && !in[1])))
        return decode_utf16(in, size, 1, out);
    if (size >= 2 && ((in[0] == 0xfe && in[1] == 0xff) || (!in[0] && in[1])))
        return decode_utf16(in, size, 0, out);

    for (struct slice rest = {(const char *)in, (const char *)in + size}; rest.at < rest.end;) {
        uint32_t code = 0;
        size_t length = utf8_decode(rest.at, slice_length(rest), &code);

        out = put_utf8(out, length ? code : (unsigned char)*rest.at);
        rest.at += length ? length : 1;
    }
    return out;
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
