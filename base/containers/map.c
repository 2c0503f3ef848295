#include "base/containers/map.h"

#include <stdlib.h>

#include "base/containers/hash.h"
#include "base/system/huge_pages.h"

/* The slot that holds `key`, or the unused one where it would go. */
static struct map_slot *probe(const struct map *map, uint64_t key)
{
    const size_t mask = map->capacity - 1;
    size_t index = hash_word(key) & mask;
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static bool grow(struct map *map)
{
    struct map larger = {.count = map->count};
    larger.capacity = map->capacity ? map->capacity * 2 : 16;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    prefer_huge_pages(larger.slots, larger.capacity * sizeof *larger.slots);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value)
            *probe(&larger, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = larger;
    return true;
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? probe(map, key)->value : NULL;
}

void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->count)
        __builtin_prefetch(&map->slots[hash_word(key) & (map->capacity - 1)]);
}

bool map_try_put(struct map *map, uint64_t key, void *value)
{
    if (map->count >= map->capacity / 2 && !map_get(map, key) && !grow(map))
        return false;
    struct map_slot *slot = probe(map, key);
    map->count += !slot->value;
    *slot = (struct map_slot){key, value};
    return true;
}

void *map_remove(struct map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    struct map_slot *slot = probe(map, key);
    void *value = slot->value;
    if (!value)
        return NULL;

    /* Move back each later entry that could not be found across the gap. */
    const size_t mask = map->capacity - 1;
    size_t gap = slot - map->slots;
    for (size_t i = (gap + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        if (((i - hash_word(map->slots[i].key)) & mask) >= ((i - gap) & mask)) {
            map->slots[gap] = map->slots[i];
            gap = i;
        }
    }
    map->slots[gap].value = NULL;
    map->count--;
    return value;
}

void map_clear(struct map *map, void (*release)(void *value))
{
    for (size_t i = 0; release && i < map->capacity; i++) {
        if (map->slots[i].value)
            release(map->slots[i].value);
    }
    free(map->slots);
    *map = (struct map){0};
}
