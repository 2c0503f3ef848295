/* Text that came from a program, a driver or a file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether all `size` bytes are ASCII other than NUL, and so need no cleaning. Quick. */
bool trace_text_is_plain(const char *text, size_t size);

/* Copies at most `size` bytes, up to a NUL, as valid UTF-8: an invalid byte becomes U+FFFD, and
 * what does not fit is cut between characters. Always terminates `out`, and returns its length. */
size_t trace_text_clean(char *out, size_t capacity, const char *text, size_t size);

/* The same, and safe to print: control characters and bidirectional overrides become \xNN or
 * \uNNNN. */
size_t trace_text_printable(char *out, size_t capacity, const char *text, size_t size);
