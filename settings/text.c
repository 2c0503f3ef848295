#include "settings/text.h"

#include <string.h>

#define LONGEST_COMPARED 48

struct span span_of(const char *text)
{
    return (struct span){text, text + strlen(text)};
}

static bool is_blank(uint32_t code)
{
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xa0 ||
           (code >= 0x2000 && code <= 0x200f) || code == 0x202f || code == 0x3000 || code == 0xfeff;
}

struct span span_trim(struct span span)
{
    struct span trimmed = {span.end, span.end};

    while (span.at < span.end) {
        uint32_t code = 0;
        size_t length = span_character(span, &code);
        const char *next = span.at + (length ? length : 1);

        if (!length || !is_blank(code)) {
            if (trimmed.at == span.end)
                trimmed.at = span.at;
            trimmed.end = next;
        }
        span.at = next;
    }
    return trimmed;
}

bool span_take(struct span *span, const char *prefix)
{
    const char *at = span->at;

    for (; *prefix; prefix++, at++) {
        if (at == span->end || ascii_lower(*at) != ascii_lower(*prefix))
            return false;
    }
    span->at = at;
    return true;
}

bool span_is(struct span span, const char *word)
{
    return span_take(&span, word) && span.at == span.end;
}

bool span_contains(struct span span, const char *word)
{
    for (; span.at < span.end; span.at++) {
        if (span_take(&span, word))
            return true;
    }
    return false;
}

struct span span_split(struct span *rest, const char *separators)
{
    struct span head = {rest->at, rest->at};

    while (head.end < rest->end && !(*head.end && strchr(separators, *head.end)))
        head.end++;
    rest->at = head.end < rest->end ? head.end + 1 : head.end;
    return head;
}

bool span_take_number(struct span *span, uint64_t *number)
{
    const char *start = span->at;

    for (*number = 0; span->at < span->end && ascii_is_digit(*span->at); span->at++) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *span->at - '0', number))
            return false;
    }
    return span->at != start;
}

unsigned span_distance(struct span span, const char *word)
{
    size_t length = strlen(word);
    unsigned row[LONGEST_COMPARED + 1];

    if (length > LONGEST_COMPARED || span_length(span) > LONGEST_COMPARED)
        return LONGEST_COMPARED;
    for (unsigned j = 0; j <= length; j++)
        row[j] = j;
    for (; span.at < span.end; span.at++) {
        unsigned diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            unsigned replaced = diagonal + (ascii_lower(*span.at) != ascii_lower(word[j - 1]));
            unsigned shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;

            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[length];
}

size_t span_character(struct span span, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)span.at;

    if (span.at == span.end)
        return 0;
    *code = bytes[0];
    if (*code < 0x80)
        return 1;

    size_t length = *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : 2;
    if (*code < 0xc0 || *code > 0xf4 || length > span_length(span))
        return 0;
    *code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

bool character_is_printable(uint32_t code)
{
    return code >= ' ' && !(code >= 0x7f && code < 0xa0) && !(code >= 0x2028 && code <= 0x202e) &&
           !(code >= 0x2066 && code <= 0x2069);
}

const char *span_printable(struct span span, char *text, size_t size)
{
    size_t used = 0;

    while (span.at < span.end && used + 4 + sizeof("...") <= size) {
        uint32_t code = 0;
        size_t length = span_character(span, &code);

        if (length && character_is_printable(code)) {
            memcpy(text + used, span.at, length);
            used += length;
        } else {
            text[used++] = '?';
        }
        span.at += length ? length : 1;
    }
    if (span.at < span.end)
        memcpy(text + used, "...", sizeof("..."));
    else
        text[used] = '\0';
    return text;
}
