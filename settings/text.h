/* Text handling for the rest of settings/. It ignores the locale, which belongs to the program: in
 * a Turkish one, libc's lower case of `I` is not `i`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SETTINGS_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A stretch of somebody else's text, not ended by a NUL. */
struct span {
    const char *at, *end;
};

static inline size_t span_length(struct span span)
{
    return (size_t)(span.end - span.at);
}

static inline bool ascii_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

struct span span_of(const char *text);

/* Without blanks at either end: ASCII's, and the no-break and zero-width ones that come with text
 * pasted from a web page. */
struct span span_trim(struct span span);

/* Comparisons with a word in any letter case. span_take() steps past a prefix that matches. */
bool span_is(struct span span, const char *word);
bool span_take(struct span *span, const char *prefix);
bool span_contains(struct span span, const char *word);

/* Returns what precedes the first of `separators`, and leaves in `rest` what follows it. */
struct span span_split(struct span *rest, const char *separators);

/* Steps past a decimal number. False if there is none or it overflows. */
bool span_take_number(struct span *span, uint64_t *number);

/* The number of one-letter edits from `span` to `word`, ignoring case. Large for long texts. */
unsigned span_distance(struct span span, const char *word);

/* The length of the well-formed UTF-8 character that starts `span`, or 0. */
size_t span_character(struct span span, uint32_t *code);

/* False for characters that move the cursor, end a line or reorder text. */
bool character_is_printable(uint32_t code);

/* Copies `span` as printable UTF-8 with `?` for the rest, ending in "..." if it does not fit.
 * `size` is at least 8. Returns `text`. */
const char *span_printable(struct span span, char *text, size_t size);
