/* A set of texts, each kept once and numbered from 0 in order of arrival. A zeroed one is empty. */
#pragma once

#include "cli/util/memory.h"
#include "trace/util/map.h"

#define TEXTS_MAX 4096

struct texts {
    const char **at;
    size_t count;
    struct trace_map by_hash;
};

uint32_t texts_number(struct texts *texts, const char *text);

/* The set's own copy, which lasts until it is cleared. It is made valid UTF-8, and cut at
 * TEXTS_MAX bytes. */
const char *texts_keep(struct texts *texts, const char *text);

/* The same, and frees `text`. */
const char *texts_take(struct texts *texts, char *text);

void texts_clear(struct texts *texts);

/* trace_map_put() for the command, which gives up when memory runs out. */
static inline void must_put(struct trace_map *map, uint64_t key, void *value)
{
    must(trace_map_put(map, key, value) ? value : NULL);
}
