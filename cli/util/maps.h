/* struct trace_map for the command, which gives up when memory runs out. */
#pragma once

#include "cli/util/memory.h"
#include "trace/util/map.h"

static inline void map_put(struct trace_map *map, uint64_t key, void *value)
{
    must(trace_map_put(map, key, value) ? value : NULL);
}

/* The value for `key`. A missing one is added as `size` zero bytes, to be released by free(). */
static inline void *map_entry(struct trace_map *map, uint64_t key, size_t size)
{
    void *value = trace_map_get(map, key);
    if (!value)
        map_put(map, key, value = new_array(1, size));
    return value;
}
