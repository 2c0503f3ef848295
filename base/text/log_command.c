#include "base/text/log_command.h"

#include "base/text/slice.h"
#include "base/text/utf8.h"

static bool follows(const char *text, size_t at, const char *word)
{
    const size_t length = strlen(word);
    return at >= length && slice_is((struct slice){text + at - length, text + at}, word);
}

bool log_command_bracket_at(const char *text, size_t at)
{
    return text[at] == '[' && (follows(text, at, "##") || follows(text, at, "##vso"));
}

/* Unicode's white space, which the runner trims, and what has no width. */
static bool is_blank(uint32_t code)
{
    return code <= ' ' || code == 0x85 || code == 0xa0 || code == 0xad || code == 0x1680 ||
           code == 0x180e || (code >= 0x2000 && code <= 0x200f) ||
           (code >= 0x2028 && code <= 0x202f) || (code >= 0x205f && code <= 0x206f) ||
           code == 0x3000 || code == 0xfeff;
}

const char *log_command_colon(const char *text, size_t size)
{
    for (const char *end = text + size; end - text >= 2;) {
        uint32_t code;
        const size_t length = utf8_decode(text, end - text, &code);
        if (!length || !is_blank(code))
            return text[0] == ':' && text[1] == ':' ? text : NULL;
        text += length;
    }
    return NULL;
}

bool log_command_is_in(const char *text)
{
    const size_t size = strlen(text);
    for (size_t at = 0; at < size; at++) {
        const bool starts_line = !at || text[at - 1] == '\n' || text[at - 1] == '\r';
        if (log_command_bracket_at(text, at) ||
            (starts_line && log_command_colon(text + at, strcspn(text + at, "\r\n"))))
            return true;
    }
    return false;
}
