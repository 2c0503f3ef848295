/* A list of entries in the order of their keys. NULL is the empty list; free() frees any other.
 * A change moves the entries after it, so a long list is best kept as a list of short ones. */
#pragma once

#include <string.h>

#include "base/containers/array.h"

#define SORTED_SHORT 127 /* The length at which such a short list is split. */

struct sorted_entry {
    uint64_t key;
    union {
        void *item;
        int64_t number;
    };
};

struct sorted {
    size_t count;
    char padding[sizeof(struct sorted_entry) - sizeof(size_t)]; /* It grows by whole entries. */
    struct sorted_entry at[];
};

/* How many entries have a key of at most `key`. The list must not be empty. */
static inline size_t sorted_count_up_to(const struct sorted *list, uint64_t key)
{
    const struct sorted_entry *low = list->at;
    for (size_t left = list->count; left > 1; left -= left / 2) {
        const struct sorted_entry *middle = low + left / 2;
        low = middle->key <= key ? middle : low; /* This compiles without a branch. */
    }
    return (size_t)(low - list->at) + (low->key <= key);
}

/* Returns the list, which may have moved; or NULL when out of memory, with the list untouched. */
static inline struct sorted *sorted_try_insert(struct sorted *list, size_t index,
                                               struct sorted_entry entry)
{
    const size_t count = list ? list->count : 0;
    if (!(list = array_try_grow(list, 1 + count, sizeof entry)))
        return NULL;
    memmove(&list->at[index + 1], &list->at[index], (count - index) * sizeof entry);
    list->at[index] = entry;
    list->count = count + 1;
    return list;
}

/* For a list that has another entry. */
static inline void sorted_remove(struct sorted *list, size_t index)
{
    list->count--;
    memmove(&list->at[index], &list->at[index + 1], (list->count - index) * sizeof *list->at);
}

/* Returns the list, or frees it and returns NULL if that was its last entry. */
static inline struct sorted *sorted_erase(struct sorted *list, size_t index)
{
    sorted_remove(list, index);
    if (list->count)
        return list;
    free(list);
    return NULL;
}

/* A copy of the entries from `first` on, of a short list. NULL when out of memory. */
static inline struct sorted *sorted_try_copy_tail(const struct sorted *list, size_t first)
{
    struct sorted *tail = malloc(sizeof *tail + SORTED_SHORT * sizeof *tail->at);
    if (tail) {
        tail->count = list->count - first;
        memcpy(tail->at, &list->at[first], tail->count * sizeof *tail->at);
    }
    return tail;
}
