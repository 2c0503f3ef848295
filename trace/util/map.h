/* A hash table from 64-bit keys to pointers other than NULL. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct trace_map_slot {
    uint64_t key;
    void *value; /* NULL in an unused slot. */
};

struct trace_map {
    struct trace_map_slot *slots; /* To walk the map, visit `capacity` of these. */
    size_t count, capacity;
};

void *trace_map_get(const struct trace_map *map, uint64_t key);

/* Adds or replaces. Returns false when out of memory, which replacing never is. */
bool trace_map_put(struct trace_map *map, uint64_t key, void *value);

/* Returns the value that was there, or NULL. */
void *trace_map_remove(struct trace_map *map, uint64_t key);

/* Empties the map, passing each value to `release` unless that is NULL. */
void trace_map_clear(struct trace_map *map, void (*release)(void *value));
