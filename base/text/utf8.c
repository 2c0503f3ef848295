#include "base/text/utf8.h"

#include <stdio.h>
#include <string.h>

#include "base/text/log_command.h"

size_t utf8_decode(const char *start, size_t size, uint32_t *code)
{
    const unsigned char *text = (const unsigned char *)start;
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = text[0];
    if (text[0] < 0x80)
        return 1;

    const size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc0 || text[0] > 0xf4 || length > size)
        return 0;
    *code &= 0x7f >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= least[length] && *code <= 0x10ffff && !surrogate ? length : 0;
}

size_t utf8_whole_prefix(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

bool character_is_printable(uint32_t code)
{
    return code >= ' ' && !(code >= 0x7f && code < 0xa0) && !(code >= 0x2028 && code <= 0x202e) &&
           !(code >= 0x2066 && code <= 0x2069);
}

static size_t copy(char *out, size_t capacity, const char *text, size_t size, bool escape)
{
    size_t used = 0;
    for (size_t at = 0; at < size && text[at];) {
        const bool is_command = escape && text[at] == '[' && log_command_bracket_at(text, at);
        if (!is_command && text[at] >= ' ' && text[at] <= '~' && used + 1 < capacity) {
            out[used++] = text[at++];
            continue;
        }
        uint32_t code;
        char escaped[12];
        const char *piece = text + at;
        size_t length = utf8_decode(piece, size - at, &code);
        at += length ? length : 1;
        if (!length) {
            piece = "\xef\xbf\xbd";
            length = 3;
        } else if (is_command || (escape && !character_is_printable(code))) {
            length = snprintf(escaped, sizeof escaped, code < 0x80 ? "\\x%02x" : "\\u%04x", code);
            piece = escaped;
        }
        if (used + length >= capacity)
            break;
        memcpy(out + used, piece, length);
        used += length;
    }
    out[used] = 0;
    return used;
}

size_t text_clean(char *out, size_t capacity, const char *text, size_t size)
{
    return copy(out, capacity, text, size, false);
}

size_t text_printable(char *out, size_t capacity, const char *text, size_t size)
{
    return copy(out, capacity, text, size, true);
}
