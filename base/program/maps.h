/* Maps and interners for the command, which gives up when memory runs out. */
#pragma once

#include "base/containers/intern.h"
#include "base/program/memory.h"

#include <string.h>

static inline void map_put(struct map *map, uint64_t key, void *value)
{
    must(map_try_put(map, key, value) ? value : NULL);
}

/* The value for `key`. A missing one is added as `size` zero bytes, to be released by free(). */
static inline void *map_entry(struct map *map, uint64_t key, size_t size)
{
    void *value = map_get(map, key);
    if (!value)
        map_put(map, key, value = new_array(1, size));
    return value;
}

static inline const char *intern(struct interner *interner, const void *bytes, size_t size,
                                 size_t value_size)
{
    return must((void *)intern_try(interner, bytes, size, value_size));
}

/* NULL stays NULL. */
static inline const char *intern_text(struct interner *interner, const char *text)
{
    return text ? intern(interner, text, strlen(text), 0) : NULL;
}

/* The value for a key of `size` bytes. A missing one is added as zeros. */
static inline void *intern_entry(struct interner *interner, const void *key, size_t size,
                                 size_t value_size)
{
    return intern_value(intern(interner, key, size, value_size));
}
