#include "base/containers/intern.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/hash.h"

struct interned {
    struct interned *next; /* With the same hash. */
    uint64_t users;
    size_t size;
    char bytes[]; /* Then a NUL, and the value at the next multiple of 8. */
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

const char *intern_try(struct interner *interner, const void *bytes, size_t size, size_t value_size)
{
    const uint64_t hash = hash_bytes(0, bytes, size);
    struct interned *first = map_get(&interner->by_hash, hash), *entry = search(first, bytes, size);
    if (!entry) {
        entry = calloc(1, value_offset(size) + value_size);
        if (!entry || !map_try_put(&interner->by_hash, hash, entry)) {
            free(entry);
            return NULL;
        }
        entry->next = first;
        entry->size = size;
        memcpy(entry->bytes, bytes, size);
    }
    entry->users++;
    return entry->bytes;
}

const char *intern_find(const struct interner *interner, const void *bytes, size_t size)
{
    struct interned *entry =
        search(map_get(&interner->by_hash, hash_bytes(0, bytes, size)), bytes, size);
    return entry ? entry->bytes : NULL;
}

size_t intern_size(const char *copy)
{
    return entry_of(copy)->size;
}

void *intern_value(const char *copy)
{
    return (char *)entry_of(copy) + value_offset(intern_size(copy));
}

void intern_release(struct interner *interner, const char *copy)
{
    struct interned *entry = copy ? entry_of(copy) : NULL;
    if (!entry || --entry->users)
        return;

    const uint64_t hash = hash_bytes(0, copy, entry->size);
    struct interned *first = map_get(&interner->by_hash, hash), **link = &first;
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    if (first)
        map_try_put(&interner->by_hash, hash, first); /* Replacing cannot fail. */
    else
        map_remove(&interner->by_hash, hash);
    free(entry);
}

static void free_list(void *first)
{
    for (struct interned *entry = first, *next; entry; entry = next) {
        next = entry->next;
        free(entry);
    }
}

void intern_clear(struct interner *interner)
{
    map_clear(&interner->by_hash, free_list);
}
