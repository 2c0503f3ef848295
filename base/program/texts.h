/* Interned texts, numbered from 0 in order of arrival. A zeroed one is empty. */
#pragma once

#include "base/program/maps.h"

#define TEXTS_MAX 4096

struct texts {
    const char **at;
    size_t count;
    struct interner interner; /* Each value is 1 + the number. */
};

uint32_t texts_number(struct texts *texts, const char *text);

/* The set's own copy, which lasts until it is cleared. It is made valid UTF-8, and cut at
 * TEXTS_MAX bytes. */
const char *texts_keep(struct texts *texts, const char *text);

/* The same, and frees `text`. */
const char *texts_take(struct texts *texts, char *text);

void texts_clear(struct texts *texts);
