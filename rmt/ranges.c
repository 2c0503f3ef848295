#include "rmt/ranges.h"

#include <errno.h>

#include "rmt/bytes.h"

#define BLOCK_RANGES 128

/* A block holds the ranges that start from its `floor` up to the next one's. The first floor is 0,
 * and only the first block can be empty. */
struct rmt_range_slot {
    uint64_t floor;
    size_t count;
    struct rmt_range *ranges;
};

/* Both searches mask, so that there is no branch to mispredict. */
static struct rmt_range_slot *slot_for(const struct rmt_ranges *set, uint64_t address)
{
    struct rmt_range_slot *slot = set->slots;

    for (size_t left = set->count; left > 1; left -= left / 2)
        slot += -(size_t)(slot[left / 2].floor <= address) & left / 2;
    return slot;
}

/* How many of the block's ranges start at or below `address`. */
static size_t rank(const struct rmt_range_slot *slot, uint64_t address)
{
    size_t at = 0;

    for (size_t left = slot->count; left > 1; left -= left / 2)
        at += -(size_t)(slot->ranges[at + left / 2].start <= address) & left / 2;
    return at + (slot->count && slot->ranges[at].start <= address);
}

/* The last range that starts at or below `address`. */
static const struct rmt_range *last_from(const struct rmt_ranges *set, uint64_t address)
{
    if (!set->count)
        return NULL;

    const struct rmt_range_slot *slot = slot_for(set, address);
    size_t at = rank(slot, address);
    if (!at && slot > set->slots)
        at = (--slot)->count;
    return at ? &slot->ranges[at - 1] : NULL;
}

const struct rmt_range *rmt_ranges_find(const struct rmt_ranges *set, uint64_t address)
{
    const struct rmt_range *range = last_from(set, address);

    return range && address < range->end ? range : NULL;
}

/* Makes block `index`, from the upper half of the one before it if there is one. */
static bool add_block(struct rmt_ranges *set, size_t index)
{
    struct rmt_range_slot *slots = rmt_grow(set->slots, set->count, sizeof *slots);
    struct rmt_range_slot added = {0};

    if (!slots)
        return false;
    set->slots = slots;
    if (!(added.ranges = malloc(BLOCK_RANGES * sizeof *added.ranges)))
        return false;
    if (index) {
        added.count = slots[index - 1].count = BLOCK_RANGES / 2;
        memcpy(added.ranges, slots[index - 1].ranges + added.count,
               added.count * sizeof *added.ranges);
        added.floor = added.ranges[0].start;
    }
    memmove(slots + index + 1, slots + index, (set->count++ - index) * sizeof *slots);
    slots[index] = added;
    return true;
}

int rmt_ranges_add(struct rmt_ranges *set, struct rmt_range range)
{
    if (!set->count && !add_block(set, 0))
        return -ENOMEM;

    struct rmt_range_slot *slot = slot_for(set, range.start);
    if (slot->count == BLOCK_RANGES) {
        if (!add_block(set, slot - set->slots + 1))
            return -ENOMEM;
        slot = slot_for(set, range.start);
    }

    /* Only at the edge of a block is a neighbour in another, and a second search needed. */
    size_t at = rank(slot, range.start);
    const struct rmt_range *below = at && at < slot->count && slot->ranges[at].start >= range.end
                                        ? &slot->ranges[at - 1]
                                        : last_from(set, range.end - 1);
    if (below && below->end > range.start)
        return -EEXIST;
    memmove(slot->ranges + at + 1, slot->ranges + at, (slot->count++ - at) * sizeof range);
    slot->ranges[at] = range;
    return 0;
}

/* Moves the ranges of the block after `slot` into it. */
static void join(struct rmt_ranges *set, struct rmt_range_slot *slot)
{
    struct rmt_range_slot *next = slot + 1;

    memcpy(slot->ranges + slot->count, next->ranges, next->count * sizeof *next->ranges);
    slot->count += next->count;
    free(next->ranges);
    memmove(next, next + 1, (set->slots + --set->count - next) * sizeof *next);
}

bool rmt_ranges_remove(struct rmt_ranges *set, uint64_t start)
{
    if (!set->count)
        return false;

    struct rmt_range_slot *slot = slot_for(set, start);
    size_t at = rank(slot, start);
    if (!at || slot->ranges[at - 1].start != start)
        return false;
    memmove(slot->ranges + at - 1, slot->ranges + at, (slot->count-- - at) * sizeof *slot->ranges);

    /* Neighbours stay over half full between them, so memory follows the number of ranges. */
    if (slot > set->slots && (!slot->count || slot[-1].count + slot->count <= BLOCK_RANGES / 2))
        join(set, slot - 1);
    else if (slot + 1 < set->slots + set->count && slot->count + slot[1].count <= BLOCK_RANGES / 2)
        join(set, slot);
    return true;
}

void rmt_ranges_free(struct rmt_ranges *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->slots[i].ranges);
    free(set->slots);
    *set = (struct rmt_ranges){0};
}
