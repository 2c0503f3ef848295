#include "base/containers/intern.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/hash.h"

#define CHUNK_SIZE 65536
#define KEPT_IDLE 1024 /* Released copies that may stay in the table: names often come back. */

struct intern_chunk {
    struct intern_chunk *older;
    size_t size, used;
    _Alignas(8) char room[];
};

struct interned {
    struct interned *next; /* With the same hash. */
    uint32_t users, size;
    uint32_t room; /* What it takes of its chunk. */
    char bytes[];  /* Then a NUL, and the value at the next multiple of 8. */
};

static struct interned *entry_of(const char *copy)
{
    return (struct interned *)(copy - offsetof(struct interned, bytes));
}

static size_t value_offset(size_t size)
{
    return (offsetof(struct interned, bytes) + size + 8) / 8 * 8;
}

static struct interned *search(struct interned *entry, const void *bytes, size_t size)
{
    while (entry && (entry->size != size || memcmp(entry->bytes, bytes, size) != 0))
        entry = entry->next;
    return entry;
}

/* Sizes go in steps of 16 bytes, and from 1024 on in powers of two. */
static size_t room_for(size_t size)
{
    return size <= 1024 ? (size + 15) / 16 * 16 : (size_t)2 << (63 - __builtin_clzll(size - 1));
}

static struct interned **released_list(struct interner *interner, size_t room)
{
    return &interner->released[room <= 1024 ? room / 16 - 1 : 53 + (size_t)__builtin_ctzll(room)];
}

static struct interned *take_room(struct interner *interner, size_t room)
{
    struct interned *entry = *released_list(interner, room);
    if (entry) {
        *released_list(interner, room) = entry->next;
        return entry;
    }

    struct intern_chunk *chunk = interner->chunk;
    if (!chunk || chunk->size - chunk->used < room) {
        const size_t size = room + (chunk ? CHUNK_SIZE : CHUNK_SIZE / 64);
        if (!(chunk = malloc(sizeof *chunk + size)))
            return NULL;
        *chunk = (struct intern_chunk){interner->chunk, size};
        interner->chunk = chunk;
    }
    chunk->used += room;
    return (struct interned *)(chunk->room + chunk->used - room);
}

const char *intern_try(struct interner *interner, const void *bytes, size_t size, size_t value_size)
{
    const uint64_t hash = hash_bytes(0, bytes, size);
    struct interned *first = map_get(&interner->by_hash, hash), *entry = search(first, bytes, size);
    if (!entry) {
        const size_t room = room_for(value_offset(size) + value_size);
        entry = size < INT32_MAX / 2 ? take_room(interner, room) : NULL;
        if (!entry || !map_try_put(&interner->by_hash, hash, entry))
            return NULL;
        *entry = (struct interned){first, 0, (uint32_t)size, (uint32_t)room};
        memcpy(entry->bytes, bytes, size);
        entry->bytes[size] = 0;
        interner->idle++;
    }
    if (!entry->users++) {
        interner->idle--;
        if (value_size)
            memset(intern_value(entry->bytes), 0, value_size);
    }
    return entry->bytes;
}

const char *intern_find(const struct interner *interner, const void *bytes, size_t size)
{
    struct interned *entry =
        search(map_get(&interner->by_hash, hash_bytes(0, bytes, size)), bytes, size);
    return entry && entry->users ? entry->bytes : NULL;
}

size_t intern_size(const char *copy)
{
    return entry_of(copy)->size;
}

void *intern_value(const char *copy)
{
    return (char *)entry_of(copy) + value_offset(intern_size(copy));
}

/* Takes the idle copies out of a list of those with one hash. */
static struct interned *without_idle(struct interner *interner, struct interned *first)
{
    for (struct interned **link = &first, *entry; (entry = *link);) {
        if (entry->users) {
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        entry->next = *released_list(interner, entry->room);
        *released_list(interner, entry->room) = entry;
    }
    return first;
}

void intern_release(struct interner *interner, const char *copy)
{
    struct map *map = &interner->by_hash;
    if (!copy || --entry_of(copy)->users || ++interner->idle <= KEPT_IDLE + map->capacity / 8)
        return;

    /* A removal may move a later entry into the same slot. */
    for (struct map_slot *slot = map->slots; slot < map->slots + map->capacity; slot++) {
        struct interned *rest = NULL;
        for (struct interned *first;
             (first = slot->value) && !(rest = without_idle(interner, first));)
            map_remove(map, slot->key);
        slot->value = rest;
    }
    interner->idle = 0;
}

void intern_clear(struct interner *interner)
{
    for (struct intern_chunk *older; interner->chunk; interner->chunk = older) {
        older = interner->chunk->older;
        free(interner->chunk);
    }
    map_clear(&interner->by_hash, NULL);
    *interner = (struct interner){0};
}
