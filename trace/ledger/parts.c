/* The sorted list of what an object owns. A sparse resource can have a million ranges, so it has
 * two levels: a list of blocks, each a short list of parts. No block is empty. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/array.h"
#include "trace/ledger/private.h"

#define BLOCK_PARTS 127

struct entry {
    uint64_t key; /* That of a block is no more than any in it, and 0 for the first. */
    void *item;
};

struct trace_parts {
    _Alignas(uint64_t) size_t count;
    uint64_t padding; /* So that this takes the room of one entry. */
    struct entry at[];
};

static uint64_t key_of(const struct trace_object *part)
{
    return trace_object_is_range(part) ? part->as.range.resource_offset : part->id;
}

/* How many entries have a key of at most `key`. */
static size_t count_up_to(const struct trace_parts *list, uint64_t key)
{
    size_t low = 0;
    for (size_t left = list->count; left > 1; left -= left / 2)
        low += list->at[low + left / 2].key <= key ? left / 2 : 0;
    return low + (list->at[low].key <= key);
}

/* Returns the list, which may have moved or be new; or NULL, with the list untouched. */
static struct trace_parts *insert(struct trace_parts *list, size_t index, struct entry entry)
{
    const size_t count = list ? list->count : 0;
    if (!(list = array_try_grow(list, 1 + count, sizeof *list)))
        return NULL;
    memmove(&list->at[index + 1], &list->at[index], (count - index) * sizeof entry);
    list->at[index] = entry;
    list->count = count + 1;
    return list;
}

/* Returns the list, or frees it and returns NULL if that was its last entry. */
static struct trace_parts *erase(struct trace_parts *list, size_t index)
{
    list->count--;
    memmove(&list->at[index], &list->at[index + 1], (list->count - index) * sizeof *list->at);
    if (list->count)
        return list;
    free(list);
    return NULL;
}

/* Puts a new block at `index`, with a copy of `count` entries. */
static int add_block(struct trace_object *owner, size_t index, const struct entry *entries,
                     size_t count)
{
    struct trace_parts *block = malloc((count > 1 ? 1 + BLOCK_PARTS : 2) * sizeof *block);
    struct trace_parts *blocks =
        block ? insert(owner->parts, index, (struct entry){index ? entries->key : 0, block}) : NULL;
    if (!blocks) {
        free(block);
        return -ENOMEM;
    }
    owner->parts = blocks;
    block->count = count;
    memcpy(block->at, entries, count * sizeof *entries);
    return 0;
}

static int add_entry(struct trace_object *owner, struct entry entry)
{
    if (!owner->parts)
        return add_block(owner, 0, &entry, 1);

    const size_t place = count_up_to(owner->parts, entry.key) - 1;
    struct trace_parts *block = owner->parts->at[place].item;
    if (block->count == BLOCK_PARTS) {
        const size_t kept = BLOCK_PARTS / 2;
        if (add_block(owner, place + 1, &block->at[kept], BLOCK_PARTS - kept))
            return -ENOMEM;
        block->count = kept;
        return add_entry(owner, entry);
    }
    const size_t index = count_up_to(block, entry.key);
    if (index && block->at[index - 1].key == entry.key)
        return -EINVAL;
    if (!(block = insert(block, index, entry)))
        return -ENOMEM;
    owner->parts->at[place].item = block;
    return 0;
}

int parts_add(struct trace_object *owner, struct trace_object *part)
{
    const int result = add_entry(owner, (struct entry){key_of(part), part});
    if (!result)
        part->owner = owner;
    return result;
}

void parts_remove(struct trace_object *part)
{
    struct trace_object *owner = part->owner;
    const size_t place = count_up_to(owner->parts, key_of(part)) - 1;
    struct trace_parts *block = owner->parts->at[place].item;
    part->owner = NULL;
    if (!erase(block, count_up_to(block, key_of(part)) - 1) &&
        (owner->parts = erase(owner->parts, place)))
        owner->parts->at[0].key = 0;
}

void parts_clear(struct trace_object *owner)
{
    for (size_t i = 0; owner->parts && i < owner->parts->count; i++)
        free(owner->parts->at[i].item);
    free(owner->parts);
}

struct trace_object *parts_last_up_to(const struct trace_object *owner, uint64_t key)
{
    for (size_t place = owner->parts ? count_up_to(owner->parts, key) : 0; place--;) {
        const struct trace_parts *block = owner->parts->at[place].item;
        const size_t count = count_up_to(block, key);
        if (count)
            return block->at[count - 1].item;
    }
    return NULL;
}

struct trace_object *trace_part_after(const struct trace_object *owner,
                                      const struct trace_object *part)
{
    const struct trace_parts *blocks = owner->parts;
    const size_t place = part ? count_up_to(blocks, key_of(part)) - 1 : 0;
    const struct trace_parts *block = blocks->at[place].item;
    const size_t index = part ? count_up_to(block, key_of(part)) : 0;
    if (index < block->count)
        return block->at[index].item;
    block = place + 1 < blocks->count ? blocks->at[place + 1].item : NULL;
    return block ? block->at[0].item : NULL;
}
