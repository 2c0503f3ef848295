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
    bool summed;           /* Whether these two are up to date: */
    int64_t least;         /* The least of those depths... */
    uint64_t least_length; /* ...and how much lies at it. */
};

/* A boundary, among the blocks of a set. */
struct place {
    size_t block, index;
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

/* Where the stretch that begins at a boundary ends. */
static uint64_t end_of(const struct sorted *blocks, struct place place)
{
    const struct sorted *list = block_at(blocks, place.block)->boundaries;
    return place.index + 1 < list->count ? list->at[place.index + 1].key
                                         : end_of_block(blocks, place.block);
}

/* Adds a boundary at `at`, inside the stretch of `place`. Returns the new one. */
static struct place cut(struct sorted *blocks, struct place place, uint64_t at)
{
    struct block *block = block_at(blocks, place.block);
    const struct sorted_entry entry = {at, .number = block->boundaries->at[place.index].number};
    block->boundaries = must(sorted_try_insert(block->boundaries, ++place.index, entry));
    return place;
}

/* Removes a boundary at which the depth does not change, unless it is the first of its block. */
static void drop_if_needless(struct sorted *blocks, struct place place)
{
    struct sorted *list = block_at(blocks, place.block)->boundaries;
    if (place.index && list->at[place.index].number == list->at[place.index - 1].number)
        sorted_remove(list, place.index);
}

/* Splits a block that has no room for the two boundaries that a change can add, and removes one
 * that only goes on at the depth before it. */
static void resize_block(struct sorted **blocks, size_t index)
{
    struct block *block = block_at(*blocks, index);
    struct sorted *list = block->boundaries;
    if (list->count + 2 > SORTED_SHORT) {
        add_block(blocks, index + 1, sorted_try_copy_tail(list, SORTED_SHORT / 2), block->base);
        list->count = SORTED_SHORT / 2;
        block->summed = false;
    } else if (list->count == 1 && index) {
        struct block *before = block_at(*blocks, index - 1);
        if (before->base + before->boundaries->at[before->boundaries->count - 1].number !=
            block->base + list->at[0].number)
            return;
        before->summed = false;
        free(list);
        free(block);
        sorted_remove(*blocks, index);
    }
}

static void sum_up(const struct sorted *blocks, size_t index)
{
    struct block *block = block_at(blocks, index);
    block->least = INT64_MAX;
    for (size_t i = 0; i < block->boundaries->count; i++) {
        const struct sorted_entry *at = &block->boundaries->at[i];
        if (at->number < block->least) {
            block->least = at->number;
            block->least_length = 0;
        }
        if (at->number == block->least)
            block->least_length += end_of(blocks, (struct place){index, i}) - at->key;
    }
    block->summed = true;
}

/* Adds 1 or -1 to the depth. Returns how much that has covered or uncovered. */
static uint64_t change(struct sorted **blocks, uint64_t start, uint64_t end, int64_t step)
{
    const int64_t edge = step < 0; /* The depth at which a step changes what is covered. */
    uint64_t changed = 0;
    if (start == end)
        return 0;

    struct place first = {sorted_count_up_to(*blocks, start) - 1};
    const struct sorted *list = block_at(*blocks, first.block)->boundaries;
    first.index = sorted_count_up_to(list, start) - 1;
    if (list->at[first.index].key != start)
        first = cut(*blocks, first, start);

    struct place place = first;
    for (uint64_t at = start; at < end;) {
        struct block *block = block_at(*blocks, place.block);
        if (!place.index && end_of_block(*blocks, place.block) <= end) {
            if (!block->summed)
                sum_up(*blocks, place.block);
            changed += block->base + block->least == edge ? block->least_length : 0;
            block->base += step;
            at = end_of_block(*blocks, place.block++);
            continue;
        }
        uint64_t next = end_of(*blocks, place);
        if (next > end)
            cut(*blocks, place, next = end);
        int64_t *depth = &block->boundaries->at[place.index].number;
        changed += block->base + *depth == edge ? next - at : 0;
        *depth += step;
        block->summed = false;
        at = next;
        if (++place.index == block->boundaries->count)
            place = (struct place){place.block + 1};
    }

    /* The later place goes first, as that leaves the earlier one where it is. */
    if (place.block < (*blocks)->count)
        drop_if_needless(*blocks, place);
    drop_if_needless(*blocks, first);
    if (place.block < (*blocks)->count && place.block != first.block)
        resize_block(blocks, place.block);
    resize_block(blocks, first.block);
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
