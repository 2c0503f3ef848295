#include "trace/util/map.h"

#include <stdlib.h>

#include "trace/util/hash.h"

/* The slot that holds `key`, or the unused one where it would go. */
static struct trace_map_slot *probe(const struct trace_map *map, uint64_t key)
{
    const size_t mask = map->capacity - 1;
    size_t index = trace_hash_word(key) & mask;
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static bool grow(struct trace_map *map)
{
    struct trace_map larger = {.count = map->count};
    larger.capacity = map->capacity ? map->capacity * 2 : 16;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value)
            *probe(&larger, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = larger;
    return true;
}

void *trace_map_get(const struct trace_map *map, uint64_t key)
{
    return map->count ? probe(map, key)->value : NULL;
}

bool trace_map_put(struct trace_map *map, uint64_t key, void *value)
{
    if (map->count >= map->capacity / 4 * 3 && !trace_map_get(map, key) && !grow(map))
        return false;
    struct trace_map_slot *slot = probe(map, key);
    map->count += !slot->value;
    *slot = (struct trace_map_slot){key, value};
    return true;
}

void *trace_map_remove(struct trace_map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    struct trace_map_slot *slot = probe(map, key);
    void *value = slot->value;
    if (!value)
        return NULL;

    /* Move back each later entry that could not be found across the gap. */
    const size_t mask = map->capacity - 1;
    size_t gap = slot - map->slots;
    for (size_t i = (gap + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        if (((i - trace_hash_word(map->slots[i].key)) & mask) >= ((i - gap) & mask)) {
            map->slots[gap] = map->slots[i];
            gap = i;
        }
    }
    map->slots[gap].value = NULL;
    map->count--;
    return value;
}

void trace_map_clear(struct trace_map *map, void (*release)(void *value))
{
    for (size_t i = 0; release && i < map->capacity; i++) {
        if (map->slots[i].value)
            release(map->slots[i].value);
    }
    free(map->slots);
    *map = (struct trace_map){0};
}
