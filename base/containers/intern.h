/* Interning: each distinct string of bytes is stored once, so that equal ones have one address. A
 * value can be kept beside each, which makes it a hash table with keys of any size. */
#pragma once

#include "base/containers/map.h"

/* A zeroed one is empty. */
struct interner {
    struct map by_hash;
};

/* The interner's copy of the bytes, followed by a NUL; or NULL when out of memory. A new copy gets
 * `value_size` zero bytes as its value. It lasts until it has been released as often as it was
 * returned, or the interner is cleared. */
const char *intern_try(struct interner *interner, const void *bytes, size_t size,
                       size_t value_size);

/* The copy if there is one, or NULL. */
const char *intern_find(const struct interner *interner, const void *bytes, size_t size);

size_t intern_size(const char *copy);
void *intern_value(const char *copy);

/* Accepts NULL. */
void intern_release(struct interner *interner, const char *copy);
void intern_clear(struct interner *interner);
