/* Short English phrases. They are values, so one printf can take several. */
#pragma once

#include <stddef.h>

#include "base/text/units.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, index, index + 1)))

/* What does not fit is cut, between characters. */
struct phrase {
    char text[320];
};

struct phrase phrase(const char *format, ...) PRINTF_LIKE(1);

/* At most so many bytes of a name, cut between characters. */
struct phrase shortened(const char *text, size_t most);

/* Joins what is not empty with ", ". */
void phrase_append(struct phrase *list, const char *more);

/* "1 buffer", "1,200 query pools". Underscores in the noun become spaces. */
struct phrase counted(uint64_t count, const char *noun);

/* The same without the number. */
struct phrase plural(uint64_t count, const char *noun);

/* "+1.5 MiB", "-20 B" or "0 B" */
struct phrase signed_bytes(uint64_t old, uint64_t new);

/* "37%", "<1%"; empty if `whole` is 0. */
struct phrase percent(uint64_t part, uint64_t whole);
