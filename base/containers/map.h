/* A hash table from 64-bit keys to pointers other than NULL. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_slot {
    uint64_t key;
    void *value; /* NULL in an unused slot. */
};

struct map {
    struct map_slot *slots; /* To walk the map, visit `capacity` of these. */
    size_t count, capacity;
};

void *map_get(const struct map *map, uint64_t key);

/* Starts to fetch what map_get() will read. */
void map_prefetch(const struct map *map, uint64_t key);

/* Adds or replaces. Returns false when out of memory, which replacing never is. */
bool map_try_put(struct map *map, uint64_t key, void *value);

/* Returns the value that was there, or NULL. */
void *map_remove(struct map *map, uint64_t key);

/* Empties the map, passing each value to `release` unless that is NULL. */
void map_clear(struct map *map, void (*release)(void *value));
