#include "base/text/slice.h"

#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/text/log_command.h"
#include "base/text/utf8.h"

#define LONGEST_COMPARED 48

struct slice slice_of(const char *text)
{
    return (struct slice){text, text + strlen(text)};
}

static bool is_blank(uint32_t code)
{
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xa0 ||
           (code >= 0x2000 && code <= 0x200f) || code == 0x202f || code == 0x3000 || code == 0xfeff;
}

struct slice slice_trim(struct slice slice)
{
    struct slice trimmed = {slice.end, slice.end};

    while (slice.at < slice.end) {
        uint32_t code = 0;
        size_t length = utf8_decode(slice.at, slice_length(slice), &code);
        const char *next = slice.at + (length ? length : 1);

        if (!length || !is_blank(code)) {
            if (trimmed.at == slice.end)
                trimmed.at = slice.at;
            trimmed.end = next;
        }
        slice.at = next;
    }
    return trimmed;
}

bool slice_take(struct slice *slice, const char *prefix)
{
    const char *at = slice->at;

    for (; *prefix; prefix++, at++) {
        if (at == slice->end || ascii_lower(*at) != ascii_lower(*prefix))
            return false;
    }
    slice->at = at;
    return true;
}

bool slice_is(struct slice slice, const char *word)
{
    return slice_take(&slice, word) && slice.at == slice.end;
}

bool slice_contains(struct slice slice, const char *word)
{
    for (; slice.at < slice.end; slice.at++) {
        if (slice_take(&slice, word))
            return true;
    }
    return false;
}

struct slice slice_split(struct slice *rest, const char *separators)
{
    struct slice head = {rest->at, rest->at};

    while (head.end < rest->end && !(*head.end && strchr(separators, *head.end)))
        head.end++;
    rest->at = head.end < rest->end ? head.end + 1 : head.end;
    return head;
}

bool slice_take_number(struct slice *slice, uint64_t *number)
{
    const char *start = slice->at;

    for (*number = 0; slice->at < slice->end && ascii_is_digit(*slice->at); slice->at++) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *slice->at - '0', number))
            return false;
    }
    return slice->at != start;
}

unsigned slice_distance(struct slice slice, const char *word)
{
    size_t length = strlen(word);
    unsigned row[LONGEST_COMPARED + 1];

    if (length > LONGEST_COMPARED || slice_length(slice) > LONGEST_COMPARED)
        return LONGEST_COMPARED;
    for (unsigned j = 0; j <= length; j++)
        row[j] = j;
    for (; slice.at < slice.end; slice.at++) {
        unsigned diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            unsigned replaced = diagonal + (ascii_lower(*slice.at) != ascii_lower(word[j - 1]));
            unsigned shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;

            diagonal = row[j];
            row[j] = smaller(replaced, shifted);
        }
    }
    return row[length];
}

const char *slice_printable(struct slice slice, char *text, size_t size)
{
    const char *start = slice.at;
    size_t used = 0;

    while (slice.at < slice.end && used + 4 + sizeof("...") <= size) {
        uint32_t code = 0;
        size_t length = utf8_decode(slice.at, slice_length(slice), &code);

        if (length && character_is_printable(code) &&
            !log_command_bracket_at(start, slice.at - start)) {
            memcpy(text + used, slice.at, length);
            used += length;
        } else {
            text[used++] = '?';
        }
        slice.at += length ? length : 1;
    }
    if (slice.at < slice.end)
        memcpy(text + used, "...", sizeof("..."));
    else
        text[used] = '\0';
    return text;
}
