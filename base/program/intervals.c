/* A set is a sorted list of the places where its depth, the number of intervals, changes. The list
 * is cut into blocks, and a change that spans a whole block does not visit its boundaries. */
#include "base/program/intervals.h"

#include <stdbool.h>

#include "base/containers/sorted.h"
#include "base/program/memory.h"

/* It reaches from its first boundary to that of the next block. The first block starts at 0. */
struct block {
    struct sorted *boundaries; /* Each with the depth up to the next, less `base`. */
    int64_t base;
    size_t changes;        /* Since it was tidied. */
    bool summed;           /* Whether these two are up to date: */
    int64_t least;         /* The least of those depths... */
    uint64_t least_length; /* ...and how much lies at it. */
};

static struct block *block_at(const struct sorted *blocks, size_t index)
{
    return blocks->at[index].item;
}

static void add_block(struct sorted **blocks, size_t index, struct sorted *boundaries, int64_t base)
{
    struct block *block = must(malloc(sizeof *block));
    *block = (struct block){must(boundaries), base};
    *blocks = must(sorted_try_insert(*blocks, index,
                                     (struct sorted_entry){boundaries->at[0].key, .item = block}));
}

static void free_blocks(struct sorted *blocks)
{
    for (size_t i = 0; blocks && i < blocks->count; i++) {
        free(block_at(blocks, i)->boundaries);
        free(block_at(blocks, i));
    }
    free(blocks);
}

static uint64_t end_of_block(const struct sorted *blocks, size_t index)
{
    return index + 1 < blocks->count ? blocks->at[index + 1].key : UINT64_MAX;
}

/* Makes sure of a boundary at `at`, which lies in the stretch that begins at `index`. Returns its
 * index. */
static inline size_t cut(struct block *block, size_t index, uint64_t at)
{
    const struct sorted_entry before = block->boundaries->at[index];
    if (before.key != at)
        block->boundaries = must(sorted_try_insert(
            block->boundaries, ++index, (struct sorted_entry){at, .number = before.number}));
    return index;
}

/* Drops the boundaries at which the depth does not change. Then splits a block that is still long,
 * or joins one with a single depth to the block before it. */
static void tidy(struct sorted **blocks, size_t index)
{
    struct block *block = block_at(*blocks, index);
    struct sorted *list = block->boundaries;
    struct sorted_entry *kept = list->at + 1;
    int64_t depth = list->at[0].number;
    for (const struct sorted_entry *at = kept, *end = list->at + list->count; at < end; at++) {
        *kept = *at;
        kept += at->number != depth;
        depth = at->number;
    }
    list->count = kept - list->at;
    block->changes = 0;

    if (list->count > SORTED_SHORT / 2) {
        add_block(blocks, index + 1, sorted_try_copy_tail(list, list->count / 2), block->base);
        list->count /= 2;
    } else if (list->count == 1 && index) {
        struct block *before = block_at(*blocks, index - 1);
        const size_t count = before->boundaries->count;
        if (count + 3 > SORTED_SHORT)
            return;
        list->at[0].number += block->base - before->base;
        if (before->boundaries->at[count - 1].number != list->at[0].number)
            before->boundaries = must(sorted_try_insert(before->boundaries, count, list->at[0]));
        before->summed = false;
        free(list);
        free(block);
        sorted_remove(*blocks, index);
    }
}

/* Tidying at every change would move the list twice as often. It must still come before the block
 * lacks room for a change's two boundaries, and when the block's last interval goes. */
static inline void note_change(struct sorted **blocks, size_t index)
{
    struct block *block = block_at(*blocks, index);
    const size_t count = block->boundaries->count;
    block->summed = false;
    if (++block->changes * 2 + 1 >= count || count + 2 > SORTED_SHORT)
        tidy(blocks, index);
}

static void sum_up(struct block *block, uint64_t end)
{
    block->least = INT64_MAX;
    for (size_t i = block->boundaries->count; i--; end = block->boundaries->at[i].key) {
        const struct sorted_entry *at = &block->boundaries->at[i];
        if (at->number < block->least) {
            block->least = at->number;
            block->least_length = 0;
        }
        if (at->number == block->least)
            block->least_length += end - at->key;
    }
    block->summed = true;
}

/* Like change(), for a part of one block, which ends at `limit`. */
static inline uint64_t change_part(struct block *block, uint64_t start, uint64_t end,
                                   uint64_t limit, int64_t step)
{
    const int64_t edge = (step < 0) - block->base; /* A step from this depth changes the cover. */
    uint64_t changed = 0;
    size_t i = cut(block, sorted_count_up_to(block->boundaries, start) - 1, start);
    struct sorted_entry *at = block->boundaries->at;
    for (const size_t last = block->boundaries->count - 1; i < last && at[i + 1].key < end; i++) {
        changed += (at[i + 1].key - at[i].key) * (at[i].number == edge);
        at[i].number += step;
    }
    if (end < (i + 1 < block->boundaries->count ? at[i + 1].key : limit))
        cut(block, i, end);
    at = block->boundaries->at;
    changed += (end - at[i].key) * (at[i].number == edge);
    at[i].number += step;
    return changed;
}

/* Adds 1 or -1 to the depth. Returns how much that has covered or uncovered. It goes from the last
 * block to the first, as tidying one leaves those before it where they are. */
static uint64_t change(struct sorted **blocks, uint64_t start, uint64_t end, int64_t step)
{
    uint64_t changed = 0;
    for (size_t index = sorted_count_up_to(*blocks, end - 1); start < end;) {
        struct block *block = block_at(*blocks, --index);
        const uint64_t floor = (*blocks)->at[index].key, limit = end_of_block(*blocks, index);
        if (start <= floor && end == limit) {
            if (!block->summed)
                sum_up(block, limit);
            changed += block->base + block->least == (step < 0) ? block->least_length : 0;
            block->base += step;
        } else {
            changed += change_part(block, start > floor ? start : floor, end, limit, step);
            note_change(blocks, index);
        }
        end = floor;
    }
    return changed;
}

static struct sorted **blocks_of(struct interval_pool *pool, struct intervals *set)
{
    if (!set->slot) {
        if (!pool->unused_count)
            *APPEND(pool->sets, pool->count) = NULL;
        set->slot = pool->unused_count ? pool->unused[--pool->unused_count] : pool->count;
        add_block(&pool->sets[set->slot - 1], 0,
                  sorted_try_insert(NULL, 0, (struct sorted_entry){0}), 0);
        change(&pool->sets[set->slot - 1], set->start, set->start + set->covered, 1);
    }
    return &pool->sets[set->slot - 1];
}

void intervals_add(struct interval_pool *pool, struct intervals *set, uint64_t start, uint64_t end)
{
    if (!set->covered) {
        *set = (struct intervals){end - start, start};
        return;
    }
    struct sorted **blocks = blocks_of(pool, set);
    set->covered += change(blocks, start, end, 1);
}

void intervals_remove(struct interval_pool *pool, struct intervals *set, uint64_t start,
                      uint64_t end)
{
    set->covered -= set->slot ? change(blocks_of(pool, set), start, end, -1) : end - start;
    if (set->covered || !set->slot)
        return;
    free_blocks(pool->sets[set->slot - 1]);
    pool->sets[set->slot - 1] = NULL;
    *APPEND(pool->unused, pool->unused_count) = set->slot;
    set->slot = 0;
}

void interval_pool_free(struct interval_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free_blocks(pool->sets[i]);
    free(pool->sets);
    free(pool->unused);
    *pool = (struct interval_pool){0};
}
