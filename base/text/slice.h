/* Parsing text in place. It ignores the locale, which in the layer belongs to the program: in a
 * Turkish one, libc's lower case of `I` is not `i`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/containers/array.h"

/* A stretch of somebody else's text, not ended by a NUL. */
struct slice {
    const char *at, *end;
};

static inline size_t slice_length(struct slice slice)
{
    return (size_t)(slice.end - slice.at);
}

static inline bool ascii_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

struct slice slice_of(const char *text);

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

/* Without blanks at either end: ASCII's, and the no-break and zero-width ones that come with text
 * pasted from a web page. */
struct slice slice_trim(struct slice slice);

/* Comparisons with a word in any letter case. slice_take() steps past a prefix that matches. */
bool slice_is(struct slice slice, const char *word);
bool slice_take(struct slice *slice, const char *prefix);
bool slice_contains(struct slice slice, const char *word);

/* Returns what precedes the first of `separators`, and leaves in `rest` what follows it. */
struct slice slice_split(struct slice *rest, const char *separators);

/* Steps past a decimal number. False if there is none or it overflows. */
bool slice_take_number(struct slice *slice, uint64_t *number);

/* The number of one-letter edits from `slice` to `word`, ignoring case. Large for long texts. */
unsigned slice_distance(struct slice slice, const char *word);

/* Copies `slice` as printable UTF-8 with `?` for the rest, ending in "..." if it does not fit.
 * `size` is at least 8. Returns `text`. */
const char *slice_printable(struct slice slice, char *text, size_t size);
