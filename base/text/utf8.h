/* Text that came from a program, a driver or a file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The length of the well-formed character that starts the text, or 0. `size` is at least 1. */
size_t utf8_decode(const char *start, size_t size, uint32_t *code);

/* The length of the longest beginning that has at most `most` bytes and splits no character. */
size_t utf8_whole_prefix(const char *text, size_t most);

/* False for characters that move the cursor, end a line or reorder text. */
bool character_is_printable(uint32_t code);

/* Copies at most `size` bytes, up to a NUL, as valid UTF-8: an invalid byte becomes U+FFFD, and
 * what does not fit is cut between characters. Always terminates `out`, and returns its length. */
size_t text_clean(char *out, size_t capacity, const char *text, size_t size);

/* The same, and safe to print: control characters, bidirectional overrides and the bracket of a
 * command to a CI runner (log_command.h) become \xNN or \uNNNN. Text that may start a line needs
 * log_command_colon() too. */
size_t text_printable(char *out, size_t capacity, const char *text, size_t size);
