/* Text measured in a terminal's columns. It must be printable UTF-8, as printable_copy() gives. */
#pragma once

#include <stddef.h>

/* With control characters and invalid bytes escaped. For the caller to free. */
char *printable_copy(const char *text);

size_t text_columns(const char *text);

/* The length in bytes of the longest beginning that fits `columns`. */
size_t text_prefix(const char *text, size_t columns);

/* Shortens the text in place to `columns`, at least 4, putting "..." where its end was. */
void text_fit(char *text, size_t columns);
